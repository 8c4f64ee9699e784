#include "table/invariants.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/error.h"
#include "base/numbers.h"
#include "iceberg/values.h"

namespace varve::table {
namespace {

using iceberg::ManifestContent;
using iceberg::ManifestFile;
using iceberg::TableMetadata;

/// The file that is blamed for what does not hold.
struct Suspect {
  template <typename... Args>
  void Require(bool holds, fmt::format_string<const Args&...> flaw, const Args&... arguments) const {
    if (!holds) {
      Fail(ErrorKind::kIcebergInvalidMetadata, "The {} {} is inconsistent: {}", kind, location,
           fmt::format(flaw, arguments...));
    }
  }

  std::string_view kind;
  std::string_view location;
};

bool Covers(const iceberg::PartitionSummary& summary, const iceberg::Type& type, const Value& value) {
  if (value.is_null()) {
    return summary.contains_null;
  }
  if (iceberg::IsNan(value)) {
    return summary.contains_nan.value_or(true);
  }
  // Writers disagree on the order of UUIDs, and of the two zeros.
  if (type.id == iceberg::TypeId::kUuid || (type.is_floating() && value.floating() == 0)) {
    return true;
  }
  const auto is_beyond = [&](const std::optional<std::string>& bytes, std::strong_ordering side) {
    const Value bound = bytes ? iceberg::FromBytes(type, *bytes) : Value();
    return !bound.is_null() && !iceberg::IsNan(bound) && iceberg::CompareValues(value, bound) == side;
  };
  return !is_beyond(summary.lower_bound, std::strong_ordering::less) &&
         !is_beyond(summary.upper_bound, std::strong_ordering::greater);
}

}  // namespace

void CheckHistory(const TableMetadata& table) {
  const Suspect file{"metadata file", table.metadata_location};
  for (const iceberg::SnapshotPtr& snapshot : table.snapshots) {
    const iceberg::SnapshotPtr parent = snapshot->parent_id ? table.snapshots.Find(*snapshot->parent_id) : nullptr;
    // In format version 1, all sequence numbers are zero.
    file.Require(!parent || parent->sequence_number < std::max<int64_t>(snapshot->sequence_number, 1),
                 "snapshot {} has no greater sequence number than its parent", snapshot->id);
    file.Require(
        !snapshot->schema_id || std::ranges::contains(table.schemas, *snapshot->schema_id, &iceberg::Schema::id),
        "the schema of snapshot {} is missing", snapshot->id);
  }
  const iceberg::SnapshotPtr head = table.current_snapshot();
  file.Require(!head || table.snapshot_log.empty() || table.snapshot_log.back().snapshot_id == head->id,
               "its snapshot log does not end with the current snapshot");
}

void CheckManifestList(const TableMetadata& table, const iceberg::Snapshot& snapshot,
                       std::span<const ManifestFile> manifests) {
  const Suspect list = snapshot.manifest_list.empty() ? Suspect{"metadata file", table.metadata_location}
                                                      : Suspect{"manifest list", snapshot.manifest_list};
  std::unordered_set<std::string_view> paths;
  Int128 data_files = 0;
  Int128 delete_files = 0;
  Int128 records = 0;
  for (const ManifestFile& file : manifests) {
    list.Require(paths.insert(file.path).second, "it lists {} twice", file.path);
    list.Require(
        std::ranges::contains(table.specs, file.spec_id, &iceberg::PartitionSpec::id) || file.live_files() == 0,
        "the table lacks the partition spec of {}", file.path);
    list.Require(file.sequence_number <= snapshot.sequence_number, "{} is newer than snapshot {}", file.path,
                 snapshot.id);
    const bool is_data = file.content == ManifestContent::kData;
    (is_data ? data_files : delete_files) += file.live_files();
    records += is_data ? Int128{file.added.rows} + file.existing.rows : 0;
  }
  const iceberg::Properties summary = snapshot.Summary();
  for (const auto& [key, total] :
       {std::pair("total-data-files", data_files), {"total-delete-files", delete_files}, {"total-records", records}}) {
    if (const auto stated = summary.find(key); stated != summary.end()) {
      list.Require(stated->second == fmt::to_string(total), "its {} is {}, but the summary of snapshot {} says {}", key,
                   total, snapshot.id, stated->second);
    }
  }
}

void CheckManifest(const TableMetadata& table, const ManifestFile& file, const iceberg::Manifest& manifest) {
  const Suspect suspect{"manifest", file.path};
  // By EntryStatus.
  std::array<std::pair<int64_t, Int128>, 3> found{};
  const std::vector<iceberg::Field> fields = table.PartitionFields(table.SpecById(file.spec_id));
  for (const iceberg::ManifestEntry& entry : manifest.entries()) {
    auto& [files, rows] = found[std::to_underlying(entry.status)];
    ++files;
    rows += entry.record_count;
    if (!entry.is_live()) {
      continue;
    }
    suspect.Require((entry.content == iceberg::FileContent::kData) == (file.content == ManifestContent::kData),
                    "its list takes it for one of other files than {}", entry.path);
    suspect.Require(entry.sequence_number >= file.min_sequence_number && entry.sequence_number <= file.sequence_number,
                    "the sequence number of {} is {}, but its list allows only {} to {}", entry.path,
                    entry.sequence_number, file.min_sequence_number, file.sequence_number);
    suspect.Require(entry.first_row_id < 0 || entry.record_count <= table.next_row_id - entry.first_row_id,
                    "{} has row ids that the table has not given out", entry.path);
    const iceberg::Partition& partition = manifest.partitions()[entry.partition];
    for (size_t i = 0; i < std::min({fields.size(), file.partitions.size(), partition.size()}); ++i) {
      suspect.Require(Covers(file.partitions[i], fields[i].type, partition[i]),
                      "the partition of {} is outside the bounds that its list gives for '{}'", entry.path,
                      fields[i].name);
    }
  }
  const std::array<std::pair<std::string_view, iceberg::EntryCounts>, 3> listed{
      {{"existing", file.existing}, {"added", file.added}, {"deleted", file.deleted}}};
  for (size_t i = 0; i < listed.size(); ++i) {
    const auto& [status, counts] = listed[i];
    suspect.Require(found[i].first == counts.files && found[i].second == counts.rows,
                    "it has {} {} files with {} rows, but its list says {} with {}", found[i].first, status,
                    found[i].second, counts.files, counts.rows);
  }
}

}  // namespace varve::table
