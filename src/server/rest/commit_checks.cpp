#include "server/rest/commit_checks.h"

#include <array>
#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "base/overloaded.h"
#include "iceberg/manifest.h"
#include "iceberg/provenance.h"

namespace varve::server::rest {
namespace {

using iceberg::TableMetadata;

/// A table's times and sequence numbers never go back, so one commit must not use them up for all branches.
constexpr int64_t kMaxClockLeadMs = 60'000;
constexpr int64_t kMaxSequenceGap = 1'000'000;
constexpr std::array<std::string_view, 4> kOperations = {"append", "replace", "overwrite", "delete"};

/// Some clients leave a ref's retention out when they write to it.
bool SetsRetention(const iceberg::SnapshotRef& old, iceberg::SnapshotRef ref) {
  ref.snapshot_id = old.snapshot_id;
  return ref != old && ref != iceberg::SnapshotRef{old.snapshot_id};
}

/// Whether the table has this snapshot by the time that the change comes to `update`.
bool IsEarlier(int64_t id, const TableMetadata* before, const iceberg::TableChange& change,
               const iceberg::TableUpdate& update) {
  return (before != nullptr && before->snapshots.Find(id)) ||
         std::any_of(change.updates.data(), &update, [id](const iceberg::TableUpdate& earlier) {
           const auto* add = std::get_if<iceberg::AddSnapshot>(&earlier);
           return add != nullptr && add->snapshot->id == id;
         });
}

class FileCollector {
 public:
  FileCollector(storage::FileSystem& files, const TableMetadata& table, bool admits_outsiders)
      : files_(files), table_(table), admits_outsiders_(admits_outsiders) {}

  void Add(std::string_view path) {
    if (!IsInside(path)) {
      Fail(ErrorKind::kPermissionDenied, "Access Denied: '{}' lies outside the table's location, {}", path,
           table_.location);
    }
    found.emplace_back(path);
  }

  void AddSnapshot(const iceberg::Snapshot& snapshot) {
    Add(snapshot.manifest_list);
    const iceberg::SnapshotPtr parent = snapshot.parent_id ? table_.snapshots.Find(*snapshot.parent_id) : nullptr;
    // A parent that is no older has taken the id of one that the change removed, and is yet to be checked.
    const bool inherits = parent && parent->sequence_number < snapshot.sequence_number;
    const auto inherited = inherits ? ReadManifestList(files_, *parent) : std::vector<iceberg::ManifestFile>();
    std::set<std::string_view> known;
    for (const iceberg::ManifestFile& manifest : inherited) {
      known.insert(manifest.path);
    }
    // An admin may have brought in files from elsewhere, and a rewritten manifest keeps them.
    std::optional<std::set<std::string, std::less<>>> outsiders;
    for (const iceberg::ManifestFile& file : ReadManifestList(files_, snapshot)) {
      if (known.contains(file.path)) {
        continue;
      }
      Add(file.path);
      for (const auto manifest = Read(file); const iceberg::ManifestEntry& entry : manifest->entries()) {
        if (!IsInside(entry.path) && !outsiders) {
          outsiders = Outsiders(inherited);
        }
        const bool is_new =
            IsInside(entry.path) ? entry.status == iceberg::EntryStatus::kAdded : !outsiders->contains(entry.path);
        if (is_new && admits_outsiders_ && entry.content == iceberg::FileContent::kData) {
          found.emplace_back(entry.path);
        } else if (is_new) {
          Add(entry.path);
        }
      }
    }
  }

  std::vector<std::string> found;

 private:
  bool IsInside(std::string_view path) const {
    if (path.contains("/../") || path.ends_with("/..") || path.contains('\0')) {
      return false;
    }
    try {
      const std::string location = files_.Normalize(path);
      return std::ranges::any_of(folders_, [&](const std::string& folder) { return location.starts_with(folder); });
    } catch (const Error&) {
      return false;  // It is relative, or in another kind of storage.
    }
  }

  std::shared_ptr<const iceberg::Manifest> Read(const iceberg::ManifestFile& file) const {
    return iceberg::Manifest::Read(files_, file, table_.SpecById(file.spec_id));
  }

  std::set<std::string, std::less<>> Outsiders(const std::vector<iceberg::ManifestFile>& manifests) const {
    std::set<std::string, std::less<>> paths;
    for (const iceberg::ManifestFile& file : manifests) {
      for (const auto manifest = Read(file); const iceberg::ManifestEntry& entry : manifest->entries()) {
        if (!IsInside(entry.path)) {
          paths.emplace(entry.path);
        }
      }
    }
    return paths;
  }

