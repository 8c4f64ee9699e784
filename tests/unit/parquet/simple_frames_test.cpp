#include "parquet/simple_frames.h"

#include <gmock/gmock.h>
#include <zstd.h>

#include <random>

namespace varve::parquet {
namespace {

std::optional<std::string> ByZstd(std::string_view frame, size_t size) {
  std::string page(size, '\0');
  return ZSTD_decompress(page.data(), size, frame.data(), frame.size()) == size ? std::optional(page) : std::nullopt;
}

std::optional<std::string> ByUs(std::string_view frame, size_t size) {
  // Copies of just the right size let a sanitizer see any step outside them.
  const std::vector<char> exact(frame.begin(), frame.end());
  std::vector<char> page(size);
  return ReadSimpleFrame({exact.data(), exact.size()}, page) ? std::optional(std::string(page.data(), size))
                                                             : std::nullopt;
}

std::string MakePage(size_t prefix, size_t count, size_t low_bytes) {
  std::mt19937_64 random(count);
  std::string page(prefix, 'p');
  for (size_t i = 0; i < count; ++i) {
    const uint64_t number = 0xF1E2D3C4B5A69788 ^ (random() >> (64 - (8 * low_bytes)));
    page.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  return page;
}

TEST(SimpleFrames, AreWhatZstdReads) {
  for (const size_t prefix : {0, 7, 140'000}) {
    for (const size_t count : {1, 17, 18, 19, 144, 145, 4096, 16'401, 16'402, 40'000}) {
      for (size_t low_bytes = 1; low_bytes <= 8; ++low_bytes) {
        const std::string page = MakePage(prefix, count, low_bytes);
        std::string frame;
        EXPECT_EQ(WriteSimpleFrame(page, count, frame), count > 17 && low_bytes <= 5 ? low_bytes : 0);
        ASSERT_TRUE(ByZstd(frame, page.size()) == page) << prefix << ' ' << count << ' ' << low_bytes;
        ASSERT_TRUE(ByUs(frame, page.size()) == page) << prefix << ' ' << count << ' ' << low_bytes;
      }
    }
  }
}

TEST(SimpleFrames, ADamagedOneIsLeftToZstdOrReadAsItWould) {
  const std::string page = MakePage(3, 30, 2);
  std::string frame;
  WriteSimpleFrame(page, 30, frame);
  for (size_t bit = 0; bit < frame.size() * 8; ++bit) {
    std::string damaged = frame;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << (bit % 8)));
    if (const std::optional<std::string> ours = ByUs(damaged, page.size())) {
      EXPECT_EQ(ours, ByZstd(damaged, page.size())) << bit;
    }
    EXPECT_EQ(ByUs(frame.substr(0, bit / 8), page.size()), std::nullopt);
  }
}

}  // namespace
}  // namespace varve::parquet
