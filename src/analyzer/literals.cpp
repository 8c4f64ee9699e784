#include "analyzer/literals.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "analyzer/iceberg_types.h"
#include "analyzer/overloads.h"
#include "analyzer/plan_builder.h"
#include "analyzer/plan_walk.h"
#include "analyzer/type_rules.h"
#include "base/ids.h"
#include "base/number_text.h"
#include "base/text.h"
#include "base/utf8.h"

namespace varve::analyzer {
namespace {

using enum TypeKind;

std::string WithoutPadding(const std::string& text) { return text.substr(0, text.find_last_not_of(' ') + 1); }

bool Fits(Int128 number, TypeKind integer) {
  const int bits = 8 << (std::to_underlying(integer) - std::to_underlying(kTinyint));
  const Int128 limit = Int128{1} << (bits - 1);
  return number >= -limit && number < limit;
}

[[noreturn]] void FailInvalid(std::string_view text, std::string_view type, Position position) {
  Fail(ErrorKind::kInvalidLiteral, position, "'{}' is not a valid {} literal", text, Upper(type));
}

template <typename T>
ExpressionPtr LiteralIfParsed(TypeKind kind, const std::optional<T>& value) {
  return value ? MakeLiteral({kind}, *value) : nullptr;
}

ExpressionPtr ParseTimeLiteral(std::string_view text) {
  const std::optional<ParsedMoment> parsed = ParseTime(text);
  if (!parsed || parsed->precision > kMaxTimePrecision) {
    return nullptr;
  }
  return MakeMoment({parsed->zone ? kTimeWithZone : kTime, parsed->precision}, parsed->In({}).AsTime());
}

ExpressionPtr ParseTimestampLiteral(std::string_view text) {
  const std::optional<ParsedMoment> parsed = ParseTimestamp(text);
  if (!parsed || parsed->precision > kMaxTimePrecision || !parsed->local.InRange() ||
      (parsed->zone && parsed->zone->Skips(parsed->local.seconds))) {
    return nullptr;
  }
  return MakeMoment({parsed->zone ? kTimestampWithZone : kTimestamp, parsed->precision}, parsed->In({}));
}

ExpressionPtr ParseDecimalText(std::string_view text) {
  const std::optional<DecimalLiteral> parsed = ParseDecimalLiteral(text);
  return parsed ? MakeLiteral(Type::Decimal(parsed->precision, parsed->scale), parsed->unscaled) : nullptr;
}

/// Null if `text` is not valid. The types that data is commonly written in are read without the engine.
ExpressionPtr ParseAs(const Type& type, const std::string& text, Environment& environment) {
  if (IsInteger(type)) {
    const std::optional<int64_t> number = ParseInteger(Trim(text));
    return number && Fits(*number, type.kind) ? MakeLiteral(type, *number) : nullptr;
  }
  switch (type.kind) {
    case kReal:
      return LiteralIfParsed<double>(kReal, ParseReal(text));
    case kDouble:
      return LiteralIfParsed(kDouble, ParseDouble(text));
    case kDecimal:
      return ParseDecimalText(text);
    case kVarchar:
    case kVarbinary:
      return MakeLiteral(type, text);
    case kChar:
      return MakeLiteral({kChar, static_cast<int>(CountCodePoints(text))}, WithoutPadding(text));
    case kUuid:
      return LiteralIfParsed(kUuid, ParseUuid(text));
    case kDate:
      return LiteralIfParsed(kDate, ParseDate(Trim(text)));
    case kTime:
      return ParseTimeLiteral(text);
    case kTimestamp:
      return ParseTimestampLiteral(text);
    default:
      break;
  }
  const ExpressionPtr parse = type.kind == kJson ? BindCall(environment.functions(), "json_parse", {MakeText(text)})
                                                 : MakeExpression(type, Cast{MakeText(text)});
  try {
    return MakeLiteral(type, environment.Evaluate(*parse));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kInvalidCastArgument && error.kind() != ErrorKind::kInvalidFunctionArgument) {
      throw;
    }
    return nullptr;
  }
}

std::optional<Value> ConvertExactNumber(Int128 unscaled, int scale, const Type& to) {
  if (scale > to.scale && unscaled % kPowersOfTen[scale - to.scale] != 0) {
    return std::nullopt;
  }
  const std::optional<Int128> rescaled =
      Rescale(unscaled, scale, to.kind == kDecimal ? to.precision : kMaxDecimalPrecision, to.scale);
  if (!rescaled || (IsInteger(to) && !Fits(*rescaled, to.kind))) {
    return std::nullopt;
  }
  return to.kind == kDecimal ? Value(*rescaled) : Value(static_cast<int64_t>(*rescaled));
}

std::optional<Value> ConvertNumber(const Value& value, const Type& from, const Type& to) {
  // Below this, a real holds every whole number.
  constexpr int64_t kSmall = 1 << 24;
  if (IsExactNumber(from)) {
    if (IsExactNumber(to)) {
      return ConvertExactNumber(IsInteger(from) ? value.integer() : value.unscaled(), from.scale, to);
    }
    if (IsInteger(from) && value.integer() > -kSmall && value.integer() < kSmall) {
      return static_cast<double>(value.integer());
    }
    return std::nullopt;
  }
  const double number = value.floating();
  if (to.kind == kDouble || (to.kind == kReal && static_cast<float>(number) == number)) {
    return value;
  }
  if (IsInteger(to) && std::abs(number) < kSmall && std::trunc(number) == number) {
    return ConvertExactNumber(static_cast<int64_t>(number), 0, to);
  }
  return std::nullopt;
}

std::optional<Value> ConvertMoment(const Value& value, const Type& from, const Type& to) {
  Moment moment = from.IsWide()        ? Moment::FromWide(value.unscaled())
                  : from.kind == kDate ? Moment::FromDays(value.integer())
                                       : Moment::FromMicros(value.integer());
  if (!moment.InRange() || moment.Rounded(to.precision) != moment ||
      (to.kind == kDate && moment.seconds % kSecondsPerDay != 0)) {
    return std::nullopt;
  }
  if (to.utc) {
    moment.zone = {};
  }
  return *LiteralValue(*MakeMoment(to, moment));
}

bool IsLocalDateOrTimestamp(const Type& type) { return type.kind == kDate || type.kind == kTimestamp; }

}  // namespace

