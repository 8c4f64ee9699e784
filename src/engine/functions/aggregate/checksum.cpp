// `checksum` gives the same bytes as in Trino, so that a table can be compared across the two.

#include <xxhash.h>

#include <bit>
#include <cmath>

#include "engine/functions/aggregate_call.h"
#include "engine/functions/cast_value.h"
#include "engine/functions/collections.h"
#include "engine/functions/moments.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using analyzer::TypeKind;

constexpr uint64_t kPrime = 0x9E3779B185EBCA87;

/// Hashes a value that Trino holds in one word.
using WordHash = uint64_t (*)(int64_t word);

uint64_t XxHash(int64_t word) { return XXH64(&word, sizeof(word), 0); }

/// One round of xxHash, which is all that the words inside a row get.
uint64_t XxRound(int64_t word) { return std::rotl(static_cast<uint64_t>(word) * 0xC2B2AE3D27D4EB4F, 31) * kPrime; }

uint64_t HashOfPair(int64_t first, int64_t second) { return XxHash(first) ^ XxHash(second); }

int64_t WordOf(const Type& type, double number) {
  const double canonical = std::isnan(number) ? std::numeric_limits<double>::quiet_NaN() : number + 0.0;
  return type.kind == TypeKind::kReal ? std::bit_cast<int32_t>(static_cast<float>(canonical))
                                      : std::bit_cast<int64_t>(canonical);
}

/// Trino holds a timestamp as microseconds, or milliseconds if zoned, and one that is finer with picoseconds too.
uint64_t HashOfMoment(const Type& type, const Value& value, WordHash hash_word) {
  const Moment moment = MomentCodec(type).Unpack(WidenedOf(value));
  if (IsTime(type)) {
    const int64_t picos = (moment.seconds * kPicosPerSecond) + moment.picos;
    return hash_word(IsZoned(type) && type.precision <= 9 ? picos / 1000 : picos);
  }
  if (IsZoned(type)) {
    const int64_t millis = moment.ToMillis();
    return type.precision > 3 ? HashOfPair(millis, moment.picos % kPicosPerMilli) : hash_word(millis);
  }
  const int64_t micros = moment.ToMicros();
  return type.precision > 6 ? HashOfPair(micros, moment.picos % kPicosPerMicro) : hash_word(micros);
}

uint64_t HashOf(const Type& type, const Value& value, WordHash hash_word);

uint64_t HashOfItems(const Type& type, const Items& items, WordHash hash_word) {
  uint64_t hash = type.kind == TypeKind::kRow ? 1 : 0;
  const bool is_map = type.kind == TypeKind::kMap;
  for (size_t i = 0; i < items.size(); i += is_map ? 2 : 1) {
    const uint64_t item = HashOf(type.children[i % type.children.size()], items[i], hash_word);
    hash = is_map ? hash + (item ^ HashOf(type.children[1], items[i + 1], hash_word)) : (31 * hash) + item;
  }
  return hash;
}

uint64_t HashOf(const Type& type, const Value& value, WordHash hash_word) {
  constexpr int kMaxShortDecimal = 18;
  if (value.is_null()) {
    return 0;
  }
  if (type.HasTimeOfDay()) {
    return HashOfMoment(type, value, hash_word);
  }
  switch (type.kind) {
    case TypeKind::kBoolean:
      return XxHash(value.boolean() ? 1 : 0);
    case TypeKind::kReal:
    case TypeKind::kDouble:
      return hash_word(WordOf(type, value.floating()));
    case TypeKind::kDecimal: {
      const auto low = static_cast<int64_t>(value.unscaled());
      const auto high = static_cast<int64_t>(value.unscaled() >> 64);
      return type.precision > kMaxShortDecimal ? HashOfPair(high, low) : hash_word(low);
    }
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
      return HashOfItems(type, value.items(), hash_word);
    case TypeKind::kRow:
      return HashOfItems(type, value.items(), XxRound);
    default:
      return hash_word(value.integer());
  }
}

struct Checksum {
  void Add(std::span<const Value> row, const CallSite& site) {
    sum += kPrime * (row[0].is_null() ? 1 : HashOf(site.arguments[0], row[0], XxHash));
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
