#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "iceberg/predicate.h"
#include "table/table_version.h"

namespace varve::table {

/// What a transaction relies on in one branch.
struct ReadSet {
  /// No row that this may match has been added or deleted. Compaction does neither.
  iceberg::Predicate rows = iceberg::Predicate::False();
  /// These files are still in the table, and have no new deletes.
  std::set<std::string, std::less<>> files;
};

/// Fails with kTransactionConflict if the branch's commits from `earlier` to `current` may have changed what was read.
void CheckUnchanged(const iceberg::TableMetadata& earlier, const Table& current, std::string_view branch,
                    const ReadSet& read);

/// Fails with kTransactionConflict. `cause` completes "another transaction ...".
[[noreturn]] void FailWithConflict(const Table& table, std::string_view cause);

}  // namespace varve::table
