#include "parquet/excerpt.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/parallel.h"
#include "parquet/chunk_rows.h"
#include "parquet/column_encoder.h"
#include "parquet/runs.h"
#include "parquet/thrift.h"
#include "parquet/thrift_fields.h"

namespace varve::parquet {
namespace {

using enum footer_fields::FileField;
using enum footer_fields::GroupField;
using enum footer_fields::ChunkField;
using enum footer_fields::MetadataField;

/// With fewer rows for it, another thread costs more than it saves.
constexpr size_t kRowsPerThread = 8;
constexpr size_t kMostPageBytes = size_t{1} << 30;

/// Appends the rows as one page that is plain and not compressed, and the account of it to `chunks`.
void AppendChunk(const LeafLayout& leaf, const LeafRows& rows, std::string& file, std::string& chunks) {
  std::string page;
  AppendLevels(rows.repetitions, leaf.max_repetition, page);
  AppendLevels(rows.definitions, leaf.max_definition, page);
  if (leaf.type == PhysicalType::kBoolean) {
    AppendPacked(std::vector<uint16_t>(rows.values.begin(), rows.values.end()), 1, page);
  } else {
    page += rows.values;
  }
  if (page.size() > kMostPageBytes) {
    Fail(ErrorKind::kNotSupported, "The rows are too large for an excerpt");
  }
  const int64_t start = std::ssize(file);
  AppendPage(kDataPage, page, page.size(), rows.definitions.size(), kPlain, file);
  ThriftStruct::Append(chunks, [&](ThriftStruct& chunk) {
    chunk.Long(kChunkOffset, 0);
    chunk.Struct(kMetadata, [&](ThriftStruct& metadata) {
      metadata.Int(kType, std::to_underlying(leaf.type));
      metadata.Ints(kEncodings, std::array<int, 2>{kPlain, kRuns});
      metadata.Strings(kPath, {});
      metadata.Int(kCodec, std::to_underlying(Codec::kUncompressed));
      metadata.Long(kSlots, std::ssize(rows.definitions));
      metadata.Long(kPlainSize, std::ssize(file) - start);
      metadata.Long(kStoredSize, std::ssize(file) - start);
      metadata.Long(kDataOffset, start);
    });
  });
}

/// The wanted rows of one row group.
struct Part {
  const FileLayout::Group* group = nullptr;
  std::vector<uint32_t> rows;
  std::vector<LeafRows> leaves;
};

std::vector<Part> ReadParts(const storage::ReadableFile& file, const FileLayout& layout,
                            std::span<const uint32_t> positions) {
  std::vector<Part> parts;
  auto position = positions.begin();
  uint64_t first_row = 0;
  for (const FileLayout::Group& group : layout.groups) {
    Part part{&group};
    for (; position != positions.end() && *position - first_row < group.row_count; ++position) {
      part.rows.push_back(static_cast<uint32_t>(*position - first_row));
    }
    if (!part.rows.empty()) {
      parts.push_back(std::move(part));
    }
    first_row += group.row_count;
  }
  Check(position == positions.end(), "the file has the rows of its excerpt");
  const auto read = [&](size_t index) {
    Part& part = parts[index];
    part.leaves.reserve(layout.leaves.size());
    for (size_t i = 0; i < layout.leaves.size(); ++i) {
      part.leaves.push_back(ReadChunkRows(file, layout.leaves[i], part.group->chunks[i], part.rows));
    }
  };
  ParallelFor(parts.size(), read, std::min(CoreCount(), 1 + (positions.size() / kRowsPerThread)));
  return parts;
}

}  // namespace

std::string MakeExcerpt(const storage::ReadableFile& file, const FileLayout& layout,
                        std::span<const uint32_t> positions) {
  const std::vector<Part> parts = ReadParts(file, layout, positions);
  std::string excerpt(kMagic);
  std::string chunks;
  for (size_t i = 0; i < layout.leaves.size(); ++i) {
    LeafRows rows;
    for (const Part& part : parts) {
      const auto& [repetitions, definitions, values] = part.leaves[i];
      rows.repetitions.insert(rows.repetitions.end(), repetitions.begin(), repetitions.end());
      rows.definitions.insert(rows.definitions.end(), definitions.begin(), definitions.end());
      rows.values += values;
    }
    AppendChunk(layout.leaves[i], rows, excerpt, chunks);
  }
  std::string group;
  ThriftStruct::Append(group, [&](ThriftStruct& entry) {
    entry.Structs(kChunks, layout.leaves.size(), chunks);
    entry.Long(kGroupBytes, std::ssize(excerpt) - std::ssize(kMagic));
    entry.Long(kGroupRows, std::ssize(positions));
  });
  std::string footer;
  ThriftStruct::Append(footer, [&](ThriftStruct& metadata) {
    metadata.Int(kVersion, 1);
    metadata.Structs(kSchema, layout.schema_size, layout.schema);
    metadata.Long(kFileRows, std::ssize(positions));
    metadata.Structs(kGroups, 1, group);
  });
  const auto length = static_cast<uint32_t>(footer.size());
  return excerpt.append(footer).append(reinterpret_cast<const char*>(&length), sizeof length).append(kMagic);
}

}  // namespace varve::parquet
