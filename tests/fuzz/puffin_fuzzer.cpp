// Puffin files, and the deletion vectors and sketches in them.
//
// An input is a whole file, or a letter and a part around which lengths and checksums are made right: `f` a footer,
// `s` a sketch, and `d` a count of positions in two bytes and their bitmaps.

#include <bit>
#include <cstring>

#include "avro/compression.h"
#include "fuzz/harness.h"
#include "fuzz/memory_files.h"
#include "iceberg/deletion_vector.h"
#include "iceberg/statistics.h"

namespace varve::fuzz {
namespace {

using namespace iceberg;

constexpr std::string_view kVectorMagic = "\xD1\xD3\x39\x64";
constexpr size_t kTrailerSize = 12;

template <typename Number>
std::string BytesOf(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

/// One for each kind of container in a bitmap.
std::vector<roaring::Roaring> SamplePositions() {
  std::vector<roaring::Roaring> samples = {{1, 5, 70'000}, {3}, {}};
  samples[1].addRange(10, 500);
  for (uint32_t position = 0; position < 8200; position += 2) {
    samples[2].add(position);
  }
  return samples;
}

PuffinBlob SampleSketch(const std::vector<int64_t>& values) {
  ThetaSketch sketch;
  sketch.Add<int64_t>({TypeId::kLong}, values);
  return SketchBlob(1, sketch, {});
}

const PuffinFile& SampleFile() {
  static const PuffinFile file =
      EncodePuffin(std::vector{EncodeDeletionVector("d", SamplePositions()[0]), SampleSketch({1, 2, 3})});
  return file;
}

/// Where the sample's JSON starts.
size_t FooterStart() { return SampleFile().bytes.size() - SampleFile().footer_size + 4; }

void TrySketch(std::string_view compact) {
  ThetaSketch sketch;
  if (sketch.Merge(compact)) {
    ThetaSketch copy;
    Check(copy.Merge(sketch.ToCompact()) && copy.Estimate() == sketch.Estimate() && copy.Estimate() >= 0,
          "a sketch reads back as it was written");
  }
}

void TryVector(std::string_view blob, int64_t count) {
  const DataFile file{.record_count = count, .content_offset = 0, .content_size = std::ssize(blob)};
  const roaring::Roaring positions = ReadDeletionVector(MemoryFile(blob), file);
  Check(
      std::distance(positions.begin(), positions.end()) == count && std::is_sorted(positions.begin(), positions.end()),
      "a vector has as many positions as it says, in order");
  EncodeDeletionVector("d", positions);
}

void TryFile(std::string_view bytes) {
  const std::vector<PuffinBlob> blobs = ReadPuffin(MemoryFile(bytes), "input");
  DistinctCountsOf(MoveStatistics(DescribeStatistics(1, "copy", EncodePuffin(blobs), blobs), 2));
  for (const PuffinBlob& blob : blobs) {
    if (SketchedField(blob)) {
      TrySketch(blob.bytes);
    } else {
      TryVector(blob.bytes, 3);
    }
  }
}

}  // namespace

void Try(std::string_view input) {
  const std::string_view part = input.substr(input.empty() ? 0 : 1);
  Accepts([&] {
    if (input.starts_with('s')) {
      TrySketch(part);
    } else if (input.starts_with('f')) {
      TryFile(SampleFile().bytes.substr(0, FooterStart()).append(part) + BytesOf<uint64_t>(part.size()) + "PFA1");
    } else if (uint16_t count = 0; input.starts_with('d') && part.size() >= sizeof count) {
      std::memcpy(&count, part.data(), sizeof count);
      const std::string body = std::string(kVectorMagic).append(part.substr(sizeof count));
      TryVector(BytesOf(std::byteswap<uint32_t>(body.size())) + body + BytesOf(std::byteswap(avro::Crc32(body))),
                count);
    } else {
      TryFile(input);
    }
  });
}

std::vector<std::string> Seeds() {
  const std::string& file = SampleFile().bytes;
  TryFile(file);
  std::vector<std::string> seeds = {file, "f" + file.substr(FooterStart(), file.size() - FooterStart() - kTrailerSize),
                                    "s" + SampleSketch({}).bytes, "s" + SampleSketch({1, 2, 3}).bytes};
  for (const roaring::Roaring& positions : SamplePositions()) {
    const std::string blob = EncodeDeletionVector("d", positions).bytes;
    seeds.push_back("d" + BytesOf<uint16_t>(positions.cardinality()) + blob.substr(8, blob.size() - 12));
  }
  return seeds;
}

std::vector<std::string> Words() { return JsonWords(); }

}  // namespace varve::fuzz
