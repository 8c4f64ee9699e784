#include "table/verification.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "base/parallel.h"
#include "iceberg/deletion_vector.h"
#include "iceberg/json_parts.h"
#include "table/file_cache.h"
#include "table/invariants.h"

namespace varve::table {
namespace {

using iceberg::ManifestFile;

constexpr size_t kMostFaultsShown = 20;
/// The check has a cache of its own, of this part of the usual size.
constexpr size_t kCacheShare = 4;

/// What is wrong, by the location of the file.
using Faults = std::map<std::string, Error>;

/// Whether each sound data file, delete file or deletion vector has checksums, by NameOf.
using SoundFiles = std::unordered_map<std::string, bool>;

std::string NameOf(const iceberg::ManifestEntry& entry) {
  return entry.is_deletion_vector() ? fmt::format("{} at byte {}", entry.path, entry.content_offset)
                                    : std::string(entry.path);
}

void CheckSize(const storage::ReadableFile& file, std::string_view location, int64_t recorded) {
  if (std::cmp_not_equal(file.size(), recorded)) {
    Fail(ErrorKind::kIcebergBadData, "The file {} has {} bytes, but should have {}", location, file.size(), recorded);
  }
}

/// One walk through one version of a table.
class Walk {
 public:
  Walk(Table table, const Inspector& inspector, SoundFiles& sound)
      : table_(std::move(table)), inspector_(inspector), sound_(sound) {}

  const Verified& verified() const { return verified_; }
  const Faults& faults() const { return faults_; }

  void Run() {
    const iceberg::TableMetadata& metadata = *table_.metadata;
    CheckMetadataFiles();
    PrefetchHistory(table_);
    for (const iceberg::SnapshotPtr& snapshot : metadata.snapshots) {
      ++verified_.snapshots;
      for (const std::string& location : CheckSnapshot(snapshot)) {
        needed_by_[location].insert(snapshot->id);
      }
    }
    // Expiry may have passed one file on to several snapshots.
    std::set<std::string_view> statistics;
    for (const auto* list : {&metadata.statistics, &metadata.partition_statistics}) {
      for (const iceberg::StatisticsFile& file : *list) {
        if (Passes(file.path, [&] { CheckStatistics(file, list == &metadata.statistics); })) {
          statistics.insert(file.path);
        }
      }
    }
    verified_.statistics_files = std::ssize(statistics);
  }

  [[noreturn]] void Report() const {
    std::string text = fmt::format("Table '{}' has {} damaged file{}:", table_.FullName(), faults_.size(),
                                   faults_.size() == 1 ? "" : "s");
    for (const auto& [location, error] : faults_ | std::views::take(kMostFaultsShown)) {
      text += fmt::format("\n{}{}", error.what(), WhoNeeds(location));
    }
    if (faults_.size() > kMostFaultsShown) {
      text += fmt::format("\nAnd {} more", faults_.size() - kMostFaultsShown);
    }
    const auto line = Ancestors(*table_.metadata, table_.metadata->current_snapshot());
    const auto whole = std::ranges::find_if(line, [&](const iceberg::SnapshotPtr& snapshot) {
      return std::ranges::none_of(needed_by_, [&](const auto& file) { return file.second.contains(snapshot->id); });
    });
    if (whole != line.begin() && whole != line.end()) {
      text += fmt::format("\nThe newest snapshot of main that is whole is {}", (*whole)->id);
    }
    throw Error(faults_.begin()->second.kind(), text);
  }

 private:
  /// What is kept of a manifest that has been checked.
  struct Checked {
    ManifestFile description;
    /// What no other manifest of a snapshot may list too, as entries of `listings_`.
    std::vector<std::pair<const std::string, int>*> claims;
    /// The locations of the damaged files that it needs, which may be itself.
    std::set<std::string> damaged;
  };

  /// Runs `check`, and notes a failure that is the file's fault.
  bool Passes(std::string_view location, const std::function<void()>& check) {
    inspector_.throw_if_canceled();
    try {
      check();
      return true;
    } catch (const Error& error) {
      constexpr std::array kDamage{ErrorKind::kFileNotFound, ErrorKind::kIcebergFilesystemError,
                                   ErrorKind::kIcebergInvalidMetadata, ErrorKind::kIcebergBadData};
      if (!std::ranges::contains(kDamage, error.kind())) {
        throw;
      }
      const std::scoped_lock lock(mutex_);
      faults_.emplace(location, error);
      return false;
    }
  }

