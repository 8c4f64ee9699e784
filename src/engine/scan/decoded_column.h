#pragma once

#include <duckdb.hpp>
#include <duckdb/common/vector/dictionary_vector.hpp>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/scan/packed_integers.h"
#include "engine/scan/parquet_reader.h"

namespace varve::engine {

/// Whether the type is held as an integer of up to 64 bits, in the order of its values.
bool IsPackable(const duckdb::LogicalType& type);

/// Makes a mask of `capacity` rows from a flag for each of the first. There must be room for up to seven more flags.
void SetValidity(std::span<uint8_t> flags, duckdb::ValidityMask& validity, size_t capacity);

/// One column of one slice of a row group as the file has it, decoded. It holds no memory of a query's or a database's.
///
/// Integers are packed. Repeated strings are packed codes into a dictionary, and so are filtered and hashed once each.
/// All else is one flat vector.
struct DecodedColumn {
  DecodedColumn(duckdb::LogicalType type, size_t row_count) : type(std::move(type)), validity(row_count) {}

  /// Of packed integers.
  void DropNulls(Selection& rows) const;

  /// The values in these rows of the slice. They may share this column's memory, and then keep it alive.
  duckdb::Vector Read(const Selection& rows) const;

  duckdb::LogicalType type;
  std::optional<PackedIntegers> packed;
  /// Of packed integers. A dictionary has an entry for NULL if it needs one.
  duckdb::ValidityMask validity;
  duckdb::buffer_ptr<duckdb::DictionaryEntry> dictionary;
  std::optional<duckdb::Vector> flat;
  /// To begin with, what it takes besides its values.
  size_t bytes = 512;
};

using DecodedColumns = std::vector<std::shared_ptr<const DecodedColumn>>;

/// All the slices of a column, by way of DuckDB's reader, which knows every type and encoding.
DecodedColumns DecodeRowGroup(duckdb::ClientContext& client, const ParquetFile& file, size_t row_group,
                              const StoredColumn& column);

/// The member of the structs in `whole`, the top-level column, that `column` stands for.
duckdb::Vector MemberOf(const duckdb::Vector& whole, const StoredColumn& column);

}  // namespace varve::engine
