#pragma once

#include <cstdint>
#include <duckdb/planner/expression.hpp>
#include <optional>
#include <vector>

#include "engine/scan/packed_integers.h"

namespace varve::engine {

/// The integers that a join has told a scan it can match, in a form that packed integers are tested against as they
/// are.
struct JoinKeys {
  /// Nothing unless `condition` is a join's filter that rejects NULL, on the column itself. All of the column's values
  /// lie in `bounds`, each integer of which is tried once.
  static std::optional<JoinKeys> Of(const duckdb::Expression& condition, Interval bounds);

  /// From the least key to the greatest.
  Interval interval;
  /// A bit for each integer from `first` on. Empty if the interval has few that are not keys, as a span of days has.
  std::vector<uint32_t> bits;
  int64_t first = 0;
};

}  // namespace varve::engine
