#include "engine/functions/json/item.h"

#include <algorithm>
#include <cmath>

#include "analyzer/type_rules.h"
#include "base/number_text.h"
#include "engine/functions/moments.h"
#include "engine/value_text.h"

namespace varve::engine::json {
namespace {

using analyzer::Type;
using Op = sql::JsonPath::Op;
using enum analyzer::TypeKind;

[[noreturn]] void FailOnOverflow() { Fail(ErrorKind::kNumericValueOutOfRange, "the result is out of range"); }

/// `digits` as a value of an integer or a decimal type.
Scalar Exact(const Type& type, Int128 digits) {
  const Int128 fitted = CastExact(digits, Type::Decimal(kMaxDecimalPrecision, type.scale), type);
  return {type, type.kind == kDecimal ? Value(fitted) : Value(static_cast<int64_t>(fitted))};
}

Int128 Times(Int128 left, Int128 right) {
  Int128 product = 0;
  if (__builtin_mul_overflow(left, right, &product) || !FitsPrecision(product, kMaxDecimalPrecision)) {
    FailOnOverflow();
  }
  return product;
}

double CalculateFloating(Op op, double left, double right) {
  switch (op) {
    case Op::kAdd:
      return left + right;
    case Op::kSubtract:
      return left - right;
    case Op::kMultiply:
      return left * right;
    case Op::kDivide:
      return left / right;
    default:
      return std::fmod(left, right);
  }
}

/// `type` is the common one of the two.
Scalar CalculateExact(Op op, const Scalar& left, const Scalar& right, Type type) {
  if (type.kind == kDecimal) {
    type.precision = kMaxDecimalPrecision;
  }
  if (op == Op::kMultiply) {
    type.scale = left.type.scale + right.type.scale;
    if (type.scale > kMaxDecimalPrecision) {
      FailOnOverflow();
    }
    return Exact(type, Times(WidenedOf(left.value), WidenedOf(right.value)));
  }
  const Int128 a = Times(WidenedOf(left.value), kPowersOfTen[type.scale - left.type.scale]);
  const Int128 b = Times(WidenedOf(right.value), kPowersOfTen[type.scale - right.type.scale]);
  if (op == Op::kAdd || op == Op::kSubtract) {
    Int128 sum = 0;
    if (__builtin_add_overflow(a, op == Op::kAdd ? b : -b, &sum)) {
      FailOnOverflow();
    }
    return Exact(type, sum);
  }
  if (b == 0) {
    Fail(ErrorKind::kDivisionByZero, "division by zero");
  }
  if (op == Op::kModulus || type.kind != kDecimal) {
    return Exact(type, op == Op::kModulus ? a % b : a / b);
  }
  const Int128 divisor = WidenedOf(right.value);
  const Int128 dividend = Times(divisor < 0 ? -a : a, kPowersOfTen[right.type.scale]);
  return Exact(type, DivideRounding(dividend, divisor < 0 ? -divisor : divisor));
}

}  // namespace

Scalar Scalar::Integer(int64_t number) { return {{std::in_range<int32_t>(number) ? kInteger : kBigint}, number}; }

std::string_view Item::TypeName() const {
  if (node != nullptr) {
    // By Token.
    constexpr std::string_view kNames[] = {"null",   "boolean", "boolean", "number",
                                           "number", "string",  "array",   "object"};
    return kNames[std::to_underlying(node->kind)];
  }
  if (IsNumber(scalar.type)) {
    return "number";
  }
  switch (scalar.type.kind) {
    case kVarchar:
    case kChar:
      return "string";
    case kTime:
      return "time without time zone";
    case kTimestamp:
      return "timestamp without time zone";
    default:
      return NameOf(scalar.type.kind);
  }
}

std::optional<Scalar> Item::ToScalar() const {
  if (node == nullptr) {
    return scalar;
  }
  switch (node->kind) {
    case Token::kTrue:
    case Token::kFalse:
      return Scalar{{kBoolean}, node->kind == Token::kTrue};
    case Token::kInteger:
      return ParseInteger(node->text).transform(Scalar::Integer);
    case Token::kFloat:
      return Scalar{{kDouble}, ParseDouble(node->text).value()};
    case Token::kString:
      return Scalar{Type::Varchar(), ToVarchar(node->text)};
    default:
      return std::nullopt;
  }
}

std::optional<std::string> Item::ToString() const {
  const std::optional<Scalar> text = ToScalar();
  return text && IsText(text->type) ? std::optional(engine::ToText(text->type, text->value)) : std::nullopt;
}

Scalar Item::ToNumber() const {
  std::optional<Scalar> number = ToScalar();
  if (!number && Is(Token::kInteger)) {
    Fail(ErrorKind::kNumericValueOutOfRange, "{} is too large for a bigint", Excerpt(node->text));
  }
  if (!number || !IsNumber(number->type)) {
    FailOnType("number", *this);
  }
  return *std::move(number);
}

void FailOnType(std::string_view expected, const Item& item) {
  Fail(ErrorKind::kPathEvaluationError, "expected an item of type {}, but found {}", expected, item.TypeName());
}

Scalar Calculate(Op op, const Scalar& left, const Scalar& right, const CastContext& context) {
  const Type type = CommonSupertype(left.type, right.type).value();
  if (!IsFloating(type)) {
    return CalculateExact(op, left, right, type);
  }
  const double result = CalculateFloating(op, CastValue(left.value, left.type, type, context).floating(),
                                          CastValue(right.value, right.type, type, context).floating());
  return {type, CastValue(result, {kDouble}, type, context)};
}

Scalar Calculate(Op op, Scalar number) {
  if (op == Op::kPlus) {
    return number;
  }
  const bool rounds = op == Op::kCeiling || op == Op::kFloor;
  if (IsFloating(number.type)) {
    const double value = number.value.floating();
    const double rounded = op == Op::kCeiling ? std::ceil(value) : std::floor(value);
    const double negated = op == Op::kAbs ? std::abs(value) : -value;
    return {number.type, rounds ? rounded : negated};
  }
  const Int128 digits = WidenedOf(number.value);
  if (!rounds) {
    return Exact(number.type, op == Op::kNegate || digits < 0 ? -digits : digits);
  }
  const Int128 unit = kPowersOfTen[std::exchange(number.type.scale, 0)];
  return Exact(number.type, op == Op::kFloor ? FloorDiv(digits, unit) : -FloorDiv(-digits, unit));
}

std::optional<std::partial_ordering> Compare(const Scalar& left, const Scalar& right, const CastContext& context) {
  const std::optional<Type> type = CommonSupertype(left.type, right.type);
  if (!type) {
    return std::nullopt;
  }
  const Value a = CastValue(left.value, left.type, *type, context);
  const Value b = CastValue(right.value, right.type, *type, context);
  if (IsFloating(*type)) {
    return a.floating() <=> b.floating();
  }
  if (IsText(*type)) {
    return a.bytes() <=> b.bytes();
  }
  if (IsMoment(*type)) {
    const Moment x = MomentCodec(*type).Unpack(WidenedOf(a));
    const Moment y = MomentCodec(*type).Unpack(WidenedOf(b));
    return std::pair(x.seconds, x.picos) <=> std::pair(y.seconds, y.picos);
  }
  return type->kind == kBoolean ? a.boolean() <=> b.boolean() : WidenedOf(a) <=> WidenedOf(b);
}

}  // namespace varve::engine::json
