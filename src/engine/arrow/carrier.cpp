#include "engine/arrow/carrier.h"

#include "base/datetime.h"
#include "base/error.h"
#include "engine/value_text.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using analyzer::TypeKind;

bool IsGivenAsText(const Type& type) {
  using enum TypeKind;
  return std::ranges::contains(std::array{kChar, kUuid, kIpAddress, kTimeWithZone, kIntervalYearMonth}, type.kind);
}

}  // namespace

bool IsInNanoseconds(const Type& type) { return type.precision > Type::kMicrosecondPrecision; }

Type Carrier(Type type) {
  if (IsGivenAsText(type)) {
    return Type::Varchar();
  }
  if (type.IsWide()) {
    return {TypeKind::kBigint};
  }
  std::ranges::transform(type.children, type.children.begin(), Carrier);
  return type;
}

Value Carried(const Type& type, const Value& value) {
  if (value.is_null()) {
    return value;
  }
  if (IsGivenAsText(type)) {
    return ToText(type, value);
  }
  if (type.IsWide()) {
    const Moment moment = Moment::FromWide(value.unscaled());
    if (!IsInNanoseconds(type)) {
      return moment.ToMicros();
    }
    const Int128 nanos = (Int128{moment.seconds} * 1'000'000'000) + (moment.picos / 1000);
    if (nanos != static_cast<int64_t>(nanos)) {
      Fail(ErrorKind::kNumericValueOutOfRange, "Arrow cannot hold {} in nanoseconds. Cast it to a precision of 6",
           ToText(type, value));
    }
    return static_cast<int64_t>(nanos);
  }
  if (type.children.empty()) {
    return value;
  }
  std::vector<Value> items;
  items.reserve(value.items().size());
  for (const Value& item : value.items()) {
    items.push_back(Carried(type.children[items.size() % type.children.size()], item));
  }
  return items;
}

}  // namespace varve::engine
