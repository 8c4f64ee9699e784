#include "table/statistics.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "base/ids.h"
#include "base/number_text.h"
#include "iceberg/statistics.h"
#include "table/file_cache.h"
#include "table/remote_file.h"
#include "table/transaction.h"

namespace varve::table {
namespace {

using iceberg::PuffinBlob;
using iceberg::SnapshotPtr;
using iceberg::StatisticsFile;
using iceberg::TableMetadata;

/// A write gets statistics if it adds many rows, or else a fair number that is also a fair share of the table.
constexpr int64_t kManyRows = 100'000;
constexpr int64_t kFairRows = 1'000;
constexpr int64_t kFairShare = 10;

constexpr size_t kBytesPerCount = 48;

SnapshotPtr ParentOf(const TableMetadata& table, const SnapshotPtr& snapshot) {
  return snapshot->parent_id ? table.snapshots.Find(*snapshot->parent_id) : nullptr;
}

/// Deleted rows too. Negative if the snapshot does not say.
int64_t RecordsOf(const iceberg::Snapshot& snapshot) {
  return ParseInteger(snapshot.Summary()["total-records"]).value_or(-1);
}

/// Finds the statistics that snapshots use.
class StatisticsIndex {
 public:
  explicit StatisticsIndex(const TableMetadata& table) : table_(table) {
    for (const StatisticsFile& file : table.statistics) {
      files_[file.snapshot_id] = &file;
    }
  }

  /// Null if there are none.
  const StatisticsFile* For(SnapshotPtr snapshot) const {
    // A corrupt history may go round in a circle.
    for (size_t left = files_.empty() ? 0 : table_.snapshots.size(); snapshot && left > 0; --left) {
      if (const auto found = files_.find(snapshot->id); found != files_.end()) {
        return found->second;
      }
      snapshot = ParentOf(table_, snapshot);
    }
    return nullptr;
  }

 private:
  const TableMetadata& table_;
  std::unordered_map<int64_t, const StatisticsFile*> files_;
};

DistinctCounts EstimateCounts(const TableMetadata& table, const SnapshotPtr& snapshot) {
  const StatisticsFile* file = StatisticsIndex(table).For(snapshot);
  if (file == nullptr) {
    return {};
  }
  DistinctCounts counts = iceberg::DistinctCountsOf(*file);
  const int64_t records_then = RecordsOf(*table.snapshots.Find(file->snapshot_id));
  const int64_t records = RecordsOf(*snapshot);
  if (records_then < 0 || records < 0) {
    return counts;
  }
  for (auto& [field_id, count] : counts) {
    // A column whose values hardly repeated has likely gained one with each row since.
    const bool is_key = count >= records_then - (records_then / 10);
    count = std::min(count, records);
    count += is_key ? std::clamp<int64_t>(records - records_then, 0, records - count) : 0;
  }
  return counts;
}

std::vector<PuffinBlob> ReadBlobs(const Table& table, const SnapshotPtr& snapshot) {
  const StatisticsFile* file = StatisticsIndex(*table.metadata).For(snapshot);
  if (file == nullptr) {
    return {};
  }
  try {
    return iceberg::ReadPuffin(*OpenFile(table, file->path, iceberg::SizeOf(*file)), file->path);
  } catch (const Error&) {
    return {};
  }
}

/// Stores the sketches, and those of the `earlier` blobs that they do not replace and whose fields the table still has.
void Store(Draft& draft, const iceberg::Snapshot& snapshot, const iceberg::ThetaSketches& sketches,
           std::vector<PuffinBlob> earlier) {
  std::vector<PuffinBlob> blobs = std::move(earlier);
  std::erase_if(blobs, [&](const PuffinBlob& blob) {
    const std::optional<int> id = iceberg::SketchedField(blob);
    return id && (sketches.contains(*id) || draft.metadata().schema().FindField(*id) == nullptr);
  });
  for (const auto& [field_id, sketch] : sketches) {
    blobs.push_back(iceberg::SketchBlob(field_id, *sketch, snapshot));
  }
  const iceberg::PuffinFile file = iceberg::EncodePuffin(blobs);
  std::string path = draft.NewMetadataFile(fmt::format("{}-{}.stats", snapshot.id, RandomUuid()));
  draft.table().files->Write(path, file.bytes);
  draft.Apply({iceberg::SetStatistics{iceberg::DescribeStatistics(snapshot.id, std::move(path), file, blobs)}});
}

}  // namespace

std::shared_ptr<const DistinctCounts> LoadDistinctCounts(const TableVersion& version) {
  const TableMetadata& table = *version.metadata;
  if (!version.snapshot || table.statistics.empty()) {
    return std::make_shared<const DistinctCounts>();
  }
  // Statistics that are added or replaced come last.
  const std::string key = fmt::format("{} {}", table.statistics.back().path, version.snapshot->id);
  return version.cache->Get<DistinctCounts>(key, [&] {
    auto counts = std::make_shared<DistinctCounts>();
    try {
      *counts = EstimateCounts(table, version.snapshot);
    } catch (const Error&) {
      counts->clear();
    }
    return Weighed<DistinctCounts>{counts, counts->size() * kBytesPerCount};
  });
}

void ReplaceStatistics(Draft& draft, const SnapshotPtr& snapshot, const iceberg::ThetaSketches& sketches) {
  Store(draft, *snapshot, sketches, ReadBlobs(draft.table(), snapshot));
}

void ExtendStatistics(Draft& draft, const SnapshotPtr& snapshot, const iceberg::ThetaSketches& sketches,
                      int64_t added_rows) {
  if (added_rows < kFairRows || sketches.empty()) {
    return;
  }
  const int64_t records = RecordsOf(*snapshot);
  if (records < 0 || added_rows < std::min(kManyRows, records / kFairShare)) {
    return;
  }
  std::vector<PuffinBlob> earlier;
  if (records > added_rows) {
    earlier = ReadBlobs(draft.table(), snapshot);
  }
  iceberg::ThetaSketches merged;
  for (const auto& [field_id, added] : sketches) {
    auto sketch = std::make_shared<iceberg::ThetaSketch>();
    const auto blob = std::ranges::find(earlier, field_id, iceberg::SketchedField);
    if (blob != earlier.end() && sketch->Merge(blob->bytes) && sketch->Merge(added->ToCompact())) {
      merged.emplace(field_id, std::move(sketch));
    } else if (added_rows >= records - added_rows) {
      merged.emplace(field_id, added);  // Most of a column can speak for all of it.
    }
  }
  if (!merged.empty()) {
    Store(draft, *snapshot, merged, std::move(earlier));
  }
}

void PassOnStatistics(Draft& draft, std::span<const int64_t> expiring) {
  const iceberg::TableMetadataPtr table = draft.table().metadata;
  const std::unordered_set<int64_t> gone(expiring.begin(), expiring.end());
  const StatisticsIndex index(*table);
  std::vector<iceberg::TableUpdate> updates;
  for (const SnapshotPtr& snapshot : table->snapshots) {
    if (gone.contains(snapshot->id) || !snapshot->parent_id || !gone.contains(*snapshot->parent_id)) {
      continue;
    }
    if (const StatisticsFile* file = index.For(snapshot); file != nullptr && file->snapshot_id != snapshot->id) {
      updates.emplace_back(iceberg::SetStatistics{iceberg::MoveStatistics(*file, snapshot->id)});
    }
  }
  if (!updates.empty()) {
    draft.Apply(std::move(updates));
  }
}

}  // namespace varve::table
