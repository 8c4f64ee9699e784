#include "table/snapshot_builder.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <unordered_set>

#include "base/error.h"
#include "base/ids.h"
#include "iceberg/values.h"
#include "table/candidates.h"
#include "table/delete_index.h"
#include "table/table_filter.h"

namespace varve::table {
namespace {

using iceberg::DataFile;
using iceberg::ManifestContent;
using iceberg::ManifestFile;
using iceberg::ManifestWriter;

/// How many manifests of like size are merged into one, which is also the ratio between the size classes.
constexpr int64_t kMergeWidth = 16;
constexpr int64_t kDefaultManifestBytes = 8 << 20;
constexpr size_t kLeastToHalve = 512;
constexpr size_t kSmallRemoval = 4;

ManifestContent ContentOf(iceberg::FileContent content) {
  return content == iceberg::FileContent::kData ? ManifestContent::kData : ManifestContent::kDeletes;
}

bool HoldsData(const ManifestFile& manifest) { return manifest.content == ManifestContent::kData; }
bool HoldsDeletes(const ManifestFile& manifest) { return manifest.content == ManifestContent::kDeletes; }

bool PartitionLess(const iceberg::Partition& left, const iceberg::Partition& right) {
  return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(), right.end(),
                                                iceberg::CompareValues) < 0;
}

int64_t TargetManifestBytes(const iceberg::TableMetadata& table) {
  return table.IntegerProperty("commit.manifest.target-size-bytes", kDefaultManifestBytes);
}

/// Manifests that may be merged with each other.
struct MergeClass {
  int spec_id = 0;
  ManifestContent content = ManifestContent::kData;
  int size = 0;

  auto operator<=>(const MergeClass&) const = default;
};

MergeClass ClassOf(const ManifestFile& manifest) {
  MergeClass result{manifest.spec_id, manifest.content};
  for (int64_t files = manifest.live_files(); files >= kMergeWidth; files /= kMergeWidth) {
    ++result.size;
  }
  return result;
}

}  // namespace

SnapshotBuilder::SnapshotBuilder(Draft& draft, std::string branch, int64_t snapshot_id)
    : draft_(draft),
      table_(draft.table()),
      branch_(std::move(branch)),
      parent_(table_.metadata->HeadOf(branch_)),
      snapshot_{.id = snapshot_id,
                .parent_id = parent_ ? std::optional(parent_->id) : std::nullopt,
                .sequence_number = table_.metadata->last_sequence_number + 1,
                .schema_id = table_.metadata->current_schema_id},
      file_prefix_(RandomUuid()),
      manifests_(*LoadManifestList(table_, parent_)) {
  // One that only tells of an earlier snapshot's removals has served its purpose.
  spent_manifests_ = std::erase_if(manifests_, [](const ManifestFile& manifest) { return manifest.live_files() == 0; });
  if (table_.metadata->has_row_lineage()) {
    snapshot_.first_row_id = table_.metadata->next_row_id;
  }
  // Rows from before an upgrade get their ids now, and so every entry that is copied later has them.
  for (ManifestFile& manifest : manifests_) {
    AssignRowIds(manifest, manifest.added.rows + manifest.existing.rows);
  }
}

void SnapshotBuilder::AssignRowIds(ManifestFile& manifest, int64_t row_count) {
  if (snapshot_.first_row_id && HoldsData(manifest) && !manifest.first_row_id) {
    manifest.first_row_id = *snapshot_.first_row_id + snapshot_.added_rows;
    snapshot_.added_rows += row_count;
  }
}

void SnapshotBuilder::Remove(std::span<const FileRef> files, const iceberg::Predicate& filter) {
  FileIds ids;
  std::set<std::pair<int, ManifestContent>> places;
  for (const FileRef& file : files) {
    ids.insert(file.entry().id());
    places.emplace(file.spec_id(), ContentOf(file.entry().content));
  }
  const TableFilter matching(*table_.metadata, filter);
  std::vector<const ManifestFile*> chosen;
  std::set<const ManifestFile*> holders;
  for (const ManifestFile& manifest : manifests_) {
    if (places.contains({manifest.spec_id, manifest.content}) && matching.MayMatch(manifest)) {
      if (HoldsData(manifest)) {
        chosen.push_back(&manifest);
      } else {
        holders.insert(&manifest);
      }
    }
  }
  std::mutex mutex;
  VisitCandidates(table_, chosen, filter, [&](size_t i, const ManifestPtr& /*manifest*/, auto /*candidates*/) {
    const std::scoped_lock lock(mutex);
    holders.insert(chosen[i]);
  });
  const FileIds found = RemoveFrom([&](const ManifestFile& manifest) { return holders.contains(&manifest); }, ids);
  if (found.size() < ids.size()) {
    FailWithConflict(table_, "removed a file that this one removes");
  }
}

