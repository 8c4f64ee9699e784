#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "iceberg/schema.h"

namespace varve::iceberg {

/// Whether a column of this type has its distinct values counted.
inline bool IsSketched(const Type& type) {
  return !type.is_nested() && !type.is_opaque() && type.id != TypeId::kUnknown;
}

/// Counts distinct values, exactly up to 4,096 and to within about 2% beyond, by keeping their least hashes. Its hashes
/// and its bytes are those of Apache DataSketches' theta sketch, so other engines can add to it. Thread-safe.
class ThetaSketch {
 public:
  /// Values of `type` as Parquet holds them: T is int32_t, int64_t, float, double or std::string_view.
  template <typename T>
  void Add(const Type& type, std::span<const T> values);

  /// Adds the values of a sketch in the compact form. False, with nothing added, if the bytes are not one.
  bool Merge(std::string_view compact);

  int64_t Estimate();
  std::string ToCompact();

 private:
  static constexpr uint64_t kAllHashes = INT64_MAX;

  // These need the mutex.
  void Insert(std::span<const uint64_t> hashes);
  std::vector<uint64_t> Trim();
  void Rebuild();

  std::mutex mutex_;
  /// Just the hashes below this count. It only falls.
  std::atomic<uint64_t> theta_ = kAllHashes;
  /// An open hash table, in which zero marks a free slot.
  std::vector<uint64_t> slots_;
  size_t count_ = 0;
};

/// By field id.
using ThetaSketches = std::map<int, std::shared_ptr<ThetaSketch>>;

}  // namespace varve::iceberg