ExpressionPtr AnalyzeLiteral(const sql::Literal& literal, Position position) {
  switch (literal.kind) {
    case sql::Literal::Kind::kNull:
      return MakeNull();
    case sql::Literal::Kind::kBoolean:
      return MakeBoolean(literal.text == "true");
    case sql::Literal::Kind::kInteger:
      if (const std::optional<int64_t> number = ParseInteger(literal.text)) {
        return MakeLiteral({Fits(*number, kInteger) ? kInteger : kBigint}, *number);
      }
      Fail(ErrorKind::kSyntaxError, position, "Invalid numeric literal: {0}. For a decimal, write DECIMAL '{0}'",
           literal.text);
    case sql::Literal::Kind::kDecimal:
      if (ExpressionPtr decimal = ParseDecimalText(literal.text)) {
        return decimal;
      }
      FailInvalid(literal.text, "decimal", position);
    case sql::Literal::Kind::kDouble:
      return MakeLiteral({kDouble}, ParseDouble(literal.text).value());
    case sql::Literal::Kind::kString:
      return MakeLiteral(Type::Varchar(static_cast<int>(CountCodePoints(literal.text))), literal.text);
    case sql::Literal::Kind::kBinary:
      return MakeLiteral({kVarbinary}, literal.text);
  }
  Bug("unknown kind of literal");
}

ExpressionPtr AnalyzeLiteral(const sql::IntervalLiteral& literal, Position position) {
  const auto first = static_cast<IntervalField>(literal.from);
  const auto last = static_cast<IntervalField>(literal.to);
  const bool in_months = first <= IntervalField::kMonth;
  std::optional<int64_t> amount;
  if (first <= last && in_months == (last <= IntervalField::kMonth)) {
    amount = ParseInterval(literal.text, first, last);
  }
  if (!amount) {
    FailInvalid(literal.text, "interval", position);
  }
  return MakeLiteral({in_months ? kIntervalYearMonth : kIntervalDaySecond}, literal.negative ? -*amount : *amount);
}

ExpressionPtr AnalyzeLiteral(const sql::TypedLiteral& literal, Position position, Environment& environment) {
  const Type type = ResolveType({.name = literal.type, .position = position});
  if (ExpressionPtr parsed = ParseAs(type, literal.text, environment)) {
    return parsed;
  }
  FailInvalid(literal.text, literal.type, position);
}

ExpressionPtr MakeMoment(const Type& type, const Moment& moment) {
  if (type.kind == kDate) {
    return MakeLiteral(type, moment.LocalDays());
  }
  return MakeLiteral(type, type.IsWide() ? Value(moment.ToWide()) : Value(moment.ToMicros()));
}

ExpressionPtr ParseDateOrTimestamp(std::string_view text) {
  ExpressionPtr date = LiteralIfParsed(kDate, ParseDate(text));
  if (date) {
    return date;
  }
  // ISO 8601 has a T between the date and the time, where SQL has a space.
  std::string spaced(text);
  if (const size_t end = spaced.find_first_not_of("+-0123456789"); end != std::string::npos && spaced[end] == 'T') {
    spaced[end] = ' ';
  }
  return ParseTimestampLiteral(spaced);
}

ExpressionPtr ReadTextAs(const ExpressionPtr& expression, const Type& wanted, Position position) {
  const Value* value = LiteralValue(*expression);
  if (value == nullptr || expression->type.kind != kVarchar || !(HasDate(wanted) || IsTimeOfDay(wanted))) {
    return expression;
  }
  if (value->is_null()) {
    return MakeNull(wanted);
  }
  if (ExpressionPtr parsed =
          HasDate(wanted) ? ParseDateOrTimestamp(value->bytes()) : ParseTimeLiteral(value->bytes())) {
    return parsed;
  }
  Fail(ErrorKind::kTypeMismatch, position, "'{}' is not a valid {}", value->bytes(), NameOf(wanted.kind));
}

std::optional<Value> ConvertExactly(const Value& value, const Type& from, const Type& to) {
  if (value.is_null() || from == to) {
    return value;
  }
  if (IsNumber(from) && IsNumber(to)) {
    return ConvertNumber(value, from, to);
  }
  if (IsText(from) && (from.kind == to.kind || to.kind == kChar) &&
      (to.precision >= from.precision || to.precision >= CountCodePoints(value.bytes()))) {
    return to.kind == kChar ? WithoutPadding(value.bytes()) : value;
  }
  if ((IsLocalDateOrTimestamp(from) && IsLocalDateOrTimestamp(to)) ||
      (from.kind == to.kind && (HasDate(from) || IsTimeOfDay(from)))) {
    return ConvertMoment(value, from, to);
  }
  return std::nullopt;
}

}  // namespace varve::analyzer
