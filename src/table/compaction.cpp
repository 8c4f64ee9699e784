#include "table/compaction.h"

#include <algorithm>
#include <map>

#include "base/ids.h"
#include "table/snapshot_builder.h"

namespace varve::table {
namespace {

ManifestRewrite RegroupManifests(SnapshotBuilder& builder, std::optional<int> spec_id) {
  struct Group {
    int64_t manifests = 0;
    int64_t entries = 0;
  };
  std::map<std::pair<int, iceberg::ManifestContent>, Group> groups;
  for (const iceberg::ManifestFile& manifest : builder.manifests()) {
    Group& group = groups[{manifest.spec_id, manifest.content}];
    ++group.manifests;
    group.entries += manifest.live_files();
  }
  ManifestRewrite result;
  for (const auto& [place, group] : groups) {
    if (group.manifests == 1 || (spec_id && spec_id != place.first)) {
      result.kept_manifests += group.manifests;
      continue;
    }
    result.rewritten_manifests += group.manifests;
    result.processed_entries += group.entries;
    result.added_manifests += builder.Regroup(place.first, place.second);
  }
  return result;
}

}  // namespace

ScanPlan PlanCompaction(const TableVersion& version, ScanPlan candidates, const CompactionLimits& limits) {
  std::map<std::string, std::vector<ScanTask>> partitions;
  for (ScanTask& task : candidates.tasks) {
    if (!task.deletes.empty() || task.file.entry().file_size < limits.small_file_bytes) {
      partitions[PartitionKey(task.file.spec_id(), task.file.partition())].push_back(std::move(task));
    }
  }
  ScanPlan plan{.delete_files = std::move(candidates.delete_files)};
  for (auto& [key, tasks] : partitions) {
    const bool has_deletes = std::ranges::any_of(tasks, [](const ScanTask& task) { return !task.deletes.empty(); });
    if (std::ssize(tasks) >= limits.min_files || has_deletes ||
        tasks.front().file.spec_id() != version.metadata->default_spec_id) {
      std::ranges::move(tasks, std::back_inserter(plan.tasks));
    }
  }
  return plan;
}

ManifestRewrite OptimizeManifests(Transaction& transaction, const TableVersion& version, std::optional<int> spec_id) {
  CheckWritable(version);
  const auto result = std::make_shared<ManifestRewrite>();
  transaction.Stage(version, [branch = *version.branch, spec_id, snapshot_id = RandomId(), result](Draft& draft) {
    SnapshotBuilder builder(draft, *AtBranch(draft.table(), branch).branch, snapshot_id);
    *result = RegroupManifests(builder, spec_id);
    result->rewritten_manifests += builder.spent_manifests();
    if (result->rewritten_manifests > 0) {
      builder.Finish("replace");
    }
  });
  return *result;
}

}  // namespace varve::table
