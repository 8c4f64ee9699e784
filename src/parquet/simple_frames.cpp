#include "parquet/simple_frames.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

namespace varve::parquet {
namespace {

// The format is that of RFC 8878.
constexpr size_t kBlockBytes = size_t{128} << 10;
constexpr size_t kBlockHeaderBytes = 3;
constexpr size_t kLiteralsHeaderBytes = 3;
constexpr size_t kShortestMatch = 3;
enum BlockType : uint8_t { kRawBlock = 0, kCompressedBlock = 2 };

constexpr size_t kLong = sizeof(uint64_t);
/// So many integers follow the first in a block of their own, which brings their distance into use.
constexpr size_t kLeadingLongs = 16;

uint64_t LongAt(const char* bytes) {
  uint64_t number = 0;
  std::memcpy(&number, bytes, kLong);
  return number;
}

/// The number of low bytes in which the integers differ, or zero if too few of the others are alike.
size_t CountLowBytes(std::string_view longs) {
  if (longs.size() <= (1 + kLeadingLongs) * kLong) {
    return 0;
  }
  uint64_t differing = 1;
  for (size_t i = 0; i < longs.size(); i += kLong) {
    differing |= LongAt(&longs[i]) ^ LongAt(longs.data());
  }
  const size_t count = (std::bit_width(differing) + 7) / 8;
  return count + kShortestMatch <= kLong ? count : 0;
}

std::string BytesOf(uint64_t number, size_t width) { return {reinterpret_cast<const char*>(&number), width}; }

std::string FrameHeader(size_t content_size) {
  constexpr uint32_t kMagicNumber = 0xFD2FB528;
  constexpr uint8_t kOneSegmentWithSize = 0xA0;
  return BytesOf(kMagicNumber, 4) + BytesOf(kOneSegmentWithSize, 1) + BytesOf(content_size, 4);
}

std::string LiteralsHeader(size_t size) {
  constexpr uint8_t kRawLiterals = 0b1100;
  return BytesOf((size << 4) | kRawLiterals, kLiteralsHeaderBytes);
}

/// Each integer is its low bytes, and a match of the rest with the integer before. Since all these sequences are the
/// same, they take no bits.
std::string Sequences(size_t count, size_t low_bytes, bool is_leading) {
  constexpr uint8_t kOneSymbolEach = 0b01010100;
  std::string bytes;
  if (count >= 0x80) {
    bytes += BytesOf(0x80 | (count >> 8), 1);
  }
  bytes += BytesOf(count, 1);
  bytes += BytesOf(kOneSymbolEach, 1);
  bytes += BytesOf(low_bytes, 1);
  // The code 3, with the extra bits 011, is a distance of 8. The code 0 repeats the latest distance.
  bytes += BytesOf(is_leading ? 3 : 0, 1);
  bytes += BytesOf(kLong - low_bytes - kShortestMatch, 1);
  if (is_leading) {
    bytes += BytesOf(03333333333333333, kLeadingLongs * 3 / 8);
  }
  bytes += BytesOf(1, 1);  // Ends the bits.
  return bytes;
}

/// The integers of a block go to `next`, after one that is there. Returns their bytes, or zero for any other block.
size_t ReadLongs(std::string_view block, bool is_leading, char* next, size_t room) {
  // The count of literals for each sequence is so far from the end.
  const size_t distance = is_leading ? 4 + (kLeadingLongs * 3 / 8) : 4;
  if (block.size() < std::max(distance, kLong)) {
    return 0;
  }
  const size_t low_bytes = static_cast<uint8_t>(block[block.size() - distance]);
  const size_t literals = (LongAt(block.data()) & 0xFFFFFF) >> 4;
  if (low_bytes == 0 || low_bytes + kShortestMatch > kLong || literals + kLiteralsHeaderBytes > block.size()) {
    return 0;
  }
  const size_t count = literals / low_bytes;
  if (count * kLong > std::min(room, kBlockBytes) || (is_leading && count != kLeadingLongs) ||
      !block.starts_with(LiteralsHeader(count * low_bytes)) ||
      block.substr(kLiteralsHeaderBytes + literals) != Sequences(count, low_bytes, is_leading)) {
    return 0;
  }
  const uint64_t high = LongAt(next - kLong) >> (8 * low_bytes) << (8 * low_bytes);
  const uint64_t mask = (uint64_t{1} << (8 * low_bytes)) - 1;
  // The sequences take at least six bytes, so all but the last of these reads stay within the block.
  const char* low = block.data() + kLiteralsHeaderBytes;
  for (size_t i = 0; i < count; ++i, low += low_bytes) {
    const uint64_t number = high | ((i + 1 < count ? LongAt(low) : LongAt(low - 1) >> 8) & mask);
    std::memcpy(next + (i * kLong), &number, kLong);
  }
  return count * kLong;
}

class FrameWriter {
 public:
  FrameWriter(size_t content_size, std::string& output) : output_(output), left_(content_size) {
    output_ = FrameHeader(content_size);
  }