void SnapshotBuilder::RemoveIdleDeletes() {
  const std::vector<FileRef> deletes = LiveFiles(table_, manifests_, HoldsDeletes);
  if (deletes.empty()) {
    return;
  }
  const DeleteIndex index(*table_.metadata, deletes);
  std::vector<bool> applies(deletes.size());
  for (const FileRef& data_file : LiveFiles(table_, manifests_, HoldsData)) {
    for (const uint32_t i : index.For(data_file)) {
      applies[i] = true;
    }
  }
  // A file that is listed twice stays if either entry applies.
  FileIds idle;
  for (const FileRef& file : deletes) {
    idle.insert(file.entry().id());
  }
  for (size_t i = 0; i < deletes.size(); ++i) {
    if (applies[i]) {
      idle.erase(deletes[i].entry().id());
    }
  }
  RemoveFrom(HoldsDeletes, idle);
}

SnapshotBuilder::FileIds SnapshotBuilder::RemoveFrom(const std::function<bool(const ManifestFile&)>& may_hold,
                                                     const FileIds& files) {
  FileIds found;
  if (files.empty()) {
    return found;
  }
  std::vector<ManifestFile> result;
  for (const ManifestFile& file : manifests_) {
    const ManifestPtr manifest = may_hold(file) ? LoadManifest(table_, file) : nullptr;
    const auto entries = manifest ? manifest->entries() : std::span<const iceberg::ManifestEntry>();
    if (std::ranges::none_of(entries,
                             [&](const auto& entry) { return entry.is_live() && files.contains(entry.id()); })) {
      result.push_back(file);
      continue;
    }
    const auto copy_entry = [&](ManifestWriter& writer, size_t i) {
      const auto id = files.find(entries[i].id());
      if (!entries[i].is_live()) {
        if (IsOurs(file)) {
          writer.AddDeleted(*manifest, i);
        }
      } else if (id == files.end()) {
        writer.AddExisting(*manifest, i);
      } else {
        writer.AddDeleted(*manifest, i);
        summary_.Remove({manifest, static_cast<uint32_t>(i)});
        found.insert(*id);
      }
    };
    // Small removals tend to come back to the same place, so each halves what the next has to rewrite.
    const size_t half = entries.size() >= kLeastToHalve && files.size() <= kSmallRemoval ? entries.size() / 2 : 0;
    for (const auto& [first, end] : {std::pair<size_t, size_t>(0, half), {half, entries.size()}}) {
      const auto copy_next = [&](ManifestWriter& writer, size_t i) { copy_entry(writer, first + i); };
      std::ranges::move(WriteManifests(file.spec_id, file.content, end - first, copy_next), std::back_inserter(result));
    }
  }
  manifests_ = std::move(result);
  return found;
}

void SnapshotBuilder::RemoveReplacedDeletes(std::span<const DataFile> added) {
  std::unordered_set<std::string_view> data_files;
  for (const DataFile& file : added) {
    if (file.content_offset) {
      data_files.insert(file.referenced_data_file.value());
    }
  }
  if (data_files.empty()) {
    return;
  }
  const std::vector<FileRef> deletes = LiveFiles(table_, manifests_, HoldsDeletes);
  FileIds replaced;
  for (const FileRef& file : deletes) {
    if (file.entry().content == iceberg::FileContent::kPositionDeletes &&
        data_files.contains(OnlyDataFileOf(file).value_or(""))) {
      replaced.insert(file.entry().id());
    }
  }
  RemoveFrom(HoldsDeletes, replaced);
}

void SnapshotBuilder::Add(std::span<const DataFile> files) {
  RemoveReplacedDeletes(files);
  std::map<std::pair<int, ManifestContent>, std::vector<const DataFile*>> groups;
  for (const DataFile& file : files) {
    groups[{file.spec_id, ContentOf(file.content)}].push_back(&file);
    summary_.Add(file);
    draft_.Refer(file.path);
  }
  for (auto& [place, group] : groups) {
    std::ranges::stable_sort(group, PartitionLess, &DataFile::partition);
    const auto add_entry = [&group](ManifestWriter& writer, size_t i) { writer.Add(*group[i]); };
    std::ranges::move(WriteManifests(place.first, place.second, group.size(), add_entry),
                      std::back_inserter(manifests_));
  }
}

