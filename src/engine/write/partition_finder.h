#pragma once

#include <duckdb.hpp>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "iceberg/data_file.h"
#include "iceberg/transform.h"
#include "parquet/dictionary.h"

namespace varve::engine {

/// A column, or a field of a struct, under a partition or sort transform.
class TransformedField {
 public:
  /// Nothing if the schema has no such field outside its lists and maps.
  static std::optional<TransformedField> Find(const iceberg::Schema& schema, int source_id,
                                              const iceberg::Transform& transform);

  duckdb::LogicalType ResultType() const;

  /// The field in `rows`, flat.
  duckdb::Vector Source(const duckdb::DataChunk& rows) const;
  Value Apply(const duckdb::Vector& source, size_t row) const;
  duckdb::Vector Apply(const duckdb::DataChunk& rows) const;

 private:
  std::vector<size_t> path_;
  iceberg::Type type_;
  iceberg::Transform transform_;
};

/// Finds the partition of each row, for one thread.
class PartitionFinder {
 public:
  /// Gives a partition its id. It is asked about each once, or a few times.
  using Identify = std::function<uint32_t(const iceberg::Partition&)>;

  /// `fields` has nothing for a void field, and must outlive this.
  PartitionFinder(std::span<const std::optional<TransformedField>> fields, Identify identify);

  /// Appends the id of each row's partition.
  void Find(const duckdb::DataChunk& rows, std::vector<uint32_t>& ids);

 private:
  /// Numbers one field's values, and their combinations with those of the fields before it.
  struct Level {
    parquet::Dictionary<std::string_view> values;
    parquet::Dictionary<int64_t> combinations;
  };

  iceberg::Partition PartitionOf(const duckdb::DataChunk& rows, size_t row) const;

  std::span<const std::optional<TransformedField>> fields_;
  Identify identify_;
  std::vector<Level> levels_;
  /// By the number of a combination of all fields.
  std::vector<uint32_t> ids_;
};

}  // namespace varve::engine
