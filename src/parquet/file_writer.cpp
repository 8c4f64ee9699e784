#include "parquet/file_writer.h"

#include <utility>

#include "base/error.h"
#include "iceberg/values.h"
#include "parquet/file_layout.h"
#include "parquet/thrift.h"
#include "parquet/thrift_fields.h"

namespace varve::parquet {
namespace {

using iceberg::TypeId;
using enum footer_fields::FileField;
using enum footer_fields::GroupField;
using enum footer_fields::ChunkField;
using enum footer_fields::MetadataField;
using enum footer_fields::StatisticsField;

constexpr size_t kLeastWrite = size_t{64} << 10;
/// Of the strings in a row group's statistics.
constexpr int kStatisticsLength = 64;

/// A value that is neither text nor binary, as it is stored.
std::string PlainBytes(const Leaf& leaf, const Value& value) {
  if (leaf.field->type.id != TypeId::kDecimal) {
    return iceberg::ToBytes(leaf.field->type, value);
  }
  if (leaf.type == PhysicalType::kFixedBytes) {
    return iceberg::DecimalToBytes(value.unscaled(), leaf.length);
  }
  return iceberg::ToBytes({leaf.type == PhysicalType::kInt32 ? TypeId::kInt : TypeId::kLong},
                          static_cast<int64_t>(value.unscaled()));
}

void WriteExtremes(const Leaf& leaf, const ValueSummary& summary, ThriftStruct& statistics) {
  const iceberg::Type& type = leaf.field->type;
  const auto write = [&](std::string_view least, std::string_view greatest, bool is_exact) {
    statistics.Bytes(kGreatest, greatest);
    statistics.Bytes(kLeast, least);
    statistics.Bool(kGreatestIsExact, is_exact && summary.is_exact);
    statistics.Bool(kLeastIsExact, is_exact && summary.is_exact);
  };
  if (leaf.type == PhysicalType::kBytes) {
    const std::string least = iceberg::LowerBound(type, summary.least, kStatisticsLength);
    if (const auto greatest = iceberg::UpperBound(type, summary.greatest, kStatisticsLength)) {
      write(least, *greatest, least == summary.least.bytes() && *greatest == summary.greatest.bytes());
    }
  } else if (type.is_floating() && (summary.least.floating() == 0 || summary.greatest.floating() == 0)) {
    // Parquet wants a bound of zero to take in both zeros.
    write(PlainBytes(leaf, summary.least.floating() == 0 ? Value(-0.0) : summary.least),
          PlainBytes(leaf, summary.greatest.floating() == 0 ? Value(0.0) : summary.greatest), false);
  } else {
    write(PlainBytes(leaf, summary.least), PlainBytes(leaf, summary.greatest), true);
  }
}

void WriteStatistics(const Leaf& leaf, const ValueSummary& summary, ThriftStruct& statistics) {
  statistics.Long(kNullCount, summary.nulls);
  // Readers disagree on whether bounds speak for NaN.
  if (!summary.least.is_null() && summary.nans == 0 && !leaf.field->type.is_opaque()) {
    WriteExtremes(leaf, summary, statistics);
  }
  if (leaf.field->type.is_floating()) {
    statistics.Long(kNanCount, summary.nans);
  }
}

void AppendPageCount(PageType type, Encoding encoding, int count, std::string& output) {
  ThriftStruct::Append(output, [&](ThriftStruct& pages) {
    pages.Int(1, type);
    pages.Int(2, encoding);
    pages.Int(3, count);
  });
}

/// Where a column's pages and its bloom filter start.
struct Offsets {
  int64_t pages = 0;
  int64_t bloom_filter = 0;
};

void WriteColumnMetadata(const FileFormat& format, size_t index, const EncodedColumn& column, Offsets offsets,
                         ThriftStruct& metadata) {
  const Leaf& leaf = format.schema.leaves()[index];
  constexpr int kUsedEncodings[] = {kPlain, kRuns, kDictionaryCodes};
  const bool has_dictionary = column.dictionary_size > 0;
  metadata.Int(kType, std::to_underlying(leaf.type));
  metadata.Ints(kEncodings, std::span(kUsedEncodings).first(has_dictionary ? 3 : 2));
  metadata.Strings(kPath, leaf.path);
  metadata.Int(kCodec, std::to_underlying(format.compression.codec));
  metadata.Long(kSlots, column.summary.slots);
  metadata.Long(kPlainSize, column.uncompressed_size);
  metadata.Long(kStoredSize, std::ssize(column.pages));
  metadata.Long(kDataOffset, offsets.pages + column.dictionary_size);
  std::string page_counts;
  if (has_dictionary) {
    metadata.Long(kDictionaryOffset, offsets.pages);
    AppendPageCount(kDictionaryPage, kPlain, 1, page_counts);
  }
  AppendPageCount(kDataPage, has_dictionary ? kDictionaryCodes : kPlain, static_cast<int>(column.data_pages.size()),
                  page_counts);
  if (format.settings[index].has_statistics) {
    metadata.Struct(kStatistics, [&](ThriftStruct& statistics) { WriteStatistics(leaf, column.summary, statistics); });
  }
  metadata.Structs(kPageCounts, has_dictionary ? 2 : 1, page_counts);
  if (!column.bloom_filter.empty()) {
    metadata.Long(kBloomOffset, offsets.bloom_filter);
    metadata.Int(kBloomLength, std::ssize(column.bloom_filter));
  }
}

/// Tells readers where each page is, and so lets them fetch just those with the rows that they want.
void AppendOffsetIndex(const EncodedColumn& column, int64_t offset, std::string& output) {
  enum : uint8_t { kOffset = 1, kSize, kFirstRow };
  const std::vector<PageStart>& pages = column.data_pages;
  std::string locations;
  for (size_t i = 0; i < pages.size(); ++i) {
    ThriftStruct::Append(locations, [&](ThriftStruct& location) {
      location.Long(kOffset, offset + pages[i].offset);
      location.Int(kSize, (i + 1 < pages.size() ? pages[i + 1].offset : std::ssize(column.pages)) - pages[i].offset);
      location.Long(kFirstRow, pages[i].row);
    });
  }
  ThriftStruct::Append(output, [&](ThriftStruct& index) { index.Structs(1, pages.size(), locations); });
}

iceberg::ColumnMetrics ToMetrics(const Leaf& leaf, const MetricsMode& mode, const ValueSummary& summary, int64_t size) {
  const iceberg::Type& type = leaf.field->type;
  iceberg::ColumnMetrics metrics{.field_id = leaf.field->id, .size = size};
  if (leaf.max_repetition > 0 || !mode.counts) {
    return metrics;
  }
  metrics.value_count = summary.slots;
  metrics.null_count = summary.nulls;
  if (type.is_floating()) {
    metrics.nan_count = summary.nans;
  }
  if (mode.bound_length && !summary.least.is_null() && !type.is_opaque()) {
    metrics.lower_bound = iceberg::LowerBound(type, summary.least, *mode.bound_length);
    metrics.upper_bound = iceberg::UpperBound(type, summary.greatest, *mode.bound_length);
  }
  return metrics;
}

}  // namespace

FileWriter::FileWriter(const FileFormat& format, storage::FileSystem& files, std::string location)
    : format_(format),
      description_{.content = format.content, .path = std::move(location)},
      file_(files.Create(description_.path)),
      summaries_(format.schema.leaves().size()),
      column_sizes_(summaries_.size()) {
  Write(kMagic);
}

void FileWriter::Write(std::string_view bytes) {
  description_.file_size += std::ssize(bytes);
  checksums_.Add(bytes);
  if (pending_.size() + bytes.size() < kLeastWrite) {
    pending_ += bytes;
    return;
  }
  file_->Append(pending_);
  pending_.clear();
  file_->Append(bytes);
}

void FileWriter::Append(const RowGroup& group) {
  const int64_t start = size();
  int64_t uncompressed_size = 0;
  int64_t end = start;
  bool is_paged = false;
  for (const EncodedColumn& column : group.columns) {
    end += std::ssize(column.pages);
    is_paged |= column.data_pages.size() > 1;
  }
  std::string indexes;
  std::string columns;
  for (size_t i = 0; i < group.columns.size(); ++i) {
    const EncodedColumn& column = group.columns[i];
    ThriftStruct::Append(columns, [&](ThriftStruct& chunk) {
      chunk.Long(kChunkOffset, 0);  // An offset that is required, and no longer used.
      chunk.Struct(kMetadata, [&](ThriftStruct& metadata) {
        WriteColumnMetadata(format_, i, column, {size(), end + std::ssize(indexes)}, metadata);
      });
      indexes += column.bloom_filter;
      if (is_paged) {
        const int64_t before = std::ssize(indexes);
        AppendOffsetIndex(column, size(), indexes);
        chunk.Long(kIndexOffset, end + before);
        chunk.Int(kIndexLength, std::ssize(indexes) - before);
      }
    });
    Write(column.pages);
    uncompressed_size += column.uncompressed_size;
    column_sizes_[i] += std::ssize(column.pages);
    summaries_[i].Merge(column.summary);
  }
  ThriftStruct::Append(row_groups_, [&](ThriftStruct& entry) {
    entry.Structs(kChunks, group.columns.size(), columns);
    entry.Long(kGroupBytes, uncompressed_size);
    entry.Long(kGroupRows, group.row_count);
    entry.Long(kGroupOffset, start);
    entry.Long(kGroupStoredSize, end - start);
  });
  Write(indexes);
  description_.split_offsets.push_back(start);
  description_.record_count += group.row_count;
}

iceberg::DataFile FileWriter::Close() {
  const std::span<const Leaf> leaves = format_.schema.leaves();
  std::string orders;
  for (size_t i = 0; i < leaves.size(); ++i) {
    // Says that the statistics follow the order of the column's type.
    ThriftStruct::Append(orders, [](ThriftStruct& order) { order.Struct(1); });
    // A variant has two leaves.
    if (i > 0 && leaves[i].field == leaves[i - 1].field) {
      description_.metrics.back().size.value() += column_sizes_[i];
    } else {
      description_.metrics.push_back(
          ToMetrics(leaves[i], format_.settings[i].metrics, summaries_[i], column_sizes_[i]));
    }
  }
  std::string footer;
  ThriftStruct::Append(footer, [&](ThriftStruct& metadata) {
    metadata.Int(kVersion, 1);
    format_.schema.Write(metadata, kSchema);
    metadata.Long(kFileRows, description_.record_count);
    metadata.Structs(kGroups, description_.split_offsets.size(), row_groups_);
    metadata.Bytes(kCreatedBy, "Varve version " VARVE_VERSION);
    metadata.Structs(kColumnOrders, leaves.size(), orders);
  });
  const auto length = static_cast<uint32_t>(footer.size());
  footer.append(reinterpret_cast<const char*>(&length), sizeof length).append(kMagic);
  Write(checksums_.Finish(footer) + footer);
  file_->Append(pending_);
  file_->Close();
  return std::move(description_);
}

}  // namespace varve::parquet
