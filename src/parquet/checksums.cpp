#include "parquet/checksums.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "avro/compression.h"
#include "base/error.h"
#include "parquet/file_layout.h"
#include "parquet/thrift_reader.h"

namespace varve::parquet {
namespace {

using avro::Crc32;

constexpr uint64_t kBlockBytes = 4096;
/// Up to this size, copying a read costs less than two more reads for the blocks at its ends.
constexpr uint64_t kSmallReadBytes = 16 * kBlockBytes;
constexpr uint64_t kLargeReadBytes = 256 * kBlockBytes;

/// Follows the blocks' checksums, and ends where the footer starts.
struct [[gnu::packed]] Trailer {
  static constexpr std::array<char, 8> kTag = {'V', 'a', 'r', 'v', 'e', 'C', 'R', 'C'};

  uint64_t covered_bytes = 0;
  /// Of the blocks' checksums, and then of all that follows the trailer.
  uint32_t checksum = 0;
  std::array<char, 8> tag = kTag;
};

/// The last bytes of every Parquet file.
struct Tail {
  uint32_t footer_bytes = 0;
  std::array<char, 4> magic{};
};

template <typename T>
std::span<char> BytesOf(std::span<T> values) {
  return {reinterpret_cast<char*>(values.data()), values.size_bytes()};
}

template <typename T>
T ReadAt(const storage::ReadableFile& file, uint64_t offset) {
  T value;
  file.Read(offset, BytesOf(std::span(&value, 1)));
  return value;
}

std::string ReadRange(const storage::ReadableFile& file, uint64_t offset, uint64_t length) {
  std::string bytes(length, '\0');
  file.Read(offset, bytes);
  return bytes;
}

uint64_t RoundDown(uint64_t offset) { return offset - (offset % kBlockBytes); }
uint64_t RoundUp(uint64_t offset) { return RoundDown(offset + kBlockBytes - 1); }

[[noreturn]] void FailChecksum(std::string_view location, uint64_t start, uint64_t end) {
  Fail(ErrorKind::kIcebergBadData, "Cannot read {}: it is corrupt, for bytes {} to {} do not match their checksum",
       location, start, end - 1);
}

class CheckedFile final : public storage::ReadableFile {
 public:
  CheckedFile(std::shared_ptr<ReadableFile> file, std::shared_ptr<const Checksums> checksums)
      : file_(std::move(file)), checksums_(std::move(checksums)) {}

  uint64_t size() const override { return file_->size(); }

  void Read(uint64_t offset, std::span<char> buffer) const override {
    // What lies past the blocks was checked when their checksums were read.
    const uint64_t end = std::clamp(checksums_->size, offset, offset + buffer.size());
    if (end - offset < buffer.size()) {
      file_->Read(end, buffer.subspan(end - offset));
    }
    if (end - offset <= kSmallReadBytes) {
      ReadByCopy(offset, buffer.first(end - offset));
      return;
    }
    const uint64_t head = RoundUp(offset) - offset;
    const uint64_t tail = RoundDown(end) - offset;
    ReadByCopy(offset, buffer.first(head));
    ReadBlocks(offset + head, buffer.subspan(head, tail - head));
    ReadByCopy(offset + tail, buffer.subspan(tail, end - offset - tail));
  }

 private:
  void ReadByCopy(uint64_t offset, std::span<char> buffer) const {
    if (buffer.empty()) {
      return;
    }
    const uint64_t start = RoundDown(offset);
    const uint64_t length = std::min(RoundUp(offset + buffer.size()), checksums_->size) - start;
    const auto blocks = std::make_unique_for_overwrite<char[]>(length);
    ReadBlocks(start, {blocks.get(), length});
    std::memcpy(buffer.data(), &blocks[offset - start], buffer.size());
  }

  void ReadBlocks(uint64_t offset, std::span<char> buffer) const {
    file_->Read(offset, buffer);
    for (size_t done = 0; done < buffer.size(); done += kBlockBytes) {
      const std::string_view block = std::string_view(buffer).substr(done, kBlockBytes);
      if (Crc32(block) != checksums_->blocks[(offset + done) / kBlockBytes]) {
        FailChecksum(checksums_->location, offset + done, offset + done + block.size());
      }
    }
  }

