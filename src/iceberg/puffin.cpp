#include "iceberg/puffin.h"

#include <fmt/ranges.h>
#include <array>
#include <cstring>

#include "base/error.h"
#include "iceberg/json_parts.h"

namespace varve::iceberg {
namespace {

constexpr std::string_view kMagic = "PFA1";

bool HasSoundFooter(const storage::ReadableFile& file) {
  const auto read = [&](uint64_t offset, uint64_t length) {
    std::string bytes(length, '\0');
    file.Read(offset, bytes);
    return bytes;
  };
  std::array<uint32_t, 2> size_and_flags{};
  constexpr uint64_t kTailSize = sizeof size_and_flags + kMagic.size();
  constexpr uint64_t kFrameSize = (2 * kMagic.size()) + kTailSize;
  if (file.size() < kFrameSize) {
    return false;
  }
  const std::string tail = read(file.size() - kTailSize, kTailSize);
  std::memcpy(size_and_flags.data(), tail.data(), sizeof size_and_flags);
  const auto [size, flags] = size_and_flags;
  if (!tail.ends_with(kMagic) || size > file.size() - kFrameSize || read(0, kMagic.size()) != kMagic) {
    return false;
  }
  const uint64_t start = file.size() - kTailSize - size - kMagic.size();
  const std::string footer = read(start, kMagic.size() + size);
  // The only flag says that the footer is compressed.
  if (!footer.starts_with(kMagic) || flags != 0) {
    return footer.starts_with(kMagic) && flags == 1;
  }
  try {
    const avro::JsonDocument document(footer.substr(kMagic.size()));
    return std::ranges::all_of(document.root().At("blobs").Items(), [&](const avro::Json& blob) {
      const uint64_t offset = blob.At("offset").Long();
      return offset <= start && static_cast<uint64_t>(blob.At("length").Long()) <= start - offset;
    });
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

PuffinFile EncodePuffin(std::span<const PuffinBlob> blobs) {
  PuffinFile file{.bytes = std::string(kMagic)};
  const std::string descriptions = JsonArray(blobs, [&file](const PuffinBlob& blob) {
    const int64_t offset = file.offsets.emplace_back(std::ssize(file.bytes));
    file.bytes += blob.bytes;
    return fmt::format(
        R"({{"type":{},"fields":[{}],"snapshot-id":{},"sequence-number":{},"offset":{},"length":{},"properties":{}}})",
        avro::JsonString(blob.type), fmt::join(blob.field_ids, ","), blob.snapshot_id, blob.sequence_number, offset,
        blob.bytes.size(), ToJson(blob.properties));
  });
  const std::string footer = fmt::format(R"({{"blobs":{},"properties":{{"created-by":"Varve"}}}})", descriptions);
  const std::array<uint32_t, 2> size_and_flags = {static_cast<uint32_t>(footer.size()), 0};
  file.bytes.append(kMagic).append(footer);
  file.bytes.append(reinterpret_cast<const char*>(size_and_flags.data()), sizeof size_and_flags).append(kMagic);
  return file;
}

void CheckPuffin(const storage::ReadableFile& file, std::string_view location) {
  if (!HasSoundFooter(file)) {
    Fail(ErrorKind::kIcebergBadData, "Cannot read {}: it is cut short, corrupt or not a Puffin file", location);
  }
}

}  // namespace varve::iceberg
