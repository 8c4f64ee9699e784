#include "avro/container.h"

#include <mutex>
#include <unordered_map>
#include <utility>

#include "avro/compression.h"
#include "base/error.h"
#include "base/ids.h"

namespace varve::avro {
namespace {

constexpr std::string_view kMagic = "Obj\x01";
constexpr std::string_view kSchemaKey = "avro.schema";
constexpr std::string_view kCodecKey = "avro.codec";
/// A record of a few bytes takes over a hundred once it is decoded.
constexpr int64_t kMaxRecords = 5'000'000;
constexpr size_t kMarkerSize = 16;
constexpr size_t kBlockSize = size_t{1} << 20;
constexpr size_t kLeastSizeToCompress = 4096;
constexpr size_t kMostRatioReserved = 32;

/// Avro has no checksum, but leaves the marker between blocks to the writer. Ours starts with this tag and a CRC-32 of
/// the header and the records, and is random after that. A tool that rewrites the file makes a marker of its own.
constexpr std::string_view kMarkerTag = "Varve\x01";

std::string MarkerStart(std::string_view header, std::string_view records) {
  const uint32_t checksum = Crc32(records, Crc32(header));
  return std::string(kMarkerTag).append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
}

/// A small manifest's schema takes more time and memory than all the rest of it.
std::shared_ptr<const FileSchema> ParseOnce(const std::string& json) {
  constexpr size_t kMostSchemas = 64;
  constexpr size_t kLongestKept = 64 << 10;
  static std::mutex mutex;
  static std::unordered_map<std::string_view, std::shared_ptr<const FileSchema>> known;
  const std::scoped_lock lock(mutex);
  if (const auto found = known.find(json); found != known.end()) {
    return found->second;
  }
  auto schema = std::make_shared<const FileSchema>(json, Schema::Parse(json));
  if (known.size() == kMostSchemas) {
    known.clear();
  }
  if (json.size() <= kLongestKept) {
    known.emplace(schema->json, schema);
  }
  return schema;
}

}  // namespace

Container Container::Read(std::string_view file) {
  // The magic of Iceberg's encrypted streams.
  if (file.starts_with("AGS1")) {
    Fail(ErrorKind::kNotSupported, "it is encrypted, and encryption is not supported");
  }
  if (!file.starts_with(kMagic)) {
    FailCorrupt("it is not an Avro file");
  }
  Container container;
  Decoder input(file.substr(kMagic.size()));
  input.ReadItems([&] {
    std::string key(input.ReadBytes());
    container.metadata[std::move(key)] = input.ReadBytes();
  });
  container.schema = ParseOnce(container.metadata[std::string(kSchemaKey)]);
  const std::string& codec = container.metadata.emplace(kCodecKey, "null").first->second;

  const std::string_view header = file.substr(0, file.size() - input.remaining());
  const std::string_view marker = input.ReadFixed(kMarkerSize);
  while (input.remaining() > 0) {
    const int64_t count = input.ReadLong();
    const size_t start = container.records.size();
    Decompress(codec, input.ReadBytes(), container.records);
    if (input.ReadFixed(kMarkerSize) != marker || static_cast<uint64_t>(count) > container.records.size() - start) {
      FailCorrupt("a block is corrupt");
    }
    container.record_count += count;
    if (container.record_count > kMaxRecords) {
      FailCorrupt(fmt::format("it has more than the limit of {} records", kMaxRecords));
    }
    // Growing would copy the records, and touch twice the memory. The first block tells about how much there is.
    if (start == 0 && input.remaining() > 0) {
      const size_t block_size = file.size() - header.size() - input.remaining();
      const size_t ratio = std::min((container.records.size() / block_size) + 2, kMostRatioReserved);
      container.records.reserve(std::min((file.size() * ratio) + container.records.capacity(), kMaxDecompressedSize));
    }
  }
  if (marker.starts_with(kMarkerTag) && !marker.starts_with(MarkerStart(header, container.records))) {
    FailCorrupt("it is cut short or corrupt, for it does not match its checksum");
  }
  return container;
}

Encoder& ContainerWriter::StartRecord() {
  if (blocks_.empty() || uncompressed_size() - blocks_.back().offset >= kBlockSize) {
    blocks_.push_back({.offset = uncompressed_size()});
  }
  ++blocks_.back().record_count;
  ++record_count_;
  return records_;
}

std::string ContainerWriter::Finish(std::string_view schema_json, const Metadata& metadata) const {
  const bool deflated = uncompressed_size() >= kLeastSizeToCompress;
  Metadata header = metadata;
  header.emplace(kSchemaKey, schema_json);
  header.emplace(kCodecKey, deflated ? "deflate" : "null");

  Encoder file;
  file.WriteFixed(kMagic);
  file.WriteLong(std::ssize(header));
  for (const auto& [key, value] : header) {
    file.WriteBytes(key);
    file.WriteBytes(value);
  }
  file.WriteLong(0);
  std::string marker = MarkerStart(file.bytes(), records_.bytes());
  marker += RandomBytes(kMarkerSize - marker.size());
  file.WriteFixed(marker);

  const std::string_view records = records_.bytes();
  for (size_t i = 0; i < blocks_.size(); ++i) {
    const size_t end = i + 1 < blocks_.size() ? blocks_[i + 1].offset : records.size();
    const std::string_view block = records.substr(blocks_[i].offset, end - blocks_[i].offset);
    file.WriteLong(blocks_[i].record_count);
    file.WriteBytes(deflated ? Deflate(block) : block);
    file.WriteFixed(marker);
  }
  return file.bytes();
}

}  // namespace varve::avro