  void CheckMetadataFiles() {
    const iceberg::TableMetadata& metadata = *table_.metadata;
    verified_.metadata_files += Passes(metadata.metadata_location, [&] {
      iceberg::ReadTableMetadata(*table_.catalog->files(), metadata.metadata_location);
      CheckHistory(metadata);
    });
    for (const iceberg::MetadataLogEntry& entry : metadata.metadata_log) {
      Passes(entry.location, [&] {
        try {
          iceberg::ReadTableMetadata(*table_.files, entry.location);
          ++verified_.metadata_files;
        } catch (const Error& error) {
          // No version needs an earlier metadata file, so any engine may delete one, and a copy may leave it behind.
          if (error.kind() != ErrorKind::kFileNotFound && error.kind() != ErrorKind::kNotSupported) {
            throw;
          }
        }
      });
    }
  }

  void CheckStatistics(const iceberg::StatisticsFile& file, bool is_puffin) const {
    const std::unique_ptr<storage::ReadableFile> stored = table_.files->Open(file.path);
    CheckSize(*stored, file.path, avro::JsonDocument(file.json).root().At("file-size-in-bytes").Long());
    if (is_puffin) {
      iceberg::CheckPuffin(*stored, file.path);
    }
  }

  /// Gives the locations of the damaged files that the snapshot needs.
  std::set<std::string> CheckSnapshot(const iceberg::SnapshotPtr& snapshot) {
    const std::string& list =
        snapshot->manifest_list.empty() ? table_.metadata->metadata_location : snapshot->manifest_list;
    std::set<std::string> damaged;
    const bool is_sound = Passes(list, [&] {
      const ManifestListPtr manifests = LoadManifestList(table_, snapshot);
      std::unordered_set<const Checked*> live;
      for (const ManifestFile& file : *manifests) {
        const Checked& checked = CheckManifestOnce(file);
        damaged.insert(checked.damaged.begin(), checked.damaged.end());
        live.insert(&checked);
      }
      const std::string* repeated = MoveTo(std::move(live));
      CheckManifestList(*table_.metadata, *snapshot, *manifests);
      if (repeated != nullptr) {
        Fail(ErrorKind::kIcebergInvalidMetadata, "The manifest list {} is inconsistent: it reaches {} twice", list,
             *repeated);
      }
    });
    if (!is_sound) {
      damaged.insert(list);
    }
    verified_.manifest_lists += snapshot->manifest_list.empty() ? 0 : 1;
    return damaged;
  }

  /// Makes `listings_` count the claims of these manifests, at a cost that follows what differs from the last ones.
  /// Gives a claim that is made twice, or null.
  const std::string* MoveTo(std::unordered_set<const Checked*> manifests) {
    const auto count = [&](const auto& these, const auto& unless, int step) {
      for (const Checked* manifest : these) {
        if (unless.contains(manifest)) {
          continue;
        }
        for (auto* claim : manifest->claims) {
          claim->second += step;
          if (claim->second > 1) {
            repeated_.insert(&claim->first);
          } else {
            repeated_.erase(&claim->first);
          }
        }
      }
    };
    count(current_, manifests, -1);
    count(manifests, current_, 1);
    current_ = std::move(manifests);
    return repeated_.empty() ? nullptr : *repeated_.begin();
  }

  /// Again only if another list describes it otherwise.
  const Checked& CheckManifestOnce(const ManifestFile& file) {
    const auto [first, last] = manifests_.equal_range(file.path);
    for (const auto& [path, known] : std::ranges::subrange(first, last)) {
      if (known.description == file) {
        return known;
      }
    }
    verified_.manifests += first == last ? 1 : 0;
    Checked& checked = manifests_.emplace(file.path, Checked{file})->second;
    ManifestPtr manifest;
    const bool is_sound = Passes(file.path, [&] {
      const bool has_spec = std::ranges::contains(table_.metadata->specs, file.spec_id, &iceberg::PartitionSpec::id);
      // An expiry may have forgotten the spec of a manifest that tells only of deleted files.
      if (has_spec) {
        manifest = first == last
                       ? LoadManifest(table_, file)
                       : iceberg::Manifest::Read(*table_.files, file, table_.metadata->SpecById(file.spec_id));
        CheckManifest(*table_.metadata, file, *manifest);
      }
      CheckSize(*table_.files->Open(file.path), file.path, file.length);
    });
    if (!is_sound) {
      checked.damaged.insert(file.path);
    }
    if (manifest) {
      CheckFiles(manifest, checked);
    }
    return checked;
  }