  storage::FileSystem& files_;
  const TableMetadata& table_;
  /// Whether data files may lie anywhere.
  const bool admits_outsiders_;
  const std::vector<std::string> folders_ = {files_.Normalize(table_.location) + "/",
                                             files_.Normalize(table_.DataFolder()) + "/",
                                             files_.Normalize(table_.MetadataFolder()) + "/"};
};

}  // namespace

void AuthorizeChange(const access::Guard& guard, const access::Object& table, const iceberg::TableChange& change,
                     const TableMetadata& before, const TableMetadata& after) {
  std::set<int64_t> on_no_ref;
  for (const iceberg::TableUpdate& update : change.updates) {
    std::visit(Overloaded{
                   [&](const iceberg::AddSnapshot& add) { on_no_ref.insert(add.snapshot->id); },
                   [&](const iceberg::SetSnapshotRef& set) {
                     // It is a write if new snapshots, and only those, lead on from the ref's head.
                     std::optional<int64_t> id = set.ref.snapshot_id;
                     while (id && on_no_ref.erase(*id) > 0 && after.snapshots.Find(*id)) {
                       id = after.snapshots.Find(*id)->parent_id;
                     }
                     const iceberg::SnapshotRef* old = before.FindRef(set.name);
                     if (old == nullptr ? !id : id == old->snapshot_id && !SetsRetention(*old, set.ref)) {
                       guard.RequireWrite(table, set.name);
                     } else {
                       guard.RequireMove(table, set.name);
                     }
                   },
                   [&](const iceberg::SetStatistics& set) {
                     // Those of a new snapshot are part of the write.
                     if (before.snapshots.Find(set.file.snapshot_id) || !after.snapshots.Find(set.file.snapshot_id)) {
                       guard.RequireControl(table);
                     }
                   },
                   [&](const iceberg::SetProperties& set) {
                     guard.RequireControl(table);
                     guard.RequireProperties(set.updates);
                   },
                   [&](const iceberg::RemoveProperties& remove) {
                     guard.RequireControl(table);
                     guard.RequireRemovals(remove.keys);
                   },
                   [&](const auto& /*other*/) { guard.RequireControl(table); },
               },
               update);
  }
  if (!on_no_ref.empty()) {
    guard.RequireWrite(table, "");
  }
  if (after.location != before.location) {
    guard.RequireAdmin("choose a location");
  }
}

void CheckSnapshots(const TableMetadata* before, const iceberg::TableChange& change) {
  const int64_t latest_time = std::max(NowMillis() + kMaxClockLeadMs, iceberg::NextCommitTime(before));
  const int64_t last_sequence_number = before == nullptr ? 0 : before->last_sequence_number;
  for (const iceberg::TableUpdate& update : change.updates) {
    const auto* add = std::get_if<iceberg::AddSnapshot>(&update);
    if (add == nullptr) {
      continue;
    }
    const iceberg::Snapshot& snapshot = *add->snapshot;
    const auto refuse = [&snapshot](std::string_view reason) {
      Fail(ErrorKind::kInvalidArguments, "Cannot add snapshot {}: {}", snapshot.id, reason);
    };
    if (snapshot.id == -1 || snapshot.manifest_list.empty() ||
        !std::ranges::contains(kOperations, snapshot.operation)) {
      refuse("it needs an id, a manifest list and one of the specification's operations");
    }
    if (snapshot.timestamp_ms < 0 || snapshot.timestamp_ms > latest_time) {
      refuse("its time is before 1970, or more than a minute ahead of the server's clock");
    }
    if (snapshot.sequence_number - last_sequence_number > kMaxSequenceGap) {
      refuse("its sequence number is far beyond the table's");
    }
    if (snapshot.parent_id && !IsEarlier(*snapshot.parent_id, before, change, update)) {
      refuse("the table does not have its parent");
    }
    // An expired snapshot's id would make the new one an ancestor of its own ancestors.
    const auto is_child = [&snapshot](const iceberg::SnapshotPtr& other) { return other->parent_id == snapshot.id; };
    if (before != nullptr && std::ranges::any_of(before->snapshots, is_child)) {
      refuse("an older snapshot had its id");
    }
  }
}

std::vector<std::string> NewFiles(storage::FileSystem& files, const access::Guard& guard,
                                  const iceberg::TableChange& change, const TableMetadata& after) {
  FileCollector collector(files, after, guard.is_admin() && iceberg::HasAddedFiles(after));
  for (const iceberg::TableUpdate& update : change.updates) {
    std::visit(Overloaded{
                   [&](const iceberg::AddSnapshot& add) { collector.AddSnapshot(*add.snapshot); },
                   [&](const iceberg::SetStatistics& set) { collector.Add(set.file.path); },
                   [&](const iceberg::SetPartitionStatistics& set) { collector.Add(set.file.path); },
                   [](const auto& /*other*/) {},
               },
               update);
  }
  return std::move(collector.found);
}

}  // namespace varve::server::rest
