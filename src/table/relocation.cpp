#include "table/relocation.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "catalog/metadata_files.h"
#include "iceberg/path_rewriting.h"
#include "iceberg/provenance.h"
#include "storage/local_file_system.h"
#include "storage/relocation.h"
#include "table/reachable_files.h"

namespace varve::table {
namespace {

using iceberg::ManifestEntry;
using iceberg::ManifestFile;

/// Where, within the warehouse, the new forms of files that lie outside it go.
constexpr std::string_view kOutsideFolder = ".outside";

/// Where the last twelve digits of the first UUID in a name start.
std::optional<size_t> FindUuidEnding(std::string_view name) {
  constexpr std::string_view kShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  const auto found = std::ranges::search(
      name, kShape, [](unsigned char c, char shape) { return shape == 'x' ? std::isxdigit(c) != 0 : c == '-'; });
  return found.empty() ? std::nullopt : std::optional(found.begin() - name.begin() + kShape.rfind('-') + 1);
}

/// A name of the same shape, since other engines take the names of metadata files apart.
std::string Renamed(std::string name, size_t hash) {
  const std::string digits = fmt::format("{:012x}", hash & 0xFFFF'FFFF'FFFF);
  if (const std::optional<size_t> ending = FindUuidEnding(name)) {
    return name.replace(*ending, digits.size(), digits);
  }
  return name.insert(std::min(name.find('.'), name.size()), "-00000000-0000-0000-0000-" + digits);
}

/// `00012-...` becomes `00013-...`, so that it stays plain which metadata file in a folder is the newest.
std::string WithNextVersion(std::string_view name) {
  uint32_t version = 0;
  const auto [end, error] = std::from_chars(name.begin(), name.end(), version);
  const std::string_view rest(end, name.end());
  return error == std::errc() && rest.starts_with('-') ? fmt::format("{:05}{}", uint64_t{version} + 1, rest)
                                                       : std::string(name);
}

class Relocator {
 public:
  Relocator(std::string metadata_location, std::shared_ptr<storage::FileSystem> files,
            const RelocationSettings& settings)
      : head_(std::move(metadata_location)),
        settings_(settings),
        table_{.files = std::move(files), .cache = settings.cache},
        paths_{[this](std::string_view path) { return PathOf(path); },
               [this](std::string_view path) { return FindRewritten(path); }} {}
  Relocator(const Relocator&) = delete;
  Relocator& operator=(const Relocator&) = delete;
  ~Relocator() { catalog::RemoveIfPossible(*disk_, unfinished_); }

  Relocated Run(catalog::EntryKind kind) {
    std::string bytes = table_.files->Read(head_);
    Relocated result{.metadata_location = head_};
    if (kind == catalog::EntryKind::kTable) {
      table_.metadata = std::make_shared<const iceberg::TableMetadata>(iceberg::ParseTableMetadata(bytes, head_));
      RewriteHistory();
      result.is_shared = settings_.is_copy && reaches_outside_ && iceberg::OwnsFiles(*table_.metadata);
    }
    std::optional<std::string> rewritten = iceberg::RewriteMetadata(bytes, head_, paths_, growth_);
    if (result.is_shared) {
      rewritten = iceberg::WithTableProperty(rewritten.value_or(bytes), head_, iceberg::kOwnsFilesProperty, "false");
    }
    Save(head_, rewritten);
    disk_->MakeDurable(unfinished_);
    unfinished_.clear();
    result.metadata_location = PathOf(head_);
    if (!table_.metadata || (iceberg::OwnsFiles(*table_.metadata) && AllowsGarbageCollection(table_))) {
      result.superseded = std::move(superseded_);
    }
    return result;
  }

 private:
  const iceberg::DataFile* FindRewritten(std::string_view path) const {
    const auto found = rewritten_.find(path);
    return found == rewritten_.end() ? nullptr : &found->second;
  }

  std::string PathOf(std::string_view path) const {
    if (const iceberg::DataFile* file = FindRewritten(path)) {
      return file->path;
    }
    // The manifests of a registered copy go by the place that it was copied from, wherever that was.
    const std::optional<std::string> origin = table_.metadata ? iceberg::CopiedFrom(*table_.metadata) : std::nullopt;
    return origin && storage::PathUnder(*origin, path) && !storage::PathUnder(table_.metadata->location, path)
               ? std::string(path)
               : settings_.move.Apply(path);
  }

