#include "engine/functions/json/reader.h"

#include <charconv>
#include <optional>

#include "engine/functions/code_points.h"

namespace varve::engine::json {
namespace {

constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
constexpr std::string_view kEscaped = "\"\\/\b\f\n\r\t";
constexpr size_t kUnitEscapeLength = 6;

bool IsSpace(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsWordPart(char c) { return IsDigit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); }

/// The UTF-16 unit of the `\uXXXX` that `text` starts with, if it does.
std::optional<char32_t> EscapedUnit(std::string_view text) {
  if (text.size() < kUnitEscapeLength || !text.starts_with("\\u")) {
    return std::nullopt;
  }
  uint32_t unit = 0;
  const char* end = text.data() + kUnitEscapeLength;
  return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? std::optional<char32_t>(unit) : std::nullopt;
}

}  // namespace

Token Reader::Next() {
  const Token token = place_ == Place::kFailed ? Token::kError : Read();
  if (token == Token::kError) {
    place_ = Place::kFailed;
  } else if (token == Token::kKey) {
    place_ = Place::kAfterKey;
  } else {
    place_ = token == Token::kArray || token == Token::kObject ? Place::kFirst : Place::kAfterValue;
  }
  return token;
}

bool Reader::Skip(Token token) {
  if (token != Token::kArray && token != Token::kObject) {
    return IsScalar(token);
  }
  for (const size_t depth = closers_.size(); closers_.size() >= depth;) {
    if (Next() == Token::kError) {
      return false;
    }
  }
  return true;
}

std::string_view Reader::Text() {
  if (!has_escapes_) {
    return text_;
  }
  unescaped_.clear();
  for (std::string_view rest = text_; !rest.empty();) {
    if (std::optional<char32_t> unit = EscapedUnit(rest)) {
      rest.remove_prefix(kUnitEscapeLength);
      if (const char32_t low = EscapedUnit(rest).value_or(0); (*unit & 0xFC00) == 0xD800 && (low & 0xFC00) == 0xDC00) {
        unit = 0x10000 + ((*unit & 0x3FF) << 10) + (low & 0x3FF);
        rest.remove_prefix(kUnitEscapeLength);
      }
      AppendCodePoint(unescaped_, *unit);
    } else {
      const bool is_escape = rest[0] == '\\';
      unescaped_ += is_escape ? kEscaped[kEscapeLetters.find(rest[1])] : rest[0];
      rest.remove_prefix(is_escape ? 2 : 1);
    }
  }
  return unescaped_;
}

Token Reader::Read() {
  has_escapes_ = false;
  SkipSpace();
  if (closers_.empty()) {
    return next_ == end_ ? Token::kEnd : ReadValue();
  }
  if (place_ != Place::kAfterKey && Take(closers_.back())) {
    closers_.pop_back();
    return Token::kClose;
  }
  if (place_ != Place::kFirst && !Take(place_ == Place::kAfterKey ? ':' : ',')) {
    return Token::kError;
  }
  SkipSpace();
  if (place_ == Place::kAfterKey || closers_.back() == ']') {
    return ReadValue();
  }
  return Take('"') && ReadString() ? Token::kKey : Token::kError;
}

Token Reader::ReadValue() {
  switch (next_ == end_ ? '\0' : *next_) {
    case '"':
      ++next_;
      return ReadString() ? Token::kString : Token::kError;
    case '[':
      ++next_;
      closers_ += ']';
      return Token::kArray;
    case '{':
      ++next_;
      closers_ += '}';
      return Token::kObject;
    case 'n':
      return ReadWord("null", Token::kNull);
    case 't':
      return ReadWord("true", Token::kTrue);
    case 'f':
      return ReadWord("false", Token::kFalse);
    default:
      return ReadNumber();
  }
}

Token Reader::ReadWord(std::string_view word, Token token) {
  const char* start = next_;
  while (next_ != end_ && IsWordPart(*next_)) {
    ++next_;
  }
  text_ = {start, next_};
  return text_ == word ? token : Token::kError;
}

Token Reader::ReadNumber() {
  const char* start = next_;
  Take('-');
  bool sound = Take('0') ? !TakeDigits() : TakeDigits();
  const char* whole_end = next_;
  if (Take('.')) {
    sound = sound && TakeDigits();
  }
  if (Take('e') || Take('E')) {
    if (!Take('+')) {
      Take('-');
    }
    sound = sound && TakeDigits();
  }
  // Otherwise a text such as `2024-05-17` would pass for a number.
  if (!sound || (closers_.empty() && next_ != end_ && !IsSpace(*next_))) {
    return Token::kError;
  }
  text_ = {start, next_};
  return next_ == whole_end ? Token::kInteger : Token::kFloat;
}

bool Reader::ReadString() {
  const char* last = next_;
  for (; last != end_ && *last != '"'; ++last) {
    if (*last == '\\') {
      has_escapes_ = true;
      const bool is_unit = EscapedUnit({last, end_}).has_value();
      ++last;
      if (!is_unit && (last == end_ || !kEscapeLetters.contains(*last))) {
        return false;
      }
    } else if (static_cast<uint8_t>(*last) < ' ') {
      return false;
    }
  }
  text_ = {next_, last};
  next_ = last;
  return Take('"');
}

bool Reader::Take(char c) {
  const bool found = next_ != end_ && *next_ == c;
  next_ += found ? 1 : 0;
  return found;
}

bool Reader::TakeDigits() {
  const char* start = next_;
  while (next_ != end_ && IsDigit(*next_)) {
    ++next_;
  }
  return next_ != start;
}

void Reader::SkipSpace() {
  while (next_ != end_ && IsSpace(*next_)) {
    ++next_;
  }
}

std::string ToVarchar(std::string_view text) {
  std::string result;
  for (size_t i = text.find('\xED'); i != std::string_view::npos; i = text.find('\xED')) {
    const bool is_lone = StartsWithSurrogate(text.substr(i));
    result.append(text.substr(0, i)) += is_lone ? '?' : text[i];
    text.remove_prefix(i + (is_lone ? 3 : 1));
  }
  result += text;
  return result;
}

}  // namespace varve::engine::json
