#pragma once

#include <cstdint>
#include <optional>

#include "table/scan_plan.h"
#include "table/transaction.h"

namespace varve::table {

struct CompactionLimits {
  /// A file under this size is small.
  int64_t small_file_bytes = 0;
  /// It takes this many small files in a partition for them to be worth joining.
  int64_t min_files = 2;
};

/// Those of the `candidates` that are worth rewriting, grouped by partition: the files that have deletes, and the small
/// ones that have an old partition spec or others to be joined with.
///
/// Copy all of their live rows and stage a kRewrite. Do so even if there are no tasks, for it also drops the delete
/// files that apply to nothing.
ScanPlan PlanCompaction(const TableVersion& version, ScanPlan candidates, const CompactionLimits& limits);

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