  /// Whether this folder, by an old location or a new one, belongs to the warehouse alone.
  bool IsInside(std::string_view folder) {
    const auto [entry, is_new] = inside_.try_emplace(std::string(folder));
    if (is_new) {
      entry->second = settings_.move.Holds(settings_.move.Apply(folder));
    }
    return entry->second;
  }

  /// Chooses where the new form of a file goes, and clears the place.
  std::string Prepare(std::string_view path) {
    const std::string now = settings_.move.Apply(path);
    const bool is_inside = IsInside(FolderOf(path));
    const std::string folder =
        is_inside ? std::string(FolderOf(now)) : fmt::format("file://{}/{}", settings_.move.root, kOutsideFolder);
    const std::string name = path == head_ ? WithNextVersion(NameOf(path)) : std::string(NameOf(path));
    const size_t hash = std::hash<std::string>()(head_ + std::string(path));
    disk_->Remove(std::span(&unfinished_.emplace_back(folder + "/" + Renamed(name, hash)), 1));
    if (is_inside) {
      superseded_.push_back(now);
    }
    return unfinished_.back();
  }

  void Save(std::string_view path, const std::optional<std::string>& bytes) {
    if (bytes) {
      const std::string location = Prepare(path);
      disk_->Write(location, *bytes);
      rewritten_.emplace(path, iceberg::DataFile{.path = location, .file_size = std::ssize(*bytes)});
    }
  }

  /// Runs a step that reads the file, and tells whether it could. One that is given up gets a name that nothing has,
  /// lest it be put back one day and lead into the original.
  bool Attempt(std::string_view path, bool may_skip, const std::function<void()>& step) {
    settings_.check_canceled();
    if (broken_.contains(path)) {
      return false;
    }
    try {
      step();
      return true;
    } catch (const Error& error) {
      constexpr std::array kBroken{ErrorKind::kFileNotFound, ErrorKind::kIcebergInvalidMetadata,
                                   ErrorKind::kIcebergBadData};
      if (!may_skip || !std::ranges::contains(kBroken, error.kind())) {
        throw;
      }
    }
    broken_.emplace(path);
    if (const std::string now = settings_.move.Apply(path); now != path) {
      rewritten_.emplace(path, iceberg::DataFile{.path = now + ".lost"});
    }
    return false;
  }

  bool Attempt(std::string_view path, const std::function<void()>& step) {
    return Attempt(path, settings_.skips_broken, step);
  }

  /// Each kind of file comes after those that it names.
  void RewriteHistory() {
    const iceberg::TableMetadata& metadata = *table_.metadata;
    const std::array folders = {metadata.location, metadata.DataFolder(), metadata.MetadataFolder()};
    reaches_outside_ = !std::ranges::all_of(folders, [this](const std::string& folder) { return IsInside(folder); });
    const bool is_all_remote =
        !iceberg::HasAddedFiles(metadata) &&
        std::ranges::all_of(folders, [this](const std::string& folder) { return table_.files->IsRemote(folder); });
    if (is_all_remote || iceberg::CopiedFrom(metadata)) {
      return;
    }
    for (const iceberg::SnapshotPtr& snapshot : metadata.snapshots) {
      Attempt(snapshot->manifest_list, [&] {
        for (const ManifestListPtr list = LoadManifestList(table_, snapshot); const ManifestFile& file : *list) {
          manifests_.try_emplace(file.path, file);
        }
      });
    }
    for (const auto& [path, file] : manifests_) {
      Attempt(path, [&] { RewriteDeleteFiles(LoadManifest(table_, file)); });
    }
    for (const auto& [path, file] : manifests_) {
      Attempt(path, [&] { RewriteManifest(file); });
    }
    for (const iceberg::SnapshotPtr& snapshot : metadata.snapshots) {
      Attempt(snapshot->manifest_list, [&] { RewriteManifestList(snapshot); });
    }
    for (const iceberg::MetadataLogEntry& entry : metadata.metadata_log) {
      // Writers delete these as they please. One that lies outside is another catalog's account of the table.
      if (const std::string& path = entry.location; IsInside(FolderOf(path)) && FindRewritten(path) == nullptr) {
        Attempt(path, true,
                [&] { Save(path, iceberg::RewriteMetadata(table_.files->Read(path), path, paths_, growth_)); });
      }
    }
  }

