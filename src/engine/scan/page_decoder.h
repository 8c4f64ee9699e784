#pragma once

#include <duckdb.hpp>
#include <memory>
#include <optional>

#include "engine/scan/decoded_column.h"
#include "parquet/column_reader.h"

namespace varve::engine {

/// Makes decoded columns straight from the pages of one leaf of one row group, which takes much less time than to have
/// DuckDB's reader spell out their values first. It fails as parquet::ColumnReader does.
class PageDecoder {
 public:
  /// Whether it knows how a leaf that is stored so becomes values of this type.
  static bool CanDecode(const duckdb::LogicalType& type, const parquet::LeafLayout& leaf);

  /// `file` and `layout` must outlive this.
  PageDecoder(const storage::ReadableFile& file, const parquet::FileLayout& layout, size_t row_group, size_t leaf,
              duckdb::LogicalType type);

  /// Each call takes rows after those of the last.
  std::shared_ptr<const DecodedColumn> Decode(size_t first_row, size_t count);

 private:
  template <typename Visit>
  void ForEachPiece(DecodedColumn& column, size_t first_row, size_t count, Visit visit);
  template <typename T>
  void DecodeNumbers(DecodedColumn& column, size_t first_row, std::span<T> values);
  template <typename T>
  void DecodePacked(DecodedColumn& column, size_t first_row, size_t count);
  template <typename T>
  void DecodeFlat(DecodedColumn& column, size_t first_row, size_t count);
  void DecodeStrings(DecodedColumn& column, size_t first_row, size_t count);
  void CopyStrings(const parquet::PlainValues& plain, duckdb::string_t* to) const;
  const duckdb::buffer_ptr<duckdb::DictionaryEntry>& Dictionary(bool with_null, DecodedColumn& user);

  parquet::ColumnReader reader_;
  const duckdb::LogicalType type_;
  const parquet::PhysicalType stored_;
  const size_t group_rows_;
  /// Of strings: without an entry for NULL, which slows operators down, and with one at the end.
  std::array<duckdb::buffer_ptr<duckdb::DictionaryEntry>, 2> dictionaries_;
};

}  // namespace varve::engine
