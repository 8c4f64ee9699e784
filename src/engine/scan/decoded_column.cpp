#include "engine/scan/decoded_column.h"

#include <algorithm>
#include <duckdb/common/vector/dictionary_vector.hpp>
#include <duckdb/common/vector_operations/vector_operations.hpp>

#include "table/file_cache.h"

namespace varve::engine {
namespace {

using duckdb::DictionaryVector;
using duckdb::FlatVector;
using duckdb::Vector;

/// What a vector takes besides its values.
constexpr size_t kVectorBytes = 256;

std::string CacheKey(const ParquetFile& file, size_t row_group, size_t column) {
  const uint32_t place[] = {static_cast<uint32_t>(row_group), static_cast<uint32_t>(column)};
  std::string key;
  key.reserve(file.path().size() + sizeof place);
  return std::move(key.append(file.path()).append(reinterpret_cast<const char*>(place), sizeof place));
}

Vector FlatCopy(const Vector& source) {
  const size_t count = source.size();
  Vector copy(source.GetType(), count);
  duckdb::VectorOperations::Copy(source, copy, count, 0, 0);
  FlatVector::SetSize(copy, count);
  // Operators take their fast paths only where there is no mask at all.
  if (duckdb::ValidityMask& validity = FlatVector::ValidityMutable(copy); validity.CheckAllValid(count)) {
    validity.Reset(count);
  }
  return copy;
}

}  // namespace

class ColumnBuilder {
 public:
  explicit ColumnBuilder(size_t row_count) : row_count_(row_count) {}

  void Add(const Vector& chunk) {
    if (KeepsDictionary(chunk)) {
      AddCodes(chunk);
    } else {
      column_->bytes_ += column_->chunks_.emplace_back(FlatCopy(chunk)).GetAllocationSize();
    }
    column_->bytes_ += kVectorBytes;
  }

  std::shared_ptr<const DecodedColumn> column() const { return column_; }

 private:
  /// Numbers are quicker flat. Repeated strings are smaller as codes, and are filtered and hashed once each.
  bool KeepsDictionary(const Vector& chunk) const {
    return chunk.GetType().InternalType() == duckdb::PhysicalType::VARCHAR &&
           chunk.GetVectorType() == duckdb::VectorType::DICTIONARY_VECTOR &&
           !DictionaryVector::DictionaryId(chunk).empty() && DictionaryVector::Child(chunk).size() * 2 <= row_count_;
  }

  void AddCodes(const Vector& chunk) {
    if (DictionaryVector::DictionaryId(chunk) != source_id_) {
      source_id_ = DictionaryVector::DictionaryId(chunk);
      dictionary_ = duckdb::make_buffer<duckdb::DictionaryEntry>(FlatCopy(DictionaryVector::Child(chunk)));
      dictionary_->id = source_id_;
      column_->bytes_ += dictionary_->data.GetAllocationSize() + (dictionary_->data.size() * sizeof(duckdb::hash_t));
    }
    duckdb::SelectionVector codes(chunk.size());
    std::copy_n(DictionaryVector::SelVector(chunk).data(), chunk.size(), codes.data());
    column_->chunks_.emplace_back(chunk.GetType(), nullptr).Dictionary(dictionary_, codes, chunk.size());
    column_->bytes_ += chunk.size() * sizeof(duckdb::sel_t);
  }

  size_t row_count_;
  std::shared_ptr<DecodedColumn> column_ = std::make_shared<DecodedColumn>();
  std::string source_id_;
  duckdb::buffer_ptr<duckdb::DictionaryEntry> dictionary_;
};

Vector DecodedColumn::Chunk(size_t index) const {
  const Vector& chunk = chunks_[index];
  // Operators resize and append to the children of nested vectors in place, so those cannot be shared.
  return chunk.GetType().IsNested() ? FlatCopy(chunk) : Vector(chunk, 0, chunk.size());
}

DecodedColumns FindColumns(const ParquetFile& file, size_t row_group, std::span<const size_t> columns) {
  DecodedColumns found;
  for (const size_t column : columns) {
    found.push_back(file.table.cache->Find<DecodedColumn>(CacheKey(file, row_group, column)));
  }
  return found;
}

void DecodeMissing(duckdb::ClientContext& client, const ParquetFile& file, size_t row_group,
                   std::span<const size_t> columns, DecodedColumns& found) {
  std::vector<size_t> missing;
  std::vector<ColumnBuilder> builders;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!found[i]) {
      missing.push_back(columns[i]);
      found[i] = builders.emplace_back(file.footer->row_groups[row_group].row_count).column();
    }
  }
  ParquetReader reader(client, file, missing);
  reader.Start(row_group);
  while (const duckdb::DataChunk* chunk = reader.Next()) {
    for (size_t i = 0; i < builders.size(); ++i) {
      builders[i].Add(chunk->data[i]);
    }
  }
  for (size_t i = 0; i < builders.size(); ++i) {
    const auto column = builders[i].column();
    file.table.cache->Put<DecodedColumn>(CacheKey(file, row_group, missing[i]), {column, column->bytes()});
  }
}

}  // namespace varve::engine
