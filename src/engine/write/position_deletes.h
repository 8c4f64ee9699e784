#pragma once

#include <map>
#include <roaring/roaring.hh>

#include "engine/state.h"
#include "table/scan_plan.h"
#include "table/write.h"

namespace varve::engine {

/// The positions of the rows to delete, by the index of their file among a plan's tasks.
using DeletedPositions = std::map<size_t, roaring::Roaring>;

/// Adds position delete files to `write` or, from format version 3, a deletion vector for each data file that takes in
/// its earlier position deletes. With `may_drop_files`, a data file that has no rows left is removed instead.
void WriteDeletes(Connection::State& connection, table::Transaction& transaction, const table::TableVersion& version,
                  const table::ScanPlan& plan, const DeletedPositions& positions, bool may_drop_files,
                  table::Write& write);

/// The positions, and the number, of the task's rows that no delete file removes.
roaring::Roaring LiveRows(duckdb::ClientContext& client, const table::Table& table, const table::ScanPlan& plan,
                          const table::ScanTask& task);
int64_t CountLiveRows(duckdb::ClientContext& client, const table::Table& table, const table::ScanPlan& plan,
                      const table::ScanTask& task);

}  // namespace varve::engine