  void CheckFiles(const ManifestPtr& manifest, Checked& checked) {
    std::vector<FileRef> live;
    std::vector<FileRef> unread;
    for (uint32_t i = 0; i < manifest->entries().size(); ++i) {
      const FileRef file{manifest, i};
      if (!file.entry().is_live()) {
        continue;
      }
      live.push_back(file);
      const auto [claim, is_new] = listings_.try_emplace(NameOf(file.entry()), 0);
      checked.claims.push_back(&*claim);
      if (file.entry().is_deletion_vector()) {
        const std::string vector = "a deletion vector for " + file.File().referenced_data_file.value_or("");
        checked.claims.push_back(&*listings_.try_emplace(vector, 0).first);
      }
      if (is_new) {
        unread.push_back(file);
      }
    }
    ParallelFor(unread.size(), [&](size_t i) { Passes(unread[i].entry().path, [&] { CheckFile(unread[i]); }); });
    for (const FileRef& file : live) {
      if (std::string path(file.entry().path); faults_.contains(path)) {
        checked.damaged.insert(std::move(path));
      }
    }
  }

  void CheckFile(const FileRef& file) {
    const iceberg::ManifestEntry& entry = file.entry();
    std::unique_lock lock(mutex_);
    const auto earlier = sound_.find(NameOf(entry));
    bool has_checksums = earlier != sound_.end() && earlier->second;
    if (earlier == sound_.end()) {
      lock.unlock();
      has_checksums = Read(file);
      lock.lock();
      sound_.emplace(NameOf(entry), has_checksums);
    }
    const bool is_data = entry.content == iceberg::FileContent::kData;
    ++(is_data ? verified_.data_files : verified_.delete_files);
    verified_.records += is_data ? entry.record_count : 0;
    verified_.files_without_checksums += has_checksums ? 0 : 1;
  }

  bool Read(const FileRef& file) const {
    const iceberg::ManifestEntry& entry = file.entry();
    const std::unique_ptr<storage::ReadableFile> stored = table_.files->Open(entry.path);
    CheckSize(*stored, entry.path, entry.file_size);
    if (entry.is_deletion_vector()) {
      iceberg::ReadDeletionVector(*stored, file.File());
      iceberg::CheckPuffin(*stored, entry.path);
      return true;
    }
    return entry.is_parquet && inspector_.read_parquet(table_, file);
  }

  std::string WhoNeeds(const std::string& location) const {
    const auto found = needed_by_.find(location);
    if (found == needed_by_.end()) {
      return "";
    }
    std::vector<std::string_view> refs;
    for (const auto& [name, ref] : table_.metadata->refs) {
      if (found->second.contains(ref.snapshot_id)) {
        refs.push_back(name);
      }
    }
    return fmt::format(" (needed by {} of {} snapshots{}{})", found->second.size(), verified_.snapshots,
                       refs.empty() ? "" : ", and by ", fmt::join(refs, ", "));
  }

  const Table table_;
  const Inspector& inspector_;
  /// Guards the next three while files are read.
  std::mutex mutex_;
  SoundFiles& sound_;
  Verified verified_;
  Faults faults_;
  /// The ids of the snapshots that need each damaged file.
  std::map<std::string, std::set<int64_t>> needed_by_;
  std::unordered_multimap<std::string, Checked> manifests_;
  /// How often the manifests in `current_` claim each thing, and the things that they claim more than once.
  std::unordered_map<std::string, int> listings_;
  std::unordered_set<const Checked*> current_;
  std::set<const std::string*> repeated_;
};

iceberg::TableMetadataPtr NewestVersion(const Table& table) {
  iceberg::TableMetadataPtr newest = table.catalog->FindTable(table.name);
  if (!newest || newest->uuid != table.metadata->uuid) {
    Fail(ErrorKind::kTransactionConflict, "Table '{}' was dropped or renamed while it was verified", table.FullName());
  }
  return newest;
}

}  // namespace

Verified VerifyTable(const Table& table, const Inspector& inspector) {
  Table version = table;
  version.metadata = NewestVersion(table);
  SoundFiles sound;
  Faults earlier;
  while (true) {
    version.cache = std::make_shared<FileCache>(table.cache->capacity() / kCacheShare);
    Walk walk(version, inspector, sound);
    walk.Run();
    if (walk.faults().empty()) {
      return walk.verified();
    }
    // A file may be gone because a newer version no longer needs it. Only what such a version still needs is damage.
    const bool persists =
        std::ranges::any_of(walk.faults(), [&](const auto& fault) { return earlier.contains(fault.first); });
    const iceberg::TableMetadataPtr checked = std::exchange(version.metadata, NewestVersion(table));
    if (persists || checked->metadata_location == version.metadata->metadata_location) {
      walk.Report();
    }
    earlier = walk.faults();
  }
}

}  // namespace varve::table
