#pragma once

#include <duckdb.hpp>
#include <duckdb/planner/expression.hpp>
#include <duckdb/planner/filter/expression_filter.hpp>
#include <duckdb/storage/statistics/base_statistics.hpp>
#include <functional>
#include <span>
#include <vector>

#include "iceberg/predicate.h"
#include "table/scan_plan.h"

namespace varve::engine {

/// The top-level field that a column reference reads, or null if it reads none.
using FieldFinder = std::function<const iceberg::Field*(const duckdb::Expression& reference)>;

/// A predicate that holds for every row for which `condition` does.
iceberg::Predicate ToPredicate(const duckdb::Expression& condition, const FieldFinder& find);

/// The indexes of the tasks whose files may hold a row that `predicate` matches.
std::vector<uint32_t> MatchingTasks(const iceberg::TableMetadata& table, std::span<const table::ScanTask> tasks,
                                    const iceberg::Predicate& predicate);

/// What is certain of a top-level column in these files, or null. `type` is the field's ColumnType.
duckdb::unique_ptr<duckdb::BaseStatistics> ColumnStatistics(std::span<const table::ScanTask> tasks,
                                                            const iceberg::Field& field,
                                                            const duckdb::LogicalType& type);

/// Whether no value that fits `statistics`, which may be null, can pass the filter.
bool RulesOut(duckdb::ClientContext& client, const duckdb::ExpressionFilter& filter,
              const duckdb::BaseStatistics* statistics);

}  // namespace varve::engine
