#pragma once

#include <duckdb.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/scan/parquet_reader.h"
#include "iceberg/schema.h"
#include "iceberg/table_name_mapping.h"

namespace varve::engine {

/// The type in which queries see values of an Iceberg type.
duckdb::LogicalType ColumnType(const iceberg::Type& type);

/// How the values of a table's field come out of one file. It must not outlive the file.
struct FieldBinding {
  duckdb::LogicalType type;
  /// The file's column that holds the field or, for a nested field, the child of its parent's. If there is none, every
  /// row has `constant`.
  std::optional<size_t> source;
  /// Of a field in a struct that is read on its own: the way down to it from `source`, a top-level column.
  std::vector<size_t> members;
  duckdb::Value constant{duckdb::LogicalType::SQLNULL};
  /// Whether the source needs no conversion.
  bool exact = false;
  std::vector<FieldBinding> children;
  std::string_view path;
  /// What the source's variants become, if it holds those.
  enum class Variants : uint8_t { kNone, kJson, kVerbatim } variants = Variants::kNone;

  static FieldBinding Constant(duckdb::Value value) { return {.type = value.type(), .constant = std::move(value)}; }

  StoredColumn Stored() const { return {source.value(), members}; }

  /// Makes Convert give variants at any depth as their own bytes.
  void KeepVariantsVerbatim();

  /// The field's values, given those of its source. The result may share their memory.
  duckdb::Vector Convert(duckdb::Vector& stored, size_t count) const;
};

/// Finds a top-level field by its id, and so too each field inside it. What the file lacks is its identity partition
/// value, else the column that `mapping` gives the id, else its initial default. `type` is the field's ColumnType.
/// Fails with kIcebergBadData if the file holds the field in a type that cannot be read as its own.
FieldBinding BindField(const ParquetFile& file, const iceberg::Field& field, const duckdb::LogicalType& type,
                       const iceberg::NameMapping& mapping);

/// The same for the last field of `path`, which leads down from a top-level field through structs that have no default.
FieldBinding BindMember(const ParquetFile& file, std::span<const iceberg::Field* const> path,
                        const iceberg::NameMapping& mapping);

/// The first field of `path`, which leads down through structs, with nothing in it but the rest of the path and `last`,
/// which takes the place of the path's last field.
iceberg::Field PrunedTo(std::span<const iceberg::Field* const> path, iceberg::Field last);

}  // namespace varve::engine
