#include "parquet/stored_groups.h"

#include <algorithm>

#include "base/error.h"
#include "iceberg/values.h"
#include "parquet/footer.h"
#include "parquet/thrift.h"
#include "parquet/thrift_fields.h"
#include "parquet/thrift_reader.h"

namespace varve::parquet {
namespace {

using iceberg::TypeId;
using enum footer_fields::FileField;
using enum footer_fields::GroupField;
using enum footer_fields::ChunkField;
using enum footer_fields::MetadataField;
using enum footer_fields::StatisticsField;

bool HasSchema(const FileLayout& layout, const FileSchema& schema) {
  std::string theirs;
  std::string ours;
  ThriftStruct::Append(theirs,
                       [&](ThriftStruct& footer) { footer.Structs(kSchema, layout.schema_size, layout.schema); });
  ThriftStruct::Append(ours, [&](ThriftStruct& footer) { schema.Write(footer, kSchema); });
  return theirs == ours;
}

Value FromPlainBytes(const Leaf& leaf, std::string_view bytes) {
  if (leaf.field->type.id != TypeId::kDecimal || leaf.type == PhysicalType::kFixedBytes) {
    return iceberg::FromBytes(leaf.field->type, bytes);
  }
  return Int128{
      iceberg::FromBytes({leaf.type == PhysicalType::kInt32 ? TypeId::kInt : TypeId::kLong}, bytes).integer()};
}

/// False if the footer does not tell all that a new file's footer and manifest entry need.
bool ReadOutline(const Leaf& leaf, ThriftValue& chunk, EncodedColumn& column) {
  ValueSummary& summary = column.summary;
  bool has_statistics = false;
  int64_t data_offset = 0;
  const auto read_statistics = [&](int id, ThriftValue& value) {
    if (id == kNullCount || id == kNanCount) {
      (id == kNullCount ? summary.nulls : summary.nans) = value.Integer();
    } else if (id == kLeast || id == kGreatest) {
      (id == kLeast ? summary.least : summary.greatest) = FromPlainBytes(leaf, value.Bytes());
    } else if (id == kLeastIsExact) {
      summary.is_exact = value.Boolean();
    }
  };
  const auto read_metadata = [&](int id, ThriftValue& value) {
    if (id == kSlots || id == kPlainSize) {
      (id == kSlots ? summary.slots : column.uncompressed_size) = value.Integer();
    } else if (id == kDataOffset) {
      data_offset = value.Integer();
    } else if (id == kDictionaryOffset) {
      column.dictionary_size = data_offset - value.Integer();
    } else if (id == kStatistics) {
      has_statistics = true;
      value.Fields(read_statistics);
    }
  };
  chunk.Fields([&](int id, ThriftValue& value) {
    if (id == kMetadata) {
      value.Fields(read_metadata);
    }
  });
  const bool needs_bounds = summary.slots > summary.nulls + summary.nans && !leaf.field->type.is_opaque();
  return has_statistics && summary.least.is_null() == summary.greatest.is_null() &&
         (!needs_bounds || !summary.least.is_null());
}

}  // namespace

std::vector<StoredGroup> FindStoredGroups(const FileFormat& format, const storage::ReadableFile& file,
                                          std::string_view location, int64_t row_count) {
  const std::shared_ptr<const Checksums> checksums = Checksums::Read(file, location);
  // A file does not tell how hard it was compressed, so a table that asks for more than the least gets it anew.
  if (!checksums || format.compression.level > 1 ||
      std::ranges::any_of(format.settings, [](const LeafSettings& leaf) { return leaf.encoder.bloom.has_value(); })) {
    return {};
  }
  const FileLayout layout(file);
  if (!HasSchema(layout, format.schema) || std::cmp_not_equal(layout.row_count, row_count)) {
    return {};
  }
  std::vector<StoredGroup> groups;
  uint64_t next_row = 0;
  size_t next_group = 0;
  const auto read_group = [&](ThriftValue& entry) {
    const FileLayout::Group& place = layout.groups.at(next_group++);
    StoredGroup group{.first_row = std::exchange(next_row, next_row + place.row_count),
                      .outline = {static_cast<int64_t>(place.row_count)},
                      .chunks = place.chunks,
                      .checksums = checksums};
    bool fits = true;
    const auto read_chunk = [&](ThriftValue& chunk) {
      const size_t leaf = group.outline.columns.size();
      EncodedColumn& column = group.outline.columns.emplace_back();
      fits = fits && place.chunks.at(leaf).codec == format.compression.codec &&
             ReadOutline(format.schema.leaves()[leaf], chunk, column) &&
             (column.dictionary_size == 0 || format.settings[leaf].encoder.dictionary_bytes > 0);
      group.bytes += column.uncompressed_size;
    };
    entry.Fields([&](int id, ThriftValue& value) {
      if (id == kChunks) {
        value.Elements(read_chunk);
      }
    });
    if (fits) {
      groups.push_back(std::move(group));
    }
  };
  ThriftValue::ReadStruct(FooterBytes(file), [&](int id, ThriftValue& value) {
    if (id == kGroups) {
      value.Elements(read_group);
    }
  });
  return groups;
}

RowGroup StoredGroup::Read(std::shared_ptr<storage::ReadableFile> file) && {
  // The chunks lie side by side, and their indexes follow them.
  const uint64_t start = chunks.front().start;
  const ChunkLayout& last = chunks.back();
  const uint64_t end = std::max(last.start + last.size, last.index_start + last.index_size);
  const auto is_within = [&](uint64_t first, uint64_t size) {
    return first >= start && first <= end && size <= end - first;
  };
  if (end > checksums->size || !std::ranges::all_of(chunks, [&](const ChunkLayout& chunk) {
        return is_within(chunk.start, chunk.size) &&
               (chunk.index_size == 0 || is_within(chunk.index_start, chunk.index_size));
      })) {
    Fail(ErrorKind::kIcebergBadData, "The footer of {} is corrupt", checksums->location);
  }
  std::string stored;
  stored.resize_and_overwrite(end - start, [&](char* /*bytes*/, size_t /*room*/) { return end - start; });
  Checked(std::move(file), checksums)->Read(start, stored);
  for (size_t i = 0; i < chunks.size(); ++i) {
    const ChunkLayout& chunk = chunks[i];
    EncodedColumn& column = outline.columns[i];
    column.pages = stored.substr(chunk.start - start, chunk.size);
    if (chunk.index_size == 0) {
      column.data_pages.push_back({column.dictionary_size});
      continue;
    }
    for (const PageLayout& page :
         ReadOffsetIndex(std::string_view(stored).substr(chunk.index_start - start, chunk.index_size))) {
      column.data_pages.push_back(
          {static_cast<int64_t>(page.start - chunk.start), static_cast<int64_t>(page.first_row)});
    }
  }
  return std::move(outline);
}

}  // namespace varve::parquet
