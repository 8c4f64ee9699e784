#pragma once

// A condition that can fail must be tested after those that may guard it: `a > 0` before `10 / a > 1`, and a subquery's
// WHERE before that of the query around it. DuckDB's optimizer merges and shuffles them, so we put them back in order.

#include <duckdb/main/config.hpp>
#include <duckdb/planner/expression.hpp>

namespace varve::engine {

/// Marks each part of an expression as written after those with lesser ranks.
void SetRank(duckdb::Expression& expression, size_t rank);

void RegisterFilterOrder(duckdb::DBConfig& config);

}  // namespace varve::engine