void SnapshotBuilder::MergeSmallManifests() {
  const iceberg::TableMetadata& table = *table_.metadata;
  if (!table.BooleanProperty("commit.manifest-merge.enabled", true)) {
    return;
  }
  const int64_t enough = std::max<int64_t>(table.IntegerProperty("commit.manifest.min-count-to-merge", kMergeWidth), 2);
  const int64_t target_bytes = TargetManifestBytes(table);
  // Our own manifests must keep the entries that tell others what this snapshot did.
  const auto is_small = [&](const ManifestFile& manifest) {
    return !IsOurs(manifest) && manifest.live_files() < kMaxManifestEntries / 2 && manifest.length < target_bytes / 4;
  };
  std::map<MergeClass, int64_t> counts;
  for (const ManifestFile& manifest : manifests_) {
    counts[ClassOf(manifest)] += is_small(manifest) ? 1 : 0;
  }
  for (const auto& [merge_class, count] : counts) {
    if (count >= enough) {
      Merge([&](const ManifestFile& manifest) { return is_small(manifest) && ClassOf(manifest) == merge_class; },
            /*by_partition=*/false);
    }
  }
}

size_t SnapshotBuilder::Regroup(int spec_id, ManifestContent content) {
  return Merge([&](const ManifestFile& manifest) { return manifest.spec_id == spec_id && manifest.content == content; },
               /*by_partition=*/true);
}

size_t SnapshotBuilder::Merge(const std::function<bool(const ManifestFile&)>& chosen, bool by_partition) {
  std::vector<FileRef> files = LiveFiles(table_, manifests_, chosen);
  if (by_partition) {
    std::ranges::stable_sort(files, PartitionLess, &FileRef::partition);
  }
  const auto first = std::ranges::find_if(manifests_, chosen);
  const std::vector<ManifestFile> merged =
      WriteManifests(first->spec_id, first->content, files.size(),
                     [&](ManifestWriter& writer, size_t i) { writer.AddExisting(*files[i].manifest, files[i].index); });
  const auto place = first - manifests_.begin();
  std::erase_if(manifests_, chosen);
  manifests_.insert(manifests_.begin() + place, merged.begin(), merged.end());
  return merged.size();
}

std::vector<ManifestFile> SnapshotBuilder::WriteManifests(int spec_id, ManifestContent content, size_t count,
                                                          const AddEntry& add_entry) {
  const int64_t target_bytes = TargetManifestBytes(*table_.metadata);
  std::vector<ManifestFile> written;
  for (size_t next = 0; next < count;) {
    ManifestWriter writer(*table_.metadata, spec_id, content, snapshot_.id);
    do {
      add_entry(writer, next++);
    } while (next < count && writer.entry_count() < kMaxManifestEntries &&
             std::cmp_less(writer.EstimatedLength(), target_bytes));
    if (writer.entry_count() == 0) {
      continue;
    }
    iceberg::EncodedManifest manifest =
        writer.Finish(draft_.NewMetadataFile(fmt::format("{}-m{}.avro", file_prefix_, manifests_written_.size())));
    manifests_written_.push_back(manifest.file.path);
    manifest.file.AssignSequenceNumber(snapshot_.sequence_number);
    AssignRowIds(manifest.file, manifest.file.added.rows);
    SaveManifest(table_, manifest.file, manifest.bytes);
    written.push_back(std::move(manifest.file));
  }
  return written;
}

iceberg::SnapshotPtr SnapshotBuilder::Finish(std::string operation, iceberg::Properties entries) {
  // A later step may have rewritten what an earlier one wrote.
  for (const std::string& path : manifests_written_) {
    if (!std::ranges::contains(manifests_, path, &ManifestFile::path)) {
      draft_.Discard(path);
    }
  }
  entries.insert(draft_.summary().begin(), draft_.summary().end());
  snapshot_.operation = std::move(operation);
  snapshot_.timestamp_ms = iceberg::NextCommitTime(table_.metadata.get());
  snapshot_.manifest_list = draft_.NewMetadataFile(fmt::format("snap-{}-1-{}.avro", snapshot_.id, file_prefix_));
  SaveManifestList(table_, snapshot_, std::move(manifests_));

  iceberg::SnapshotPtr snapshot = iceberg::MakeSnapshot(snapshot_, summary_.Build(parent_.get(), std::move(entries)));
  draft_.Apply({iceberg::AddSnapshot{snapshot}, MoveBranch(*table_.metadata, branch_, snapshot->id)});
  return snapshot;
}

void AddEmptySnapshot(Draft& draft, std::string_view branch, int64_t snapshot_id) {
  SnapshotBuilder(draft, std::string(branch), snapshot_id).Finish("append");
}

iceberg::SetSnapshotRef MoveBranch(const iceberg::TableMetadata& table, std::string_view branch, int64_t snapshot_id) {
  const iceberg::SnapshotRef* existing = table.FindRef(branch);
  iceberg::SnapshotRef ref = existing != nullptr ? *existing : iceberg::SnapshotRef();
  ref.snapshot_id = snapshot_id;
  return {std::string(branch), ref};
}

}  // namespace varve::table
