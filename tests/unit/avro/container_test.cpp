#include "avro/container.h"

#include <gmock/gmock.h>

#include <random>

#include "avro/compression.h"
#include "support/fails_with.h"

namespace varve::avro {
namespace {

using namespace std::string_view_literals;

auto IsCorrupt(const std::string& why = "") { return FailsWith(ErrorKind::kIcebergInvalidMetadata, why); }

TEST(AvroEncoding, WritesNumbersAsZigZagVarints) {
  Encoder output;
  for (const int64_t number : {0, -1, 1, -64, 64}) {
    output.WriteLong(number);
  }
  EXPECT_EQ(output.bytes(), "\x00\x01\x02\x7F\x80\x01"sv);
}

TEST(AvroEncoding, RefusesWhatRunsPastTheEnd) {
  EXPECT_THAT([] { Decoder("\x80").ReadLong(); }, IsCorrupt());
  EXPECT_THAT([] { Decoder(std::string(11, '\x80')).ReadLong(); }, IsCorrupt());
  EXPECT_THAT([] { Decoder("\x06xy").ReadBytes(); }, IsCorrupt());
  EXPECT_THAT([] { Decoder("\x01xy").ReadBytes(); }, IsCorrupt());
}

TEST(AvroEncoding, SkipsExactlyOneMapOfCounts) {
  const Schema map = Schema::Parse(R"({"type": "array", "items": {"type": "record", "name": "pair", "fields": [
      {"name": "key", "type": "int"}, {"name": "value", "type": "long"}]}})");
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int count = 1; count < 100; ++count) {
    Encoder output;
    output.WriteLong(count);
    for (int i = 0; i < 2 * count; ++i) {
      const auto bits = static_cast<int64_t>(random());
      output.WriteLong(bits >> (random() % 64));
    }
    output.WriteLong(0);
    output.WriteBytes("what follows");
    Decoder input(output.bytes());
    input.Skip(map);
    ASSERT_EQ(input.ReadBytes(), "what follows");
  }
}

TEST(AvroSchema, ResolvesNamesUnionsAndIds) {
  const Schema record = Schema::Parse(R"({"type": "record", "name": "r", "fields": [
      {"name": "a", "field-id": 7, "type": [{"type": "fixed", "name": "n.f", "size": 3}, "null"]},
      {"name": "b", "field-id": 5, "type": ["null", "f"]}]})");
  EXPECT_EQ(record.FindField(7)->null_branch, 1);
  EXPECT_EQ(record.FindField(5)->null_branch, 0);
  EXPECT_EQ(record.FindField(5)->size, 3);
  EXPECT_EQ(record.FindField(6), nullptr);
}

TEST(AvroSchema, RefusesATypeThatHoldsItself) {
  const std::string endless = R"({"type": "record", "name": "r", "fields": [{"name": "a", "type": "r"}]})";
  EXPECT_THAT([&] { Schema::Parse(endless); }, IsCorrupt("too deep"));
}

TEST(AvroContainer, KeepsRecordsAcrossBlocks) {
  for (const int count : {0, 3, 3000}) {
    ContainerWriter writer;
    for (int i = 0; i < count; ++i) {
      writer.StartRecord().WriteBytes(std::string(1000, 'x') + std::to_string(i));
    }
    const Container container = Container::Read(writer.Finish(R"({"type": "string"})", {{"mine", "kept"}}));
    EXPECT_EQ(container.metadata.at("mine"), "kept");
    ASSERT_EQ(container.record_count, count);
    Decoder input(container.records);
    for (int i = 0; i < count; ++i) {
      ASSERT_EQ(input.ReadBytes().substr(1000), std::to_string(i));
    }
  }
}

TEST(AvroCompression, ReadsEachCodec) {
  std::string output;
  Decompress("null", "0", output);
  Decompress("deflate", Deflate("abc"), output);
  // One literal, then the CRC-32 of its digits.
  Decompress("snappy",
             "\x09\x20"
             "123456789"
             "\xCB\xF4\x39\x26",
             output);
  // A frame of one raw block.
  Decompress("zstandard", "\x28\xB5\x2F\xFD\x20\x02\x11\x00\x00yz"sv, output);
  EXPECT_EQ(output, "0abc123456789yz");
  EXPECT_THAT(
      [&] {
        Decompress("snappy",
                   "\x09\x20"
                   "123456780"
                   "\xCB\xF4\x39\x26",
                   output);
      },
      IsCorrupt());
  EXPECT_THAT([&] { Decompress("xz", "", output); }, FailsWith(ErrorKind::kNotSupported, "xz"));
}

}  // namespace
}  // namespace varve::avro
