#include "sql/grammar/lexer.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "base/utf8.h"
#include "sql/name.h"
#include "sql/parser.h"
#include "sql/script.h"

namespace varve::sql {
namespace {

using Kind = Token::Kind;

constexpr size_t kMissing = std::string_view::npos;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsWordPart(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || IsDigit(c); }
bool IsContinuationByte(char c) { return !StartsCodePoint(c); }

/// The base that a prefix such as 0x gives a number.
int BaseOf(std::string_view number) {
  if (number.size() < 3 || number[0] != '0') {
    return 10;
  }
  switch (number[1]) {
    case 'x':
    case 'X':
      return 16;
    case 'o':
    case 'O':
      return 8;
    case 'b':
    case 'B':
      return 2;
    default:
      return 10;
  }
}

std::optional<uint64_t> ParseDigits(std::string_view digits, int base) {
  uint64_t value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  return error == std::errc() && stop == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

void CheckEncoding(std::string_view text) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (size_t offset = 0; offset < text.size();) {
    utf8proc_int32_t code_point = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(bytes + offset, static_cast<utf8proc_ssize_t>(text.size() - offset), &code_point);
    if (length < 0) {
      Fail(ErrorKind::kSyntaxError, After({}, text.substr(0, offset)), "The text is not valid UTF-8: byte 0x{:02X}",
           bytes[offset]);
    }
    offset += length;
  }
}

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text), rest_(text) {}

  Token Next() {
    SkipSpaceAndComments();
    const char first = At(0);
    if (rest_.empty()) {
      return Take(Kind::kEnd, 0);
    }
    if (IsDigit(first) || (first == '.' && IsDigit(At(1)))) {
      return Number();
    }
    if (first == '\'') {
      return Quoted(Kind::kString, 0);
    }
    if (first == '"' || first == '`') {
      return Quoted(first == '"' ? Kind::kQuotedName : Kind::kBackquotedName, 0);
    }
    if ((first == 'x' || first == 'X') && At(1) == '\'') {
      return Quoted(Kind::kBinary, 1);
    }
    if ((first == 'u' || first == 'U') && At(1) == '&' && At(2) == '\'') {
      return Quoted(Kind::kUnicodeString, 2);
    }
    if (IsWordPart(first)) {
      const size_t length = Skip(0, IsWordPart);
      return Take(IsReserved(rest_.substr(0, length)) ? Kind::kReservedWord : Kind::kWord, length);
    }
    static constexpr std::array<std::string_view, 7> kPairs = {"<=", ">=", "<>", "!=", "||", "->", "=>"};
    return Take(Kind::kSymbol, std::ranges::contains(kPairs, rest_.substr(0, 2)) ? 2 : Skip(1, IsContinuationByte));
  }

 private:
  char At(size_t offset) const { return offset < rest_.size() ? rest_[offset] : '\0'; }

  size_t Skip(size_t offset, bool (*belongs)(char)) const {
    while (belongs(At(offset))) {
      ++offset;
    }
    return offset;
  }

  /// One underscore may stand between two digits.
  size_t SkipDigits(size_t offset) const {
    while (IsDigit(At(offset))) {
      offset += At(offset + 1) == '_' && IsDigit(At(offset + 2)) ? 2 : 1;
    }
    return offset;
  }

  Token Take(Kind kind, size_t length) {
    const Token token{rest_.substr(0, length), position_, kind};
    position_ = After(position_, token.text);
    rest_.remove_prefix(token.text.size());
    return token;
  }

  void SkipSpaceAndComments() {
    while (true) {
      size_t length = Skip(0, IsSpace);
      if (rest_.starts_with("--")) {
        length = rest_.find('\n');
      } else if (rest_.starts_with("/*")) {
        const size_t end = rest_.find("*/", 2);
        if (end == kMissing) {
          Fail(ErrorKind::kSyntaxError, position_, "This comment is never closed with */");
        }
        length = end + 2;
      } else if (length == 0) {
        return;
      }
      Take(Kind::kSymbol, length);
    }
  }

  Token Quoted(Kind kind, size_t prefix) {
    const char quote = rest_[prefix];
    size_t end = prefix;
    while (At(end) == quote) {
      end = rest_.find(quote, end + 1);
      if (end == kMissing) {
        Fail(ErrorKind::kSyntaxError, position_, "This {} is never closed with {}", quote == '\'' ? "string" : "name",
             quote);
      }
      ++end;
    }
    if (quote != '\'' && end == 2) {
      Fail(ErrorKind::kSyntaxError, position_, "A quoted name cannot be empty; strings go in single quotes");
    }
    return Take(kind, end);
  }

