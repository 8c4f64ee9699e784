#include "table/manifests.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/parallel.h"
#include "iceberg/file_screen.h"
#include "table/candidates.h"
#include "table/file_cache.h"

namespace varve::table {
namespace {

using iceberg::BoundKeys;
using iceberg::Manifest;
using iceberg::ManifestFile;
using ManifestList = std::vector<ManifestFile>;

/// Decoding this many bytes of manifests takes much longer than starting a thread.
constexpr int64_t kBytesWorthAThread = 256 << 10;
constexpr size_t kFetchesAtOnce = 32;
/// A generous guess.
constexpr size_t kGrowthWhenDecoded = 20;
/// A plan that goes through more bytes of manifests than this keeps just the keys of those that it has no use for.
constexpr int64_t kMostBytesToKeep = 16 << 20;

Weighed<ManifestList> Weigh(ManifestList manifests) {
  size_t bytes = manifests.capacity() * sizeof(ManifestFile);
  for (const ManifestFile& file : manifests) {
    bytes += file.path.size() + file.partitions.size() * sizeof(iceberg::PartitionSummary);
  }
  return {std::make_shared<const ManifestList>(std::move(manifests)), bytes};
}

Weighed<Manifest> Weigh(ManifestPtr manifest) {
  const size_t bytes = manifest->MemoryUsage();
  return {std::move(manifest), bytes};
}

/// Entries inherit row ids, and a manifest from before an upgrade has other ones in each branch.
std::string CacheKey(const ManifestFile& file) {
  return file.first_row_id ? fmt::format("{}{}{}", file.path, '\0', *file.first_row_id) : file.path;
}

std::string CacheKey(const ManifestFile& file, int field_id, const iceberg::Type& type) {
  return fmt::format("{}{}{} {}", file.path, '\0', field_id, std::to_underlying(type.id));
}

ManifestPtr Read(const Table& table, const ManifestFile& file) {
  return Manifest::Read(*table.files, file, table.metadata->SpecById(file.spec_id));
}

/// How many threads it pays to load the manifests with.
size_t LoadersFor(const Table& table, std::span<const ManifestFile* const> files) {
  int64_t bytes_to_decode = 0;
  size_t to_fetch = 0;
  for (const ManifestFile* file : files) {
    if (!table.cache->Find<Manifest>(CacheKey(*file))) {
      bytes_to_decode += file->length;
      to_fetch += table.files->IsRemote(file->path) ? 1 : 0;
    }
  }
  return std::max(std::min<size_t>(bytes_to_decode / kBytesWorthAThread, CoreCount()),
                  std::min(to_fetch, kFetchesAtOnce));
}

/// The live entries that pass the screen. It caches the keys that it takes.
std::vector<uint32_t> CandidatesOf(const Table& table, const ManifestFile& file, const Manifest& manifest,
                                   const iceberg::FileScreen& screen) {
  iceberg::FileScreen::Entries passed = screen.Pass([&](int field_id, const iceberg::Type& type) {
    return table.cache->Get<BoundKeys>(CacheKey(file, field_id, type), [&] {
      return Weighed<BoundKeys>{std::make_shared<const BoundKeys>(BoundKeys::Of(manifest, field_id, type)),
                                sizeof(BoundKeys) + (manifest.entries().size() * sizeof(iceberg::KeyRange))};
    });
  });
  const auto entries = manifest.entries();
  if (!passed) {
    std::ranges::iota(passed.emplace(entries.size()), 0U);
  }
  std::erase_if(*passed, [&](uint32_t i) { return !entries[i].is_live(); });
  return *std::move(passed);
}

}  // namespace

std::string PartitionKey(int spec_id, const iceberg::Partition& partition) {
  return std::to_string(spec_id) + "/" + iceberg::PartitionKey(partition);
}

ManifestListPtr LoadManifestList(const Table& table, const iceberg::SnapshotPtr& snapshot) {
  if (!snapshot) {
    return std::make_shared<const ManifestList>();
  }
  const auto read = [&] { return Weigh(iceberg::ReadManifestList(*table.files, *snapshot)); };
  if (snapshot->manifest_list.empty()) {
    return read().value;  // Version 1 may list manifests inline, which leaves no path to cache them by.
  }
  return table.cache->Get<ManifestList>(snapshot->manifest_list, read);
}

ManifestPtr LoadManifest(const Table& table, const ManifestFile& file) {
  return table.cache->Get<Manifest>(CacheKey(file), [&] { return Weigh(Read(table, file)); });
}

void VisitManifests(const Table& table, std::span<const ManifestFile* const> files,
                    const std::function<void(size_t, const ManifestPtr&)>& visit) {
  ParallelFor(files.size(), [&](size_t i) { visit(i, LoadManifest(table, *files[i])); }, LoadersFor(table, files));
}

void VisitCandidates(const Table& table, std::span<const ManifestFile* const> files, const iceberg::Predicate& rows,
                     const std::function<void(size_t, const ManifestPtr&, std::span<const uint32_t>)>& visit) {
  const iceberg::FileScreen screen(rows);
  std::vector<const ManifestFile*> needed;
  std::vector<size_t> places;
  int64_t bytes = 0;
  for (size_t i = 0; i < files.size(); ++i) {
    const iceberg::FileScreen::Entries passed = screen.Pass([&](int field_id, const iceberg::Type& type) {
      return table.cache->Find<BoundKeys>(CacheKey(*files[i], field_id, type));
    });
    if (!passed || !passed->empty()) {
      needed.push_back(files[i]);
      places.push_back(i);
      bytes += files[i]->length;
    }
  }
  const auto load_and_visit = [&](size_t i) {
    const ManifestFile& file = *needed[i];
    const std::string key = CacheKey(file);
    ManifestPtr manifest = bytes <= kMostBytesToKeep ? LoadManifest(table, file) : table.cache->Find<Manifest>(key);
    if (!manifest) {
      manifest = Read(table, file);
    }
    if (const std::vector<uint32_t> candidates = CandidatesOf(table, file, *manifest, screen); !candidates.empty()) {
      visit(places[i], manifest, candidates);
      // Also if it is there, for it grows as its metrics are decoded.
      table.cache->Put(key, Weigh(manifest));
    }
  };
  ParallelFor(needed.size(), load_and_visit, LoadersFor(table, needed));
}

void PrefetchHistory(const Table& table) {
  if (!table.files->IsRemote(table.metadata->location)) {
    return;
  }
  const iceberg::SnapshotList& snapshots = table.metadata->snapshots;
  std::mutex mutex;
  std::map<std::string, ManifestFile> distinct;
  const auto load_list = [&](size_t i) {
    const ManifestListPtr list = LoadManifestList(table, snapshots[i]);
    const std::scoped_lock lock(mutex);
    for (const ManifestFile& file : *list) {
      distinct.try_emplace(file.path, file);
    }
  };
  try {
    ParallelFor(snapshots.size(), load_list, kFetchesAtOnce);
    std::vector<const ManifestFile*> files;
    size_t bytes = 0;
    for (const auto& [path, file] : distinct) {
      bytes += file.length;
      if (file.live_files() > 0 && bytes * kGrowthWhenDecoded < table.cache->capacity()) {
        files.push_back(&file);
      }
    }
    VisitManifests(table, files, [](size_t /*index*/, const ManifestPtr& /*manifest*/) {});
  } catch (const Error&) {
    return;  // Whoever needs the file meets the failure again, and knows what it means.
  }
}

std::vector<FileRef> LiveFiles(const Table& table, std::span<const ManifestFile> files,
                               const std::function<bool(const ManifestFile&)>& wanted) {
  std::vector<const ManifestFile*> chosen;
  for (const ManifestFile& file : files) {
    if (file.live_files() > 0 && wanted(file)) {
      chosen.push_back(&file);
    }
  }
  std::vector<ManifestPtr> manifests(chosen.size());
  VisitManifests(table, chosen, [&](size_t i, const ManifestPtr& manifest) { manifests[i] = manifest; });

  std::vector<FileRef> live;
  for (const ManifestPtr& manifest : manifests) {
    const auto entries = manifest->entries();
    for (uint32_t i = 0; i < entries.size(); ++i) {
      if (entries[i].is_live()) {
        live.push_back({manifest, i});
      }
    }
  }
  return live;
}

void SaveManifest(const Table& table, const ManifestFile& file, std::string_view bytes) {
  table.files->Write(file.path, bytes);
  table.cache->Put(CacheKey(file),
                   Weigh(std::make_shared<const Manifest>(bytes, file, table.metadata->SpecById(file.spec_id))));
}

void SaveManifestList(const Table& table, const iceberg::Snapshot& snapshot, std::vector<ManifestFile> manifests) {
  iceberg::WriteManifestList(*table.files, snapshot, manifests);
  table.cache->Put(snapshot.manifest_list, Weigh(std::move(manifests)));
}

}  // namespace varve::table
