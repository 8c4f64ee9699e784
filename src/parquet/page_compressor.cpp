#include "parquet/page_compressor.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace varve::parquet {
namespace {

/// Whoever asks for a higher level wants the smallest files.
constexpr int kHighestHastyLevel = 1;
constexpr size_t kLongestPeriod = 32;
/// The search must save one byte in this many.
constexpr size_t kLeastGain = 32;

// The format is that of RFC 8878.
constexpr size_t kBlockBytes = size_t{128} << 10;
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

class FrameWriter {
 public:
  FrameWriter(size_t content_size, std::string& output) : output_(output), left_(content_size) {
    constexpr uint32_t kMagicNumber = 0xFD2FB528;
    constexpr uint8_t kOneSegmentWithSize = 0xA0;
    output_.clear();
    Put(kMagicNumber, 4);
    Put(kOneSegmentWithSize, 1);
    Put(content_size, 4);
  }

  void AddRaw(std::string_view bytes) {
    for (size_t first = 0; first < bytes.size(); first += kBlockBytes) {
      const std::string_view block = bytes.substr(first, kBlockBytes);
      const size_t start = StartBlock();
      output_ += block;
      EndBlock(start, kRawBlock, block.size());
    }
  }

  /// Each integer is its low bytes, and a match of the rest with the integer before. Since all these sequences are the
  /// same, they take no bits.
  void AddLongs(std::string_view longs, size_t low_bytes, bool is_leading) {
    constexpr uint8_t kRawLiterals = 0b1100;
    constexpr uint8_t kOneSymbolEach = 0b01010100;
    const size_t count = longs.size() / kLong;
    const size_t start = StartBlock();
    Put(((count * low_bytes) << 4) | kRawLiterals, 3);
    const size_t literals = output_.size();
    output_.resize_and_overwrite(literals + (count * low_bytes) + kLong, [&](char* bytes, size_t /*room*/) {
      for (size_t i = 0; i < count; ++i) {
        std::memcpy(bytes + literals + (i * low_bytes), &longs[i * kLong], kLong);
      }
      return literals + (count * low_bytes);
    });
    if (count >= 0x80) {
      Put(0x80 | (count >> 8), 1);
    }
    Put(count, 1);
    Put(kOneSymbolEach, 1);
    Put(low_bytes, 1);
    // The code 3, with the extra bits 011, is a distance of 8. The code 0 repeats the latest distance.
    Put(is_leading ? 3 : 0, 1);
    Put(kLong - low_bytes - kShortestMatch, 1);
    if (is_leading) {
      Put(03333333333333333, kLeadingLongs * 3 / 8);
    }
    Put(1, 1);  // Ends the bits.
    EndBlock(start, kCompressedBlock, longs.size());
  }

 private:
  static constexpr size_t kHeaderBytes = 3;

  void Put(uint64_t number, size_t width) { output_.append(reinterpret_cast<const char*>(&number), width); }

  size_t StartBlock() { return output_.append(kHeaderBytes, '\0').size(); }

  void EndBlock(size_t start, BlockType type, size_t content_size) {
    left_ -= content_size;
    const uint64_t header = ((output_.size() - start) << 3) | (type << 1) | (left_ == 0 ? 1 : 0);
    std::memcpy(&output_[start - kHeaderBytes], &header, kHeaderBytes);
  }

  std::string& output_;
  size_t left_;
};

void WriteFrame(std::string_view page, size_t long_count, size_t low_bytes, std::string& output) {
  FrameWriter frame(page.size(), output);
  size_t next = page.size() - (low_bytes > 0 ? (long_count - 1) * kLong : 0);
  frame.AddRaw(page.substr(0, next));
  for (bool is_leading = true; next < page.size(); is_leading = false) {
    const std::string_view block = page.substr(next, is_leading ? kLeadingLongs * kLong : kBlockBytes);
    frame.AddLongs(block, low_bytes, is_leading);
    next += block.size();
  }
}

}  // namespace

std::string_view PageCompressor::Compress(std::string_view page, size_t long_count) {
  thread_local std::string searched;
  thread_local std::string copied;
  const auto search = [&] {
    compression_.Compress(page, searched);
    return std::string_view(searched);
  };
  if (compression_.codec != Codec::kZstd || compression_.level > kHighestHastyLevel || page.empty()) {
    return search();
  }
  const bool trusts_trial = pages_left_ > 0;
  pages_left_ -= trusts_trial ? 1 : 0;
  if (trusts_trial && search_pays_) {
    return search();
  }
  const size_t low_bytes = CountLowBytes(page.substr(page.size() - (long_count * kLong)));
  WriteFrame(page, long_count, low_bytes, copied);
  if (trusts_trial && low_bytes == low_bytes_) {
    return copied;
  }
  const bool pays = search().size() < copied.size() - (copied.size() / kLeastGain);
  period_ = pays == search_pays_ ? std::min((2 * period_) + 1, kLongestPeriod) : 1;
  pages_left_ = period_;
  search_pays_ = pays;
  low_bytes_ = low_bytes;
  return pays ? searched : copied;
}

}  // namespace varve::parquet
