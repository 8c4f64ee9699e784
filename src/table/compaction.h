#pragma once

#include <cstdint>
#include <optional>

#include "table/scan_plan.h"
#include "table/transaction.h"

namespace varve::table {

/// The files that are worth rewriting, among those that `predicate` may match, grouped by partition: those that have
/// deletes, and those smaller than `small_file_bytes` that have an old partition spec or another to be joined with.
///
/// Copy all of their live rows, not only those that match, and stage a kRewrite. Do so even if there are no tasks, for
/// it also drops the delete files that apply to nothing.
ScanPlan PlanCompaction(const TableVersion& version, const iceberg::Predicate& predicate, int64_t small_file_bytes);

struct ManifestRewrite {
  int64_t rewritten_manifests = 0;
  int64_t added_manifests = 0;
  int64_t kept_manifests = 0;
  int64_t processed_entries = 0;
};

/// Stages a snapshot that lists the branch's files in as few manifests as will do, ordered by partition; or none, if
/// there is nothing to gain. With `spec_id`, it leaves the manifests of other specs alone.
ManifestRewrite OptimizeManifests(Transaction& transaction, const TableVersion& version,
                                  std::optional<int> spec_id = std::nullopt);

}  // namespace varve::table
