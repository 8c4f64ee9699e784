#include "analyzer/type_rules.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "base/numbers.h"

namespace varve::analyzer {
namespace {

using enum TypeKind;

bool IsOneOf(TypeKind kind, std::initializer_list<TypeKind> kinds) { return std::ranges::count(kinds, kind) != 0; }

int DigitsOf(TypeKind integer) {
  switch (integer) {
    case kTinyint:
      return 3;
    case kSmallint:
      return 5;
    case kInteger:
      return 10;
    default:
      return 19;
  }
}

/// The type of this kind that a bare NULL takes.
Type TypeOfNull(TypeKind kind) {
  const Type type{kind};
  if (kind == kDecimal) {
    return Type::Decimal(1, 0);
  }
  return kind != kDate && (HasDate(type) || IsTimeOfDay(type)) ? Type{kind, Type::kDefaultTimePrecision} : type;
}

bool HaveOneShape(const Type& left, const Type& right) {
  return left.kind == right.kind && left.children.size() == right.children.size();
}

bool AllChildren(const Type& from, const Type& to, bool (*related)(const Type&, const Type&)) {
  return HaveOneShape(from, to) && std::ranges::equal(from.children, to.children, related);
}

std::optional<Type> CommonNestedType(const Type& left, const Type& right) {
  if (!HaveOneShape(left, right)) {
    return std::nullopt;
  }
  Type common = left;
  for (size_t i = 0; i < common.children.size(); ++i) {
    std::optional<Type> child = CommonSupertype(left.children[i], right.children[i]);
    if (!child) {
      return std::nullopt;
    }
    common.children[i] = std::move(*child);
    if (common.kind == kRow && left.names[i] != right.names[i]) {
      common.names[i].clear();
    }
  }
  return common;
}

Type CommonTypeOfOneKind(const Type& left, const Type& right) {
  if (left.kind == kDecimal) {
    const int scale = std::max(left.scale, right.scale);
    const int whole_digits = std::max(left.precision - left.scale, right.precision - right.scale);
    return Type::Decimal(std::min(kMaxDecimalPrecision, whole_digits + scale), scale);
  }
  return {left.kind, std::max(left.precision, right.precision), 0, left.utc && right.utc};
}

bool IsJsonScalar(const Type& type) { return IsNumber(type) || IsOneOf(type.kind, {kBoolean, kVarchar}); }

bool HasJsonKeys(const Type& type) {
  return type.kind != kMap || IsJsonScalar(type.children[0]) || type.children[0].kind == kUnknown;
}

bool CanCastToJson(const Type& type) {
  if (IsNested(type)) {
    return HasJsonKeys(type) && std::ranges::all_of(type.children, CanCastToJson);
  }
  return IsJsonScalar(type) || IsOneOf(type.kind, {kUnknown, kJson, kDate, kTimestamp});
}

bool CanCastFromJson(const Type& type) {
  if (IsNested(type)) {
    return HasJsonKeys(type) && std::ranges::all_of(type.children, CanCastFromJson);
  }
  return IsJsonScalar(type) || type.kind == kJson;
}

bool CanCastScalar(const Type& from, const Type& to) {
  if (from.kind == to.kind) {
    return true;
  }
  if (to.kind == kVarchar) {
    return IsOneOf(from.kind, {kUuid, kIpAddress}) ? to.precision == Type::kUnbounded : from.kind != kVarbinary;
  }
  switch (from.kind) {
    case kVarchar:
      return !IsOneOf(to.kind, {kUnknown, kIntervalYearMonth, kIntervalDaySecond});
    case kVarbinary:
      return IsOneOf(to.kind, {kUuid, kIpAddress});
    case kUuid:
    case kIpAddress:
      return to.kind == kVarbinary;
    case kDate:
      return HasDate(to);
    case kTime:
    case kTimeWithZone:
      return to.kind != kDate && (HasDate(to) || IsTimeOfDay(to));
    case kTimestamp:
    case kTimestampWithZone:
      return HasDate(to) || IsTimeOfDay(to);
    default:
      return (IsNumber(from) || from.kind == kBoolean) && (IsNumber(to) || to.kind == kBoolean);
  }
}

}  // namespace

bool IsInteger(const Type& type) { return type.kind >= kTinyint && type.kind <= kBigint; }

bool IsExactNumber(const Type& type) { return IsInteger(type) || type.kind == kDecimal; }

bool IsFloating(const Type& type) { return type.kind == kReal || type.kind == kDouble; }

bool IsNumber(const Type& type) { return IsExactNumber(type) || IsFloating(type); }

bool IsText(const Type& type) { return type.kind == kVarchar || type.kind == kChar; }

bool HasDate(const Type& type) { return IsOneOf(type.kind, {kDate, kTimestamp, kTimestampWithZone}); }

bool IsTimeOfDay(const Type& type) { return type.kind == kTime || type.kind == kTimeWithZone; }

bool IsNested(const Type& type) { return type.kind == kArray || type.kind == kMap || type.kind == kRow; }

bool IsOrderable(const Type& type) {
  return !IsOneOf(type.kind, {kFunction, kJson, kMap}) && std::ranges::all_of(type.children, IsOrderable);
}

std::optional<Type> WidenToKind(const Type& type, TypeKind kind) {
  if (type.kind == kind) {
    return type;
  }
  if (type.kind == kUnknown) {
    return TypeOfNull(kind);
  }
  if (IsInteger(type) && kind == kDecimal) {
    return Type::Decimal(DigitsOf(type.kind), 0);
  }
  if ((IsInteger(type) && kind > type.kind && kind <= kBigint) || (IsExactNumber(type) && kind == kReal) ||
      (IsNumber(type) && kind == kDouble)) {
    return Type{kind};
  }
  if (type.kind == kVarchar && kind == kChar) {
    return Type{kChar, std::min(type.precision, Type::kMaxCharLength)};
  }
  if ((type.kind == kDate && kind == kTimestamp) || (HasDate(type) && kind == kTimestampWithZone) ||
      (type.kind == kTime && kind == kTimeWithZone)) {
    return Type{kind, type.precision};
  }
  return std::nullopt;
}

std::optional<Type> CommonSupertype(const Type& left, const Type& right) {
  if (left.kind == kUnknown) {
    return right;
  }
  if (right.kind == kUnknown) {
    return left;
  }
  if (!left.children.empty() || !right.children.empty()) {
    return CommonNestedType(left, right);
  }
  if (const std::optional<Type> widened = WidenToKind(left, right.kind)) {
    return CommonTypeOfOneKind(*widened, right);
  }
  if (const std::optional<Type> widened = WidenToKind(right, left.kind)) {
    return CommonTypeOfOneKind(left, *widened);
  }
  return std::nullopt;
}

bool CanCoerce(const Type& from, const Type& to) {
  if (from.kind == kUnknown) {
    return true;
  }
  if (IsNested(from)) {
    return AllChildren(from, to, CanCoerce);
  }
  const std::optional<Type> common = CommonSupertype(from, to);
  return common && common->kind == to.kind && common->precision == to.precision && common->scale == to.scale;
}

bool CanCast(const Type& from, const Type& to) {
  if (from.kind == kUnknown) {
    return true;
  }
  if (to.kind == kJson) {
    return CanCastToJson(from);
  }
  if (from.kind == kJson) {
    return CanCastFromJson(to);
  }
  return IsNested(from) || IsNested(to) ? AllChildren(from, to, CanCast) : CanCastScalar(from, to);
}

}  // namespace varve::analyzer
