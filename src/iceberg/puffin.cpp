#include "iceberg/puffin.h"

#include <fmt/ranges.h>
#include <cstring>

#include "avro/compression.h"
#include "base/error.h"
#include "iceberg/json_parts.h"

namespace varve::iceberg {
namespace {

constexpr std::string_view kMagic = "PFA1";

/// What follows the footer's JSON, before the last magic.
struct Trailer {
  uint32_t json_size = 0;
  /// The one flag says that the JSON is compressed.
  uint32_t flags = 0;
};

std::string ReadRange(const storage::ReadableFile& file, uint64_t offset, uint64_t length) {
  std::string bytes(length, '\0');
  file.Read(offset, bytes);
  return bytes;
}

/// JSON that places each blob within the file, or null if that is compressed.
std::unique_ptr<const avro::JsonDocument> ReadFooter(const storage::ReadableFile& file, std::string_view location) {
  const auto require = [location](bool holds) {
    if (!holds) {
      Fail(ErrorKind::kIcebergBadData, "Cannot read {}: it is cut short, corrupt or not a Puffin file", location);
    }
  };
  Trailer trailer;
  constexpr uint64_t kTailSize = sizeof trailer + kMagic.size();
  constexpr uint64_t kFrameSize = (2 * kMagic.size()) + kTailSize;
  require(file.size() >= kFrameSize);
  const std::string tail = ReadRange(file, file.size() - kTailSize, kTailSize);
  std::memcpy(&trailer, tail.data(), sizeof trailer);
  require(tail.ends_with(kMagic) && trailer.json_size <= file.size() - kFrameSize && trailer.flags <= 1 &&
          ReadRange(file, 0, kMagic.size()) == kMagic);
  const uint64_t start = file.size() - kTailSize - trailer.json_size - kMagic.size();
  const std::string footer = ReadRange(file, start, kMagic.size() + trailer.json_size);
  require(footer.starts_with(kMagic));
  if (trailer.flags != 0) {
    return nullptr;
  }
  std::unique_ptr<const avro::JsonDocument> json;
  try {
    json = std::make_unique<const avro::JsonDocument>(footer.substr(kMagic.size()));
    for (const avro::Json& blob : json->root().At("blobs").Items()) {
      const uint64_t offset = blob.At("offset").Long();
      require(offset <= start && static_cast<uint64_t>(blob.At("length").Long()) <= start - offset);
    }
  } catch (const Error&) {
    require(false);
  }
  return json;
}

}  // namespace

PuffinFile EncodePuffin(std::span<const PuffinBlob> blobs) {
  PuffinFile file{.bytes = std::string(kMagic)};
  const std::string descriptions = JsonArray(blobs, [&file](const PuffinBlob& blob) {
    const int64_t offset = file.offsets.emplace_back(std::ssize(file.bytes));
    file.bytes += blob.compressed ? avro::Zstandard(blob.bytes) : blob.bytes;
    return fmt::format(R"({{{},"offset":{},"length":{}{}}})", BlobMembers(blob), offset,
                       std::ssize(file.bytes) - offset, blob.compressed ? R"(,"compression-codec":"zstd")" : "");
  });
  const std::string json = fmt::format(R"({{"blobs":{},"properties":{{"created-by":"Varve"}}}})", descriptions);
  const Trailer trailer{static_cast<uint32_t>(json.size())};
  file.bytes.append(kMagic).append(json);
  file.bytes.append(reinterpret_cast<const char*>(&trailer), sizeof trailer).append(kMagic);
  file.footer_size = json.size() + sizeof trailer + (2 * kMagic.size());
  return file;
}

void CheckPuffin(const storage::ReadableFile& file, std::string_view location) { ReadFooter(file, location); }

std::vector<PuffinBlob> ReadPuffin(const storage::ReadableFile& file, std::string_view location) {
  const auto refuse_codec = [location] {
    Fail(ErrorKind::kNotSupported, "Cannot read {}: it is compressed with a codec other than zstd", location);
  };
  const auto footer = ReadFooter(file, location);
  if (!footer) {
    refuse_codec();
  }
  size_t total_size = 0;
  return ItemsFromJson(footer->root().At("blobs"), [&](const avro::Json& json) {
    PuffinBlob blob = BlobFromJson(json);
    const avro::Json& codec = json["compression-codec"];
    if (codec && codec.Text() != "zstd") {
      refuse_codec();
    }
    blob.compressed = static_cast<bool>(codec);
    avro::Decompress(blob.compressed ? "zstandard" : "null",
                     ReadRange(file, json.At("offset").Long(), json.At("length").Long()), blob.bytes);
    // Any number of blobs can name the same bytes.
    total_size += blob.bytes.size();
    if (total_size > avro::kMaxDecompressedSize) {
      Fail(ErrorKind::kIcebergBadData, "Cannot read {}: it holds more than the limit of 1 GiB", location);
    }
    return blob;
  });
}

std::string BlobMembers(const PuffinBlob& blob) {
  return fmt::format(R"("type":{},"fields":[{}],"snapshot-id":{},"sequence-number":{},"properties":{})",
                     avro::JsonString(blob.type), fmt::join(blob.field_ids, ","), blob.snapshot_id,
                     blob.sequence_number, ToJson(blob.properties));
}

PuffinBlob BlobFromJson(const avro::Json& json) {
  return {.type = json.At("type").String(),
          .field_ids = ItemsFromJson(json.At("fields"), &avro::Json::Int),
          .snapshot_id = json.At("snapshot-id").Long(),
          .sequence_number = json.At("sequence-number").Long(),
          .properties = PropertiesFromJson(json["properties"])};
}

}  // namespace varve::iceberg
