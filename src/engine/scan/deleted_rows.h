#pragma once

#include <duckdb.hpp>
#include <memory>
#include <roaring/roaring.hh>

#include "table/scan_plan.h"

namespace varve::engine {

/// The positions in the task's data file of the rows that its position and equality deletes remove, or null if it has
/// no delete files. The result is cached, so equality deletes too cost nothing after the first scan.
std::shared_ptr<const roaring::Roaring> DeletedRows(duckdb::ClientContext& client, const table::Table& table,
                                                    const table::ScanPlan& plan, const table::ScanTask& task);

}  // namespace varve::engine
