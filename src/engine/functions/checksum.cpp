// `checksum` gives the same bytes as in Trino, so that a table can be compared across the two.

#include <xxhash.h>

#include <bit>
#include <cmath>

#include "base/error.h"
#include "engine/functions/aggregate_call.h"
#include "engine/functions/collections.h"
#include "engine/functions/moments.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using analyzer::TypeKind;

uint64_t HashOfWord(int64_t word) { return XXH64(&word, sizeof(word), 0); }

uint64_t HashOfHalves(Int128 number) {
  return HashOfWord(static_cast<int64_t>(number >> 64)) ^ HashOfWord(static_cast<int64_t>(number));
}

uint64_t HashOfFloating(const Type& type, double number) {
  const double canonical = std::isnan(number) ? std::numeric_limits<double>::quiet_NaN() : number + 0.0;
  return HashOfWord(type.kind == TypeKind::kReal ? std::bit_cast<int32_t>(static_cast<float>(canonical))
                                                 : std::bit_cast<int64_t>(canonical));
}

/// Trino holds a timestamp as microseconds, or milliseconds if it is zoned, and one that is finer with picoseconds too.
uint64_t HashOfMoment(const Type& type, const Value& value) {
  const Moment moment = type.IsWide() ? Moment::FromWide(value.unscaled()) : Moment::FromMicros(value.integer());
  if (IsTime(type)) {
    const int64_t picos = (moment.seconds * kPicosPerSecond) + moment.picos;
    return HashOfWord(IsZoned(type) && type.precision <= 9 ? picos / 1000 : picos);
  }
  if (IsZoned(type)) {
    return HashOfWord(moment.ToMillis()) ^ (type.precision > 3 ? HashOfWord(moment.picos % kPicosPerMilli) : 0);
  }
  return HashOfWord(moment.ToMicros()) ^ (type.precision > 6 ? HashOfWord(moment.picos % kPicosPerMicro) : 0);
}

uint64_t HashOf(const Type& type, const Value& value);

uint64_t HashOfItems(const Type& type, const Items& items) {
  uint64_t hash = type.kind == TypeKind::kRow ? 1 : 0;
  const bool is_map = type.kind == TypeKind::kMap;
  for (size_t i = 0; i < items.size(); i += is_map ? 2 : 1) {
    const uint64_t item = HashOf(type.children[i % type.children.size()], items[i]);
    hash = is_map ? hash + (item ^ HashOf(type.children[1], items[i + 1])) : (31 * hash) + item;
  }
  return hash;
}

uint64_t HashOf(const Type& type, const Value& value) {
  constexpr int kMaxShortDecimal = 18;
  if (value.is_null()) {
    return 0;
  }
  if (type.HasTimeOfDay()) {
    return HashOfMoment(type, value);
  }
  switch (type.kind) {
    case TypeKind::kBoolean:
      return HashOfWord(value.boolean() ? 1 : 0);
    case TypeKind::kReal:
    case TypeKind::kDouble:
      return HashOfFloating(type, value.floating());
    case TypeKind::kDecimal:
      return type.precision > kMaxShortDecimal ? HashOfHalves(value.unscaled())
                                               : HashOfWord(static_cast<int64_t>(value.unscaled()));
    case TypeKind::kUuid:
    case TypeKind::kIpAddress:
      return XXH64(value.bytes().data(), 8, 0) ^ XXH64(value.bytes().data() + 8, 8, 0);
    case TypeKind::kVarchar:
    case TypeKind::kChar:
    case TypeKind::kVarbinary:
    case TypeKind::kJson:
      return XXH64(value.bytes().data(), value.bytes().size(), 0);
    case TypeKind::kArray:
    case TypeKind::kMap:
    case TypeKind::kRow:
      return HashOfItems(type, value.items());
    default:
      return HashOfWord(value.integer());
  }
}

struct Checksum {
  void Add(std::span<const Value> row, const CallSite& site) {
    constexpr uint64_t kPrime = 0x9E3779B185EBCA87;
    sum += kPrime * (row[0].is_null() ? 1 : HashOf(site.arguments[0], row[0]));
  }

  void Merge(const Checksum& later, const CallSite& /*site*/) { sum += later.sum; }
  Value Finish(const CallSite& /*site*/) const { return std::string(reinterpret_cast<const char*>(&sum), sizeof(sum)); }

  uint64_t sum = 0;
};

}  // namespace

void AddChecksum(FunctionList& list) {
  AddAggregate(list, "checksum", "(T) -> varbinary", "A checksum of the values, whatever their order",
               [](AggregateInvocation& call) { return call.Accumulate<Checksum>(0); });
}

}  // namespace varve::engine
