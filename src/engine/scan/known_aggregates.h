#pragma once

#include <duckdb/planner/logical_operator.hpp>

namespace varve::engine {

/// Puts constants in the place of each aggregation of a whole scan that needs only count(*), min and max, where the
/// manifests and the deletes tell those for certain. The plan must have been optimized.
void AnswerKnownAggregates(duckdb::ClientContext& client, duckdb::unique_ptr<duckdb::LogicalOperator>& plan);

}  // namespace varve::engine
