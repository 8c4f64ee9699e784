#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "iceberg/shared_list.h"

namespace varve::iceberg {

using Properties = std::map<std::string, std::string, std::less<>>;

inline constexpr std::string_view kMainBranch = "main";

struct Snapshot {
  int64_t id = 0;
  std::optional<int64_t> parent_id;
  int64_t sequence_number = 0;
  int64_t timestamp_ms = 0;
  std::string manifest_list;
  /// What a version 1 snapshot may have in place of a manifest list.
  std::vector<std::string> manifests;
  std::optional<int> schema_id;
  /// `append`, `replace`, `overwrite` or `delete`; empty if a version 1 snapshot has no summary.
  std::string operation;
  /// The whole snapshot as metadata files spell it, so that commits need only copy it. MakeSnapshot sets it.
  std::string json;
  /// From format version 3: the snapshot gave out `added_rows` row ids, starting with this one.
  std::optional<int64_t> first_row_id;
  int64_t added_rows = 0;

  /// Parses the summary, less `operation`, out of `json`. Each call does so afresh.
  Properties Summary() const;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

/// Finishes a new snapshot, whose members but `json` are set.
SnapshotPtr MakeSnapshot(Snapshot snapshot, const Properties& summary);

/// A table's snapshots in the order that they were added, indexed by id. Copies share the snapshots.
class SnapshotList {
 public:
  SnapshotList() = default;

  /// Fails with kIcebergInvalidMetadata if an id repeats, as Add does.
  explicit SnapshotList(std::vector<SnapshotPtr> snapshots);

  void Add(SnapshotPtr snapshot);

  /// Null if there is none.
  SnapshotPtr Find(int64_t id) const;
  std::optional<size_t> IndexOf(int64_t id) const;

  auto begin() const { return snapshots_.begin(); }
  auto end() const { return snapshots_.end(); }
  size_t size() const { return snapshots_.size(); }
  bool empty() const { return snapshots_.empty(); }
  const SnapshotPtr& operator[](size_t index) const { return snapshots_[index]; }

  /// Writes the JSON of each, with commas between.
  void Spell(const TextSink& write) const;

 private:
  struct Place {
    int64_t id;
    size_t index;
  };

  SharedList<SnapshotPtr> snapshots_;
  /// Both are sorted by id. The few that were added last are kept apart, so that copies can share the others.
  std::shared_ptr<const std::vector<Place>> settled_ = std::make_shared<const std::vector<Place>>();
  std::vector<Place> recent_;
};

enum class RefKind : uint8_t { kBranch, kTag };

struct SnapshotRef {
  int64_t snapshot_id = 0;
  RefKind kind = RefKind::kBranch;
  /// These two are for branches only.
  std::optional<int> min_snapshots_to_keep;
  std::optional<int64_t> max_snapshot_age_ms;
  std::optional<int64_t> max_ref_age_ms;
  /// JSON members that we keep but do not use, each with a leading comma.
  std::string other_json;

  bool operator==(const SnapshotRef&) const = default;
};

}  // namespace varve::iceberg
