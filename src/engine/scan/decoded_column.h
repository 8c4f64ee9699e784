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

/// One column of one row group as the file has it, decoded. It holds no memory of a query's or a database's.
///
/// Integers are packed. Repeated strings are packed codes into a dictionary, and so are filtered and hashed once each.
/// All else is one flat vector.
struct DecodedColumn {
  /// The values in these rows of the row group. They may share this column's memory, and then keep it alive.
  duckdb::Vector Read(const Selection& rows) const;

  duckdb::LogicalType type;
  std::optional<PackedIntegers> packed;
  /// Of packed integers. A dictionary has an entry for NULL.
  duckdb::ValidityMask validity;
  duckdb::buffer_ptr<duckdb::DictionaryEntry> dictionary;
  std::optional<duckdb::Vector> flat;
  size_t bytes = 0;
};

using DecodedColumns = std::vector<std::shared_ptr<const DecodedColumn>>;

/// These columns of the row group from the table's cache, with null for each that is not there.
DecodedColumns FindColumns(const ParquetFile& file, size_t row_group, std::span<const size_t> columns);

/// Decodes those that FindColumns did not find, and caches them.
void DecodeMissing(duckdb::ClientContext& client, const ParquetFile& file, size_t row_group,
                   std::span<const size_t> columns, DecodedColumns& found);

}  // namespace varve::engine
