#include "catalog/metadata_files.h"

#include <charconv>

#include "avro/compression.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/text.h"
#include "iceberg/checksum_line.h"

namespace varve::catalog {

/// Files are named `00012-<uuid>.metadata.json` or, where there is no catalog, `v12.metadata.json`.
uint64_t VersionAfter(std::string_view location) {
  std::string_view name = location.substr(location.rfind('/') + 1);
  if (name.starts_with('v')) {
    name.remove_prefix(1);
  }
  uint32_t version = 0;
  const auto [end, error] = std::from_chars(name.begin(), name.end(), version);
  return error == std::errc() && end != name.end() && (*end == '-' || *end == '.') ? uint64_t{version} + 1 : 0;
}

bool AsksForGzip(const iceberg::Properties& properties) {
  const auto codec = properties.find("write.metadata.compression-codec");
  if (codec == properties.end() || EqualsIgnoreCase(codec->second, "none")) {
    return false;
  }
  if (!EqualsIgnoreCase(codec->second, "gzip")) {
    Fail(ErrorKind::kInvalidTableProperty, "Property '{}' must be 'none' or 'gzip', not '{}'", codec->first,
         codec->second);
  }
  return true;
}

MetadataFiles::~MetadataFiles() { RemoveIfPossible(files_, unpublished_); }

std::string MetadataFiles::Write(std::string_view folder, std::string_view previous, std::string_view json,
                                 const iceberg::Properties& properties) {
  return WriteFile(folder, previous, properties, [json](const iceberg::TextSink& write) { write(json); });
}

std::string MetadataFiles::Write(std::string_view previous, const iceberg::TableMetadata& table) {
  return WriteFile(table.MetadataFolder(), previous, table.properties,
                   std::bind_front(iceberg::WriteJson, std::cref(table)));
}

std::string MetadataFiles::WriteFile(std::string_view folder, std::string_view previous,
                                     const iceberg::Properties& properties,
                                     const std::function<void(const iceberg::TextSink&)>& write_json) {
  const bool gzip = AsksForGzip(properties);
  const std::string location =
      fmt::format("{}/{:05}-{}{}.metadata.json", folder, VersionAfter(previous), RandomUuid(), gzip ? ".gz" : "");
  const std::unique_ptr<storage::WritableFile> file = files_.Create(location);
  if (gzip) {
    std::string json;
    write_json([&json](std::string_view piece) { json += piece; });
    file->Append(avro::Gzip(json));
  } else {
    uint32_t checksum = 0;
    write_json([&](std::string_view piece) {
      checksum = avro::Crc32(piece, checksum);
      file->Append(piece);
    });
    file->Append(iceberg::ChecksumLine(checksum));
  }
  file->Close();
  return unpublished_.emplace_back(location);
}

void MetadataFiles::Publish(std::span<const std::string> others, const std::function<void()>& publish) {
  std::vector<std::string> all = unpublished_;
  all.insert(all.end(), others.begin(), others.end());
  files_.MakeDurable(all);
  std::vector<std::string> written = std::exchange(unpublished_, {});
  try {
    publish();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kCommitStateUnknown) {
      unpublished_ = std::move(written);
    }
    throw;
  }
}

void RemoveIfPossible(storage::FileSystem& files, std::span<const std::string> locations) noexcept {
  try {
    if (!locations.empty()) {
      files.Remove(locations);
    }
  } catch (const Error&) {
    return;
  }
}

}  // namespace varve::catalog
