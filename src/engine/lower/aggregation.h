#pragma once

#include <duckdb/parser/result_modifier.hpp>

#include "engine/lower/expressions.h"

namespace varve::engine {

/// Groups `select` by `keys`, which are columns and take the place of the aggregate's own. Gives the aggregate's
/// columns.
duckdb::vector<Parsed> LowerAggregate(ExpressionLowering& expressions, const analyzer::Aggregate& aggregate,
                                      const Terms& keys, std::span<const analyzer::Column> columns,
                                      duckdb::SelectNode& select);

Parsed LowerWindowCall(ExpressionLowering& expressions, const analyzer::WindowCall& call, const analyzer::Type& type);

duckdb::vector<duckdb::OrderByNode> LowerSortKeys(ExpressionLowering& expressions,
                                                  std::span<const analyzer::SortKey> keys);

}  // namespace varve::engine