  void AddRaw(std::string_view bytes) {
    for (size_t first = 0; first < bytes.size(); first += kBlockBytes) {
      const std::string_view block = bytes.substr(first, kBlockBytes);
      const size_t start = StartBlock();
      output_ += block;
      EndBlock(start, kRawBlock, block.size());
    }
  }

  void AddLongs(std::string_view longs, size_t low_bytes, bool is_leading) {
    const size_t count = longs.size() / kLong;
    const size_t start = StartBlock();
    output_ += LiteralsHeader(count * low_bytes);
    const size_t literals = output_.size();
    output_.resize_and_overwrite(literals + (count * low_bytes) + kLong, [&](char* bytes, size_t /*room*/) {
      for (size_t i = 0; i < count; ++i) {
        std::memcpy(bytes + literals + (i * low_bytes), &longs[i * kLong], kLong);
      }
      return literals + (count * low_bytes);
    });
    output_ += Sequences(count, low_bytes, is_leading);
    EndBlock(start, kCompressedBlock, longs.size());
  }

 private:
  size_t StartBlock() { return output_.append(kBlockHeaderBytes, '\0').size(); }

  void EndBlock(size_t start, BlockType type, size_t content_size) {
    left_ -= content_size;
    const uint64_t header = ((output_.size() - start) << 3) | (type << 1) | (left_ == 0 ? 1 : 0);
    std::memcpy(&output_[start - kBlockHeaderBytes], &header, kBlockHeaderBytes);
  }

  std::string& output_;
  size_t left_;
};

}  // namespace

size_t WriteSimpleFrame(std::string_view page, size_t long_count, std::string& output) {
  const size_t low_bytes = CountLowBytes(page.substr(page.size() - (long_count * kLong)));
  FrameWriter frame(page.size(), output);
  size_t next = page.size() - (low_bytes > 0 ? (long_count - 1) * kLong : 0);
  frame.AddRaw(page.substr(0, next));
  for (bool is_leading = true; next < page.size(); is_leading = false) {
    const std::string_view block = page.substr(next, is_leading ? kLeadingLongs * kLong : kBlockBytes);
    frame.AddLongs(block, low_bytes, is_leading);
    next += block.size();
  }
  return low_bytes;
}

bool ReadSimpleFrame(std::string_view frame, std::span<char> page) {
  const std::string frame_header = FrameHeader(page.size());
  if (!frame.starts_with(frame_header)) {
    return false;
  }
  frame.remove_prefix(frame_header.size());
  size_t done = 0;
  bool is_leading = true;
  while (frame.size() >= kBlockHeaderBytes) {
    uint32_t header = 0;
    std::memcpy(&header, frame.data(), kBlockHeaderBytes);
    const std::string_view block = frame.substr(kBlockHeaderBytes, header >> 3);
    frame.remove_prefix(kBlockHeaderBytes + block.size());
    const uint32_t type = (header >> 1) & 3;
    size_t size = 0;
    if (type == kRawBlock && block.size() <= page.size() - done) {
      size = block.copy(page.data() + done, block.size());
    } else if (type == kCompressedBlock && done >= kLong) {
      size = ReadLongs(block, std::exchange(is_leading, false), page.data() + done, page.size() - done);
    }
    done += size;
    if (size == 0 || block.size() != header >> 3) {
      return false;
    }
    if ((header & 1) != 0) {
      return frame.empty() && done == page.size();
    }
  }
  return false;
}

}  // namespace varve::parquet