  void RewriteDeleteFiles(const ManifestPtr& manifest) {
    for (uint32_t i = 0; i < manifest->entries().size(); ++i) {
      const ManifestEntry& entry = manifest->entries()[i];
      if (!entry.is_live()) {
        continue;
      }
      // Files that were added from outside are never deleted anyway.
      reaches_outside_ |= !iceberg::HasAddedFiles(*table_.metadata) && !IsInside(FolderOf(entry.path));
      if (entry.content != iceberg::FileContent::kPositionDeletes || !delete_files_.emplace(entry.path).second) {
        continue;
      }
      Attempt(entry.path, [&] {
        if (entry.is_deletion_vector()) {
          Save(entry.path, iceberg::RewritePuffin(table_.files->Read(entry.path), entry.path, paths_));
        } else {
          RewritePositions({manifest, i});
        }
      });
    }
  }

  void RewritePositions(const FileRef& file) {
    PositionLists rows;
    bool has_changed = false;
    for (const auto& [path, positions] : settings_.positions.read(table_, file)) {
      const std::string now = PathOf(path);
      has_changed |= now != path;
      std::vector<int64_t>& list = rows[now];
      list.insert(list.end(), positions.begin(), positions.end());
      std::ranges::sort(list);
    }
    if (has_changed) {
      rewritten_.emplace(file.entry().path, settings_.positions.write(*disk_, Prepare(file.entry().path), rows));
    }
  }

  void RewriteManifest(const ManifestFile& file) {
    Save(file.path, iceberg::RewriteManifest(table_.files->Read(file.path), file.path, paths_));
    if (file.content != iceberg::ManifestContent::kDeletes) {
      return;
    }
    iceberg::SizeGrowth& growth = manifest_growth_[file.path];
    for (const ManifestPtr manifest = LoadManifest(table_, file); const ManifestEntry& entry : manifest->entries()) {
      // A summary counts a vector's own bytes, which stay the same.
      const iceberg::DataFile* rewritten = entry.is_deletion_vector() ? nullptr : FindRewritten(entry.path);
      const int64_t bytes = rewritten == nullptr ? 0 : rewritten->file_size - entry.file_size;
      (entry.is_live() ? growth.total : growth.removed) += bytes;
      growth.added += entry.status == iceberg::EntryStatus::kAdded ? bytes : 0;
    }
  }

  void RewriteManifestList(const iceberg::SnapshotPtr& snapshot) {
    const std::string& path = snapshot->manifest_list;
    if (path.empty()) {
      return;
    }
    if (FindRewritten(path) == nullptr) {
      Save(path, iceberg::RewriteManifestList(table_.files->Read(path), path, paths_));
    }
    for (const ManifestListPtr list = LoadManifestList(table_, snapshot); const ManifestFile& file : *list) {
      if (const auto found = manifest_growth_.find(file.path); found != manifest_growth_.end()) {
        iceberg::SizeGrowth& growth = growth_[snapshot->id];
        growth.total += found->second.total;
        if (file.added_snapshot_id == snapshot->id) {
          growth.added += found->second.added;
          growth.removed += found->second.removed;
        }
      }
    }
  }

  const std::string head_;
  const RelocationSettings& settings_;
  const std::shared_ptr<storage::FileSystem> disk_ = storage::MakeLocalFileSystem();
  /// Has no metadata if it is a view.
  Table table_;
  const iceberg::NewPaths paths_;
  bool reaches_outside_ = false;

  // All these go by old paths.
  std::map<std::string, ManifestFile> manifests_;
  std::set<std::string> delete_files_;
  std::set<std::string, std::less<>> broken_;
  std::map<std::string, iceberg::DataFile, std::less<>> rewritten_;
  std::map<std::string, iceberg::SizeGrowth> manifest_growth_;
  std::unordered_map<std::string, bool> inside_;

  std::map<int64_t, iceberg::SizeGrowth> growth_;
  std::vector<std::string> unfinished_;
  std::vector<std::string> superseded_;
};

}  // namespace

Relocated Relocate(catalog::EntryKind kind, const std::string& metadata_location,
                   const std::shared_ptr<storage::FileSystem>& files, const RelocationSettings& settings) {
  return Relocator(metadata_location, files, settings).Run(kind);
}

}  // namespace varve::table
