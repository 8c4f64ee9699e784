#pragma once

#include <cstdint>

#include "analyzer/change.h"
#include "engine/engine.h"
#include "table/scan_plan.h"
#include "table/transaction.h"

// Both calls write files that `transaction` owns, so abandoning it after a failure leaves none behind.
namespace varve::engine {

/// Runs the change, stages its snapshot and returns the statement's row count. A change of no rows makes no snapshot,
/// unless it is the table's first.
int64_t ApplyChange(Connection& connection, table::Transaction& transaction, const analyzer::Change& change);

struct RewriteCounts {
  int64_t removed_data_files = 0;
  int64_t removed_bytes = 0;
  int64_t added_data_files = 0;
};

/// Copies the live rows of `files`, which are from table::PlanCompaction, into new files with the table's current
/// partitioning and sort order, and stages the snapshot that puts those in their place.
RewriteCounts RewriteFiles(Connection& connection, table::Transaction& transaction, const table::TableVersion& version,
                           table::ScanPlan files);

}  // namespace varve::engine