  Token Number() {
    if (BaseOf(rest_) != 10) {
      return Take(Kind::kInteger, Skip(0, IsWordPart));
    }
    Kind kind = Kind::kInteger;
    size_t end = SkipDigits(0);
    if (At(end) == '.') {
      kind = Kind::kDecimal;
      end = SkipDigits(end + 1);
    }
    const size_t exponent = end + (At(end + 1) == '+' || At(end + 1) == '-' ? 2 : 1);
    if ((At(end) == 'e' || At(end) == 'E') && IsDigit(At(exponent))) {
      kind = Kind::kDouble;
      end = Skip(exponent, IsDigit);
    }
    if (IsWordPart(At(end))) {
      const bool may_be_secret = FindPassword(text_) <= text_.size() - rest_.size();
      Fail(ErrorKind::kSyntaxError, position_,
           "{} is not a number, and a name that starts with a digit needs double quotes",
           may_be_secret ? "This" : fmt::format("'{:.40}'", rest_.substr(0, Skip(end, IsWordPart))));
    }
    return Take(kind, end);
  }

  std::string_view text_;
  std::string_view rest_;
  Position position_;
};

}  // namespace

std::vector<Token> Tokenize(std::string_view text) {
  if (text.size() > kMaxStatementBytes) {
    Fail(ErrorKind::kQueryTextTooLarge, "The statement has more than the limit of {} bytes", kMaxStatementBytes);
  }
  CheckEncoding(text);
  Lexer lexer(text);
  std::vector<Token> tokens;
  std::vector<size_t> open;
  while (tokens.empty() || tokens.back().kind != Kind::kEnd) {
    if (tokens.size() > kMaxTokens) {
      Fail(ErrorKind::kQueryTextTooLarge, "The statement has more than the limit of {} tokens", kMaxTokens);
    }
    const Token token = lexer.Next();
    if (token.text == "(") {
      open.push_back(tokens.size());
      if (std::ssize(open) > kMaxDepth) {
        FailTooDeep(token.position);
      }
    } else if (token.text == ")" && !open.empty()) {
      tokens[open.back()].span = static_cast<uint32_t>(tokens.size() - open.back());
      open.pop_back();
    }
    tokens.push_back(token);
  }
  return tokens;
}

void FailTooDeep(Position position) {
  Fail(ErrorKind::kStackOverflow, position, "The statement is nested deeper than the limit of {} levels", kMaxDepth);
}

bool IsSpace(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }

Position After(Position start, std::string_view text) {
  for (const char c : text) {
    if (c == '\n') {
      start = {start.line + 1, 1};
    } else if (StartsCodePoint(c)) {
      ++start.column;
    }
  }
  return start;
}

std::string Unquote(const Token& token) {
  const char quote = token.text.back();
  std::string result;
  for (size_t i = token.text.find(quote) + 1; i + 1 < token.text.size(); i += token.text[i] == quote ? 2 : 1) {
    result += token.text[i];
  }
  return result;
}

std::string DecodeUnicode(const Token& token, char escape) {
  const std::string text = Unquote(token);
  std::string result;
  for (size_t i = 0; i < text.size();) {
    if (text[i] != escape || text[i + 1] == escape) {
      result += text[i];
      i += text[i] == escape ? 2 : 1;
      continue;
    }
    const bool wide = text[i + 1] == '+';
    const size_t count = wide ? 6 : 4;
    i += wide ? 2 : 1;
    const std::string digits = text.substr(i, count);
    const auto code_point = static_cast<utf8proc_int32_t>(ParseDigits(digits, 16).value_or(-1));
    if (digits.size() != count || !utf8proc_codepoint_valid(code_point)) {
      Fail(ErrorKind::kSyntaxError, token.position,
           "Invalid Unicode escape: write {0}XXXX or {0}+XXXXXX, with the hexadecimal number of a character", escape);
    }
    std::array<utf8proc_uint8_t, 4> bytes{};
    result.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code_point, bytes.data()));
    i += count;
  }
  return result;
}

std::string DecodeBinary(const Token& token) {
  std::string digits = Unquote(token);
  std::erase_if(digits, IsSpace);
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2) {
    const std::optional<uint64_t> byte = ParseDigits(digits.substr(i, 2), 16);
    if (!byte || i + 1 == digits.size()) {
      Fail(ErrorKind::kSyntaxError, token.position, "A binary literal must hold pairs of hexadecimal digits");
    }
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

std::string DecodeNumber(const Token& token) {
  std::string digits(token.text);
  std::erase(digits, '_');
  const int base = BaseOf(token.text);
  if (base == 10) {
    return digits;
  }
  const std::optional<uint64_t> value = ParseDigits(digits.substr(2), base);
  if (!value || token.text.ends_with('_') || token.text.contains("__")) {
    Fail(ErrorKind::kSyntaxError, token.position, "'{:.80}' is not a 64-bit number in base {}", token.text, base);
  }
  return std::to_string(*value);
}

}  // namespace varve::sql
