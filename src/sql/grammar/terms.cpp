// Names, literals and types.

#include <array>
#include <charconv>
#include <utility>

#include "base/text.h"
#include "sql/grammar/grammar.h"
#include "sql/parser.h"

namespace varve::sql {
namespace {

using Kind = Token::Kind;

ExpressionPtr ReadNumber(Cursor& in) {
  const Position position = in.position();
  const char* sign = in.AcceptQuietly("-") ? "-" : "";
  const Token& token = in.Take();
  const Literal::Kind kind = token.kind == Kind::kInteger   ? Literal::Kind::kInteger
                             : token.kind == Kind::kDecimal ? Literal::Kind::kDecimal
                                                            : Literal::Kind::kDouble;
  return MakeLiteral(position, kind, sign + DecodeNumber(token));
}

IntervalField ReadIntervalField(Cursor& in) {
  using enum IntervalField;
  return in.ExpectOne<IntervalField>(
      {{"YEAR", kYear}, {"MONTH", kMonth}, {"DAY", kDay}, {"HOUR", kHour}, {"MINUTE", kMinute}, {"SECOND", kSecond}});
}

IntervalLiteral ReadInterval(Cursor& in) {
  in.Expect("INTERVAL");
  IntervalLiteral interval;
  interval.negative = !in.AcceptQuietly("+") && in.AcceptQuietly("-");
  interval.text = ReadString(in);
  interval.from = ReadIntervalField(in);
  interval.to = in.Accept("TO") ? ReadIntervalField(in) : interval.from;
  return interval;
}

ExpressionPtr AcceptWordLiteral(Cursor& in) {
  const Position position = in.position();
  if (in.Is("INTERVAL") && (IsNumber(in.Peek(1)) || IsString(in.Peek(in.IsAny({"+", "-"}, 1) ? 2 : 1)))) {
    return MakeExpression(position, ReadInterval(in));
  }
  if (in.AcceptQuietly("DOUBLE PRECISION")) {
    return MakeExpression(position, TypedLiteral{"double", ReadString(in)});
  }
  if (IsString(in.Peek(1))) {
    return MakeExpression(position, TypedLiteral{ReadIdentifier(in).Folded(), ReadString(in)});
  }
  return nullptr;
}

void ReadTypeParameters(Cursor& in, TypeName& type) {
  do {
    if (in.Peek().kind == Kind::kInteger) {
      type.numbers.push_back(ReadInteger(in));
    } else {
      type.arguments.push_back(type.name == "row" ? ReadRowField(in) : ReadType(in));
    }
  } while (in.Accept(","));
}

TypeName ReadBaseType(Cursor& in) {
  if (!IsIdentifier(in.Peek())) {
    in.Unexpected("a type");
  }
  const Token& first = in.Peek();
  TypeName type{.name = ReadIdentifier(in).Folded(), .position = first.position};
  if (type.name == "double") {
    in.AcceptQuietly("PRECISION");
  } else if (type.name == "interval") {
    static constexpr std::array kFields = {"year", "month", "day", "hour", "minute", "second"};
    type.name += fmt::format(" {}", kFields[std::to_underlying(ReadIntervalField(in))]);
    if (in.Accept("TO")) {
      type.name += fmt::format(" to {}", kFields[std::to_underlying(ReadIntervalField(in))]);
    }
  } else if (in.AcceptQuietly("(")) {
    ReadTypeParameters(in, type);
    in.Expect(")");
  } else if ((type.name == "array" || type.name == "map") && in.AcceptQuietly("<")) {
    ReadTypeParameters(in, type);
    in.Expect(">");
  }
  if ((type.name == "time" || type.name == "timestamp") && !in.Accept("WITHOUT TIME ZONE") &&
      in.Accept("WITH TIME ZONE")) {
    type.name += " with time zone";
  }
  return type;
}

}  // namespace

bool IsIdentifier(const Token& token) { return token.kind == Kind::kWord || token.kind == Kind::kQuotedName; }

bool IsNumber(const Token& token) {
  return token.kind == Kind::kInteger || token.kind == Kind::kDecimal || token.kind == Kind::kDouble;
}

bool IsString(const Token& token) { return token.kind == Kind::kString || token.kind == Kind::kUnicodeString; }

Identifier ReadIdentifier(Cursor& in) {
  if (!IsIdentifier(in.Peek())) {
    in.Unexpected("a name");
  }
  const Token& token = in.Take();
  const bool quoted = token.kind == Kind::kQuotedName;
  std::string text = quoted ? Unquote(token) : std::string(token.text);
  if (text.size() > kMaxNameBytes) {
    Fail(ErrorKind::kQueryTextTooLarge, token.position, "This name has {} bytes; the limit is {}", text.size(),
         kMaxNameBytes);
  }
  return {std::move(text), quoted, token.position};
}

QualifiedName ReadName(Cursor& in) {
  QualifiedName name{{ReadIdentifier(in)}};
  while (!in.Is(". *") && in.AcceptQuietly(".")) {
    name.parts.push_back(ReadIdentifier(in));
    if (name.parts.size() > static_cast<size_t>(kMaxDepth)) {
      FailTooDeep(in.position());
    }
  }
  return name;
}

std::vector<Identifier> AcceptColumnNames(Cursor& in) {
  return in.Is("(") ? ReadListInParentheses(in, ReadIdentifier) : std::vector<Identifier>();
}

std::string ReadRefName(Cursor& in) {
  if (in.Peek().kind == Kind::kBackquotedName) {
    return Unquote(in.Take());
  }
  return IsString(in.Peek()) ? ReadString(in) : ReadIdentifier(in).text;
}

std::string ReadString(Cursor& in) {
  if (!IsString(in.Peek())) {
    in.Unexpected("a string in single quotes");
  }
  const Token& token = in.Take();
  if (token.kind == Kind::kString) {
    return Unquote(token);
  }
  if (!in.AcceptQuietly("UESCAPE")) {
    return DecodeUnicode(token, '\\');
  }
  const std::string escape = in.Peek().kind == Kind::kString ? Unquote(in.Peek()) : "";
  if (escape.size() != 1 || escape[0] <= ' ' || escape.find_first_of("0123456789abcdefABCDEF+\"'") == 0) {
    Fail(ErrorKind::kSyntaxError, in.position(),
         "UESCAPE takes one ASCII character other than a hexadecimal digit, a plus, a quote or a space");
  }
  in.Take();
  return DecodeUnicode(token, escape[0]);
}

int64_t ReadInteger(Cursor& in) {
  if (in.Peek().kind != Kind::kInteger) {
    in.Unexpected("a whole number");
  }
  const Token& token = in.Take();
  const std::string digits = DecodeNumber(token);
  int64_t value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) {
    Fail(ErrorKind::kSyntaxError, token.position, "The number {:.40} is too large", digits);
  }
  return value;
}

