#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "iceberg/table_metadata.h"
#include "storage/file_system.h"

namespace varve::catalog {

/// Whether these properties have metadata files compressed. An unknown codec is a kInvalidTableProperty.
bool AsksForGzip(const iceberg::Properties& properties);

/// The number in the name of the metadata file that follows this one.
uint64_t VersionAfter(std::string_view location);

/// The metadata files of one commit. They are removed again unless the commit may have happened.
class MetadataFiles {
 public:
  explicit MetadataFiles(storage::FileSystem& files) : files_(files) {}
  MetadataFiles(const MetadataFiles&) = delete;
  MetadataFiles& operator=(const MetadataFiles&) = delete;
  ~MetadataFiles();

  /// Writes the version after the file `previous`, which is empty for the first, and gives its location. `properties`
  /// are those of its table or view, which may ask for gzip.
  std::string Write(std::string_view folder, std::string_view previous, std::string_view json,
                    const iceberg::Properties& properties);
  std::string Write(std::string_view previous, const iceberg::TableMetadata& table);

  /// Makes these files and `others` durable, then runs `publish`, which makes the catalog point to them.
  void Publish(std::span<const std::string> others, const std::function<void()>& publish);

 private:
  std::string WriteFile(std::string_view folder, std::string_view previous, const iceberg::Properties& properties,
                        const std::function<void(const iceberg::TextSink&)>& write_json);

  storage::FileSystem& files_;
  std::vector<std::string> unpublished_;
};

/// Removes files that nothing refers to. Any that it cannot are left as orphans.
void RemoveIfPossible(storage::FileSystem& files, std::span<const std::string> locations) noexcept;

}  // namespace varve::catalog
