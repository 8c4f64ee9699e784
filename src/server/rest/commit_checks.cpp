#include "server/rest/commit_checks.h"

#include <set>

#include "base/error.h"
#include "base/overloaded.h"
#include "iceberg/manifest.h"

namespace varve::server::rest {
namespace {

using iceberg::TableMetadata;

class FileCollector {
 public:
  FileCollector(storage::FileSystem& files, const TableMetadata& table) : files_(files), table_(table) {}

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
    // A parent that is no older is yet to be checked, or is the snapshot itself.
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
        if (is_new) {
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
    const std::string location = files_.Normalize(path);
    return std::ranges::any_of(folders_, [&](const std::string& folder) { return location.starts_with(folder); });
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
                     if (id == (old == nullptr ? std::nullopt : std::optional(old->snapshot_id))) {
                       guard.RequireWrite(table, set.name);
                     } else {
                       guard.RequireMove(table, set.name);
                     }
                   },
                   [&](const iceberg::SetProperties& set) {
                     guard.RequireControl(table);
                     guard.RequireProperties(set.updates);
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
  if (!before.uuid.empty() && after.uuid != before.uuid) {
    Fail(ErrorKind::kInvalidArguments, "A table's UUID cannot change");
  }
}

std::vector<std::string> NewFiles(storage::FileSystem& files, const iceberg::TableChange& change,
                                  const TableMetadata& after) {
  FileCollector collector(files, after);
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