ExpressionPtr MakeLiteral(Position position, Literal::Kind kind, std::string text) {
  return MakeExpression(position, Literal{kind, std::move(text)});
}

ExpressionPtr AcceptLiteral(Cursor& in) {
  const Token& token = in.Peek();
  if (IsNumber(token) || (token.text == "-" && IsNumber(in.Peek(1)))) {
    return ReadNumber(in);
  }
  if (IsString(token)) {
    return MakeLiteral(token.position, Literal::Kind::kString, ReadString(in));
  }
  if (token.kind == Kind::kBinary) {
    return MakeLiteral(token.position, Literal::Kind::kBinary, DecodeBinary(in.Take()));
  }
  if (IsIdentifier(token)) {
    return AcceptWordLiteral(in);
  }
  if (in.AcceptQuietly("NULL")) {
    return MakeLiteral(token.position, Literal::Kind::kNull, "");
  }
  if (in.IsAny({"TRUE", "FALSE"})) {
    return MakeLiteral(token.position, Literal::Kind::kBoolean, Lower(in.Take().text));
  }
  return in.AcceptQuietly("?") ? MakeExpression(token.position, Parameter{in.NextParameter()}) : nullptr;
}

TypeName ReadType(Cursor& in) {
  const Cursor::Level level(in);
  TypeName type = ReadBaseType(in);
  while (in.AcceptQuietly("ARRAY")) {
    in.Sink();
    TypeName array{.name = "array", .position = type.position};
    array.arguments.push_back(std::move(type));
    type = std::move(array);
  }
  return type;
}

TypeName ReadRowField(Cursor& in) {
  const bool type_of_several_words = in.IsAny({"DOUBLE PRECISION", "TIME WITHOUT", "TIMESTAMP WITHOUT"}) ||
                                     (in.Is("INTERVAL") && in.Is("TO", 2)) || in.IsAny({"ARRAY ,", "ARRAY )"}, 1);
  if (!IsIdentifier(in.Peek(1)) || type_of_several_words) {
    return ReadType(in);
  }
  Identifier name = ReadIdentifier(in);
  TypeName type = ReadType(in);
  type.field_name = std::move(name);
  return type;
}

}  // namespace varve::sql
