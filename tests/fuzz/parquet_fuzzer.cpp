// What we read of Parquet ourselves: footers, checksums, pages and variants.

#include "fuzz/harness.h"
#include "fuzz/memory_files.h"
#include "parquet/checksums.h"
#include "parquet/column_reader.h"
#include "parquet/excerpt.h"
#include "parquet/footer.h"
#include "parquet/variant_json.h"

namespace varve::fuzz {
namespace {

using namespace parquet;

/// Takes pieces with gaps between them, as a scan with a filter does.
void TryChunk(const MemoryFile& file, const LeafLayout& leaf, const ChunkLayout& chunk, uint64_t row_count) {
  ColumnReader reader(file, leaf, chunk);
  for (uint64_t row = 0; row < std::min<uint64_t>(row_count, 100); row += 2) {
    const ColumnPiece& piece = reader.Read(row, 9);
    const size_t values = piece.defined.empty() ? piece.rows : std::ranges::count(piece.defined, 1);
    Check(piece.rows > 0 && piece.codes.size() + piece.plain.count == values, "each defined row has a value");
    for (const uint32_t code : piece.codes) {
      Check(code < reader.dictionary().count, "a code is in the dictionary");
    }
    row += piece.rows;
  }
}

void TryFile(const MemoryFile& file) {
  Accepts([&] { ReadFooter(file); });
  Accepts([&] { Checksums::Read(file, "input"); });
  const FileLayout layout(file);
  for (const FileLayout::Group& group : layout.groups) {
    for (size_t i = 0; i < layout.leaves.size(); ++i) {
      if (ColumnReader::CanRead(layout.leaves[i], group.chunks[i])) {
        Accepts([&] { TryChunk(file, layout.leaves[i], group.chunks[i], group.row_count); });
      }
    }
  }
  std::vector<uint32_t> positions = {0, 2, 3, 29};
  std::erase_if(positions, [&](uint32_t position) { return position >= layout.row_count; });
  MakeExcerpt(file, layout, positions);
}

void TryJson(std::string_view json) {
  const Variant variant = VariantFromJson(json);
  Check(Accepts([&] { VariantToJson(variant.metadata, variant.value); }), "a variant that we wrote can be read");
}

}  // namespace

/// The first byte says what follows: `j` JSON, and `v` the length of a variant's metadata, that, and its value.
void Try(std::string_view input) {
  Accepts([&] {
    if (input.starts_with('j')) {
      TryJson(input.substr(1));
    } else if (input.starts_with('v') && input.size() > 1) {
      const std::string_view metadata = input.substr(2, static_cast<uint8_t>(input[1]));
      VariantToJson(metadata, input.substr(2 + metadata.size()));
    } else {
      TryFile(MemoryFile(input));
    }
  });
}

std::vector<std::string> Seeds() {
  const std::string json = R"({"a":[1,300,70000,5000000000,1.5,1e300,null,true],"b":{"c":"text","a":-0.0}})";
  const Variant variant = VariantFromJson(json);
  return {"j" + json, std::string{'v', static_cast<char>(variant.metadata.size())} + variant.metadata + variant.value};
}

std::vector<std::string> Words() { return {}; }

}  // namespace varve::fuzz
