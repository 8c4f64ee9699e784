#include "table/file_lookup.h"

#include <algorithm>

namespace varve::table {
namespace {

/// A walk leaves old manifests behind, and they must not pile up.
constexpr size_t kMostManifests = 256;

}  // namespace

std::vector<FileRef> FileLookup::DeletesOf(const iceberg::ManifestFile& manifest, std::span<const FileRef> data_files) {
  const Indexed& indexed = IndexOf(manifest);
  if (data_files.size() >= indexed.files.size()) {
    return indexed.files;
  }
  std::vector<uint32_t> found;
  for (const FileRef& file : data_files) {
    std::ranges::copy(indexed.deletes.value().For(file), std::back_inserter(found));
  }
  return indexed.Pick(std::move(found));
}

std::vector<FileRef> FileLookup::DataFilesAt(const iceberg::ManifestFile& manifest,
                                             std::span<const std::string> paths) {
  const Indexed& indexed = IndexOf(manifest);
  if (paths.size() >= indexed.files.size()) {
    return indexed.files;
  }
  std::vector<uint32_t> found;
  for (const std::string& path : paths) {
    for (auto [entry, end] = indexed.by_path.equal_range(path); entry != end; ++entry) {
      found.push_back(entry->second);
    }
  }
  return indexed.Pick(std::move(found));
}

std::vector<FileRef> FileLookup::Indexed::Pick(std::vector<uint32_t> indexes) const {
  std::ranges::sort(indexes);
  indexes.erase(std::ranges::unique(indexes).begin(), indexes.end());
  std::vector<FileRef> picked;
  picked.reserve(indexes.size());
  for (const uint32_t index : indexes) {
    picked.push_back(files[index]);
  }
  return picked;
}

const FileLookup::Indexed& FileLookup::IndexOf(const iceberg::ManifestFile& manifest) {
  const ManifestPtr loaded = LoadManifest(table_, manifest);
  if (const auto found = indexed_.find(loaded); found != indexed_.end()) {
    return found->second;
  }
  if (indexed_.size() == kMostManifests) {
    indexed_.clear();
  }
  Indexed& indexed = indexed_[loaded];
  indexed.files = LiveFiles(table_, {&manifest, 1}, [](const iceberg::ManifestFile&) { return true; });
  if (manifest.content == iceberg::ManifestContent::kDeletes) {
    indexed.deletes.emplace(*table_.metadata, indexed.files);
    return indexed;
  }
  const iceberg::PathSpelling spelling(*table_.metadata);
  for (uint32_t i = 0; i < indexed.files.size(); ++i) {
    indexed.by_path.emplace(spelling.Of(indexed.files[i].entry().path), i);
  }
  return indexed;
}

}  // namespace varve::table
