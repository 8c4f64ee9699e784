#include "avro/compression.h"

#include <libdeflate.h>
#include <snappy.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <span>

#include "avro/encoding.h"
#include "base/error.h"

namespace varve::avro {
namespace {

constexpr size_t kTypicalRatio = 16;
constexpr int kFastestLevel = 1;

enum class Outcome : uint8_t { kDone, kNeedsRoom, kCorrupt };

struct Attempt {
  Outcome outcome = Outcome::kCorrupt;
  size_t size = 0;
};

/// Gives `attempt` more and more room at the end of `output`, for blocks do not say how much they hold.
void AppendGrowing(std::string& output, size_t room, const std::function<Attempt(std::span<char>)>& attempt) {
  const size_t start = output.size();
  for (;; room = (room + 1) * 4) {
    room = std::min(room, kMaxDecompressedSize - start);
    Attempt result;
    output.resize_and_overwrite(start + room, [&](char* bytes, size_t) {
      result = attempt({bytes + start, room});
      return start + (result.outcome == Outcome::kDone ? result.size : 0);
    });
    if (result.outcome == Outcome::kDone) {
      return;
    }
    if (result.outcome == Outcome::kCorrupt) {
      FailCorrupt("its compressed data is corrupt");
    }
    if (start + room == kMaxDecompressedSize) {
      FailCorrupt("it holds more than the limit of 1 GiB");
    }
  }
}

void Inflate(decltype(libdeflate_deflate_decompress) inflate, std::string_view block, std::string& output) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!state) {
    throw std::bad_alloc();
  }
  AppendGrowing(output, block.size() * kTypicalRatio, [&](std::span<char> room) -> Attempt {
    size_t size = 0;
    const libdeflate_result result = inflate(state.get(), block.data(), block.size(), room.data(), room.size(), &size);
    if (result == LIBDEFLATE_SUCCESS) {
      return {Outcome::kDone, size};
    }
    return {result == LIBDEFLATE_INSUFFICIENT_SPACE ? Outcome::kNeedsRoom : Outcome::kCorrupt};
  });
}

std::string Compress(decltype(libdeflate_deflate_compress) compress, std::string_view block) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> state(
      libdeflate_alloc_compressor(kFastestLevel), libdeflate_free_compressor);
  if (!state) {
    throw std::bad_alloc();
  }
  std::string output;
  // Gzip is deflate with a header, so its bound serves for both.
  output.resize_and_overwrite(libdeflate_gzip_compress_bound(state.get(), block.size()), [&](char* to, size_t room) {
    return compress(state.get(), block.data(), block.size(), to, room);
  });
  return output;
}

Attempt TryZstandard(std::string_view block, std::span<char> room) {
  const size_t size = ZSTD_decompress(room.data(), room.size(), block.data(), block.size());
  if (ZSTD_isError(size) == 0) {
    return {Outcome::kDone, size};
  }
  return {ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall ? Outcome::kNeedsRoom : Outcome::kCorrupt};
}

/// The block ends with the big-endian CRC-32 of what it holds.
Attempt TrySnappy(std::string_view block, std::span<char> room) {
  uint32_t checksum = 0;
  if (block.size() < sizeof checksum) {
    return {Outcome::kCorrupt};
  }
  const size_t length = block.size() - sizeof checksum;
  std::memcpy(&checksum, block.data() + length, sizeof checksum);
  size_t size = 0;
  if (!snappy::GetUncompressedLength(block.data(), length, &size)) {
    return {Outcome::kCorrupt};
  }
  if (size > room.size()) {
    return {snappy::IsValidCompressedBuffer(block.data(), length) ? Outcome::kNeedsRoom : Outcome::kCorrupt};
  }
  const bool sound = snappy::RawUncompress(block.data(), length, room.data()) &&
                     libdeflate_crc32(0, room.data(), size) == std::byteswap(checksum);
  return {sound ? Outcome::kDone : Outcome::kCorrupt, size};
}

Attempt TryCopy(std::string_view block, std::span<char> room) {
  if (block.size() > room.size()) {
    return {Outcome::kNeedsRoom};
  }
  return {Outcome::kDone, block.copy(room.data(), block.size())};
}

}  // namespace

void Decompress(std::string_view codec, std::string_view block, std::string& output) {
  if (codec == "null") {
    AppendGrowing(output, block.size(), std::bind_front(TryCopy, block));
  } else if (codec == "deflate") {
    Inflate(libdeflate_deflate_decompress, block, output);
  } else if (codec == "snappy") {
    AppendGrowing(output, block.size() * kTypicalRatio, std::bind_front(TrySnappy, block));
  } else if (codec == "zstandard") {
    AppendGrowing(output, block.size() * kTypicalRatio, std::bind_front(TryZstandard, block));
  } else {
    Fail(ErrorKind::kNotSupported, "Avro codec '{}' is not supported", codec);
  }
}

std::string Deflate(std::string_view block) { return Compress(libdeflate_deflate_compress, block); }

std::string Zstandard(std::string_view bytes) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size = ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), kFastestLevel);
  if (ZSTD_isError(size) != 0) {
    throw std::bad_alloc();
  }
  frame.resize(size);
  return frame;
}

std::string Gzip(std::string_view bytes) { return Compress(libdeflate_gzip_compress, bytes); }

std::string GunzipIfCompressed(std::string bytes) {
  if (!bytes.starts_with("\x1F\x8B")) {
    return bytes;
  }
  std::string output;
  Inflate(libdeflate_gzip_decompress, bytes, output);
  return output;
}

uint32_t Crc32(std::string_view bytes, uint32_t before) {
  return bytes.empty() ? before : libdeflate_crc32(before, bytes.data(), bytes.size());
}

}  // namespace varve::avro
