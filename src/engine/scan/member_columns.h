#pragma once

#include <duckdb/planner/logical_operator.hpp>

namespace varve::engine {

/// Has the scans of tables return each field of a struct that the plan reads as a column of its own, so that they need
/// not decode the struct's other fields, and can filter on it. The plan must not have been optimized yet.
void ScanMembersAsColumns(duckdb::LogicalOperator& plan);

}  // namespace varve::engine