  const std::shared_ptr<ReadableFile> file_;
  const std::shared_ptr<const Checksums> checksums_;
};

/// A page whose checksum is wrong, by its bounds in the file.
using BadPage = std::optional<std::pair<uint64_t, uint64_t>>;

BadPage FindBadPage(const storage::ReadableFile& file, const ChunkLayout& chunk, bool& has_checksums) {
  enum : uint8_t { kStoredSize = 3, kChecksum };
  if (chunk.start > file.size() || chunk.size > file.size() - chunk.start) {
    return std::nullopt;
  }
  const std::string bytes = ReadRange(file, chunk.start, chunk.size);
  for (size_t done = 0; done < bytes.size();) {
    size_t size = 0;
    std::optional<uint32_t> checksum;
    done += ThriftValue::ReadStruct(std::string_view(bytes).substr(done), [&](int id, ThriftValue& value) {
      if (id == kStoredSize) {
        size = value.Integer();
      } else if (id == kChecksum) {
        checksum = static_cast<uint32_t>(value.Integer());
      }
    });
    const std::string_view page = std::string_view(bytes).substr(done, size);
    // Some old writers give a chunk too small a size.
    if (checksum && page.size() == size && Crc32(page) != *checksum) {
      return std::pair(chunk.start + done, chunk.start + done + size);
    }
    has_checksums = has_checksums || checksum;
    done += page.size();
  }
  return std::nullopt;
}

bool CheckPages(const storage::ReadableFile& file, std::string_view location) {
  bool has_checksums = false;
  BadPage bad;
  try {
    for (const FileLayout layout(file); const FileLayout::Group& group : layout.groups) {
      for (const ChunkLayout& chunk : group.chunks) {
        bad = bad ? bad : FindBadPage(file, chunk, has_checksums);
      }
    }
  } catch (const Error& error) {
    // Whether the file can be made sense of is for the decoder to say.
    if (error.kind() != ErrorKind::kIcebergBadData && error.kind() != ErrorKind::kNotSupported) {
      throw;
    }
  }
  if (bad) {
    FailChecksum(location, bad->first, bad->second);
  }
  return has_checksums;
}

}  // namespace

void ChecksumWriter::Add(std::string_view bytes) {
  while (!bytes.empty()) {
    if (size_ % kBlockBytes == 0) {
      blocks_.push_back(0);
    }
    const std::string_view part = bytes.substr(0, kBlockBytes - (size_ % kBlockBytes));
    blocks_.back() = Crc32(part, blocks_.back());
    size_ += part.size();
    bytes.remove_prefix(part.size());
  }
}

std::string ChecksumWriter::Finish(std::string_view footer) const {
  std::string bytes(reinterpret_cast<const char*>(blocks_.data()), std::span(blocks_).size_bytes());
  const Trailer trailer{.covered_bytes = size_, .checksum = Crc32(footer, Crc32(bytes))};
  return bytes.append(reinterpret_cast<const char*>(&trailer), sizeof trailer);
}

std::shared_ptr<const Checksums> Checksums::Read(const storage::ReadableFile& file, std::string_view location) {
  const uint64_t file_size = file.size();
  if (file_size < sizeof(Tail)) {
    return nullptr;
  }
  const auto tail = ReadAt<Tail>(file, file_size - sizeof(Tail));
  const uint64_t footer_bytes = tail.footer_bytes + sizeof(Tail);
  if (std::string_view(tail.magic) != kMagic || footer_bytes + sizeof(Trailer) > file_size) {
    return nullptr;
  }
  const uint64_t trailer_start = file_size - footer_bytes - sizeof(Trailer);
  const auto trailer = ReadAt<Trailer>(file, trailer_start);
  if (trailer.tag != Trailer::kTag) {
    return nullptr;
  }
  const uint64_t size = std::min(uint64_t{trailer.covered_bytes}, trailer_start);
  std::vector<uint32_t> blocks(RoundUp(size) / kBlockBytes);
  const std::span<char> table = BytesOf(std::span(blocks));
  if (size + table.size() != trailer_start) {
    FailChecksum(location, trailer_start, file_size);
  }
  const std::string rest = ReadRange(file, size, file_size - size);
  rest.copy(table.data(), table.size());
  if (Crc32(std::string_view(rest).substr(rest.size() - footer_bytes), Crc32(std::string_view(table))) !=
      trailer.checksum) {
    FailChecksum(location, size, file_size);
  }
  return std::make_shared<const Checksums>(std::string(location), size, std::move(blocks));
}

std::shared_ptr<storage::ReadableFile> Checked(std::shared_ptr<storage::ReadableFile> file,
                                               std::shared_ptr<const Checksums> checksums) {
  if (!checksums) {
    return file;
  }
  return std::make_shared<CheckedFile>(std::move(file), std::move(checksums));
}

bool CheckWholeFile(const std::shared_ptr<storage::ReadableFile>& file, std::string_view location) {
  const std::shared_ptr<const Checksums> checksums = Checksums::Read(*file, location);
  if (!checksums) {
    return CheckPages(*file, location);
  }
  const CheckedFile checked(file, checksums);
  for (uint64_t offset = 0; offset < checksums->size; offset += kLargeReadBytes) {
    ReadRange(checked, offset, std::min(kLargeReadBytes, checksums->size - offset));
  }
  return true;
}

}  // namespace varve::parquet
