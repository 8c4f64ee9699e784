#include "engine/scan/column_source.h"

#include "base/error.h"
#include "table/file_cache.h"

namespace varve::engine {
namespace {

std::string CacheKey(const ParquetFile& file, size_t row_group, const StoredColumn& column, size_t slice) {
  std::string key;
  key.reserve(file.key().size() + 1 + (sizeof(uint32_t) * (3 + column.members.size())));
  key.append(file.key()).push_back('\0');
  const auto append = [&key](uint32_t number) { key.append(reinterpret_cast<const char*>(&number), sizeof number); };
  std::ranges::for_each(std::array{row_group, slice, column.column}, append);
  std::ranges::for_each(column.members, append);
  return key;
}

/// The leaf that a PageDecoder could decode the column from.
std::optional<size_t> LeafOf(const ParquetFile& file, size_t row_group, const StoredColumn& column) {
  const parquet::FileLayout* layout = file.footer->layout.get();
  const std::optional<size_t> leaf = layout != nullptr ? layout->FindLeaf(column.column, column.members) : std::nullopt;
  return leaf && PageDecoder::CanDecode(file.footer->TypeOf(column), layout->leaves[*leaf]) &&
                 parquet::ColumnReader::CanRead(layout->leaves[*leaf], layout->groups[row_group].chunks[*leaf])
             ? leaf
             : std::nullopt;
}

}  // namespace

ColumnSource::ColumnSource(duckdb::ClientContext& client, const ParquetFile& file,
                           std::shared_ptr<storage::ReadableFile>& readable, size_t row_group,
                           const StoredColumn& column)
    : client_(client), file_(file), readable_(readable), row_group_(row_group), column_(column) {}

bool ColumnSource::DecodesSlices(const ParquetFile& file, size_t row_group, const StoredColumn& column) {
  return LeafOf(file, row_group, column).has_value();
}

bool ColumnSource::IsCached(const ParquetFile& file, size_t row_group, const StoredColumn& column, size_t slice) {
  return file.table.cache->Find<DecodedColumn>(CacheKey(file, row_group, column, slice)) != nullptr;
}

std::shared_ptr<const DecodedColumn> ColumnSource::Get(size_t slice, bool keep) {
  if (!whole_.empty()) {
    return whole_[slice];
  }
  if (auto cached = file_.table.cache->Find<DecodedColumn>(CacheKey(file_, row_group_, column_, slice))) {
    return cached;
  }
  const std::optional<size_t> leaf = LeafOf(file_, row_group_, column_);
  if (auto decoded = leaf ? DecodePages(slice, *leaf) : nullptr) {
    if (keep) {
      Keep(slice, decoded);
    }
    return decoded;
  }
  whole_ = DecodeRowGroup(client_, file_, row_group_, column_);
  for (size_t i = 0; keep && i < whole_.size(); ++i) {
    Keep(i, whole_[i]);
  }
  return whole_[slice];
}

std::shared_ptr<const DecodedColumn> ColumnSource::DecodePages(size_t slice, size_t leaf) {
  if (!readable_) {
    readable_ = file_.Open();
  }
  const RowGroup& group = file_.footer->row_groups[row_group_];
  try {
    if (!pages_) {
      pages_ = std::make_unique<PageDecoder>(*readable_, *file_.footer->layout, row_group_, leaf,
                                             file_.footer->TypeOf(column_));
    }
    return pages_->Decode(slice * group.slice_rows, group.RowsOfSlice(slice));
  } catch (const Error& error) {
    // DuckDB's reader knows more encodings and bears with more of old writers' faults. It blames the file if it fails.
    if (error.kind() != ErrorKind::kNotSupported && error.kind() != ErrorKind::kIcebergBadData) {
      throw;
    }
    return nullptr;
  }
}

void ColumnSource::Keep(size_t slice, const std::shared_ptr<const DecodedColumn>& decoded) const {
  file_.table.cache->Put<DecodedColumn>(CacheKey(file_, row_group_, column_, slice), {decoded, decoded->bytes});
}

}  // namespace varve::engine
