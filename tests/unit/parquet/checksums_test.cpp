#include "parquet/checksums.h"

#include <gmock/gmock.h>

#include "support/fails_with.h"

namespace varve::parquet {
namespace {

class TextFile final : public storage::ReadableFile {
 public:
  explicit TextFile(std::string bytes) : bytes_(std::move(bytes)) {}

  uint64_t size() const override { return bytes_.size(); }

  void Read(uint64_t offset, std::span<char> buffer) const override {
    ASSERT_EQ(bytes_.copy(buffer.data(), buffer.size(), offset), buffer.size());
  }

 private:
  std::string bytes_;
};

std::string FileWithBody(size_t size) {
  std::string body(size, '\0');
  for (size_t i = 0; i < size; ++i) {
    body[i] = static_cast<char>(i % 251);
  }
  ChecksumWriter writer;
  writer.Add(std::string_view(body).substr(0, 3));
  writer.Add(std::string_view(body).substr(3));
  const std::string footer("footer\x06\0\0\0PAR1", 14);
  return body + writer.Finish(footer) + footer;
}

std::string ReadChecked(const std::string& bytes, size_t offset, size_t length) {
  const auto file = std::make_shared<TextFile>(bytes);
  std::string read(length, '\0');
  Checked(file, Checksums::Read(*file, "x.parquet"))->Read(offset, read);
  return read;
}

std::string Flipped(std::string bytes, size_t offset) {
  bytes[offset] ^= 1;
  return bytes;
}

auto IsCorrupt() { return FailsWith(ErrorKind::kIcebergBadData, "x.parquet"); }

TEST(Checksums, GiveAnyRangeOfASoundFile) {
  for (const size_t size : {81'920, 82'000}) {
    const std::string bytes = FileWithBody(size);
    const std::vector<size_t> places = {0, 1, 4095, 4096, 4097, 70'000, size - 1, size, size + 1, bytes.size()};
    for (const size_t start : places) {
      for (const size_t end : places) {
        if (start <= end) {
          ASSERT_EQ(ReadChecked(bytes, start, end - start), bytes.substr(start, end - start));
        }
      }
    }
  }
}

TEST(Checksums, FailJustTheReadsThatTouchAChangedBlock) {
  const std::string bytes = FileWithBody(82'000);
  for (const size_t offset : {0, 4096, 40'000, 81'999}) {
    EXPECT_THAT([&] { ReadChecked(Flipped(bytes, offset), offset, 1); }, IsCorrupt());
    EXPECT_THAT([&] { ReadChecked(Flipped(bytes, offset), 1, 81'998); }, IsCorrupt());
    EXPECT_EQ(ReadChecked(Flipped(bytes, offset), 8192, 100), bytes.substr(8192, 100));
  }
}

TEST(Checksums, CoverThemselvesAndTheFooter) {
  const std::string bytes = FileWithBody(100);
  const size_t tag = bytes.find("VarveCRC");
  for (size_t offset = 100; offset < bytes.size() - 8; ++offset) {
    if (offset < tag || offset >= tag + 8) {
      EXPECT_THAT([&] { ReadChecked(Flipped(bytes, offset), 0, 0); }, IsCorrupt()) << offset;
    }
  }
}

}  // namespace
}  // namespace varve::parquet
