#pragma once

#include <duckdb.hpp>
#include <memory>
#include <roaring/roaring.hh>
#include <vector>

#include "table/scan_plan.h"

namespace varve::engine {

/// The columns of a position delete file.
std::vector<iceberg::Field> PositionDeleteFields();

/// Calls `visit` with the path and the position in each row of such a file.
void VisitPositions(duckdb::ClientContext& client, const table::Table& table, const table::FileRef& file,
                    const std::function<void(std::string_view, uint32_t)>& visit);

/// The positions in the task's data file of the rows that its position and equality deletes remove, or null if it has
/// no delete files. The result is cached, so equality deletes too cost nothing after the first scan.
std::shared_ptr<const roaring::Roaring> DeletedRows(duckdb::ClientContext& client, const table::Table& table,
                                                    const table::ScanPlan& plan, const table::ScanTask& task);

/// The positions of the rows that a task of a difference reads, or null if that is all its live rows.
std::shared_ptr<const roaring::Roaring> DifferingRows(duckdb::ClientContext& client, const table::Table& table,
                                                      const table::ScanPlan& plan, size_t task_index);

}  // namespace varve::engine
