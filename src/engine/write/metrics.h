#pragma once

#include <duckdb.hpp>
#include <optional>
#include <vector>

#include "base/value.h"
#include "iceberg/data_file.h"

namespace varve::engine {

/// How much a manifest tells of a column.
struct MetricsMode {
  /// Reads a value of `write.metadata.metrics.*`: none, counts, truncate(n) or full.
  static MetricsMode Parse(std::string_view text);

  bool counts = true;
  /// The length to which bounds are cut; nothing for no bounds.
  std::optional<int> bound_length;
};

/// The counts and extremes of the values of one field, and of the fields inside it.
class FieldMetrics {
 public:
  /// `name` is the field's full name. `field` must outlive this.
  FieldMetrics(const iceberg::Field& field, std::string name);

  /// Takes in the values of a top-level column. Fails with kConstraintViolation if a required field is NULL.
  void Add(duckdb::Vector& values, size_t count);
  void Merge(const FieldMetrics& other);

  /// Appends an entry for each primitive field outside any list or map, given the file's number of rows.
  void Report(int64_t rows, const std::function<MetricsMode(const std::string& name)>& mode_of,
              std::vector<iceberg::ColumnMetrics>& metrics) const;

 private:
  /// `rows` are those in which the field's parent is not NULL.
  void Add(duckdb::Vector& values, const duckdb::SelectionVector& rows, size_t count);
  void AddElements(duckdb::Vector& lists, const duckdb::SelectionVector& rows, size_t count);
  template <typename T>
  void AddPrimitives(const duckdb::Vector& values, const duckdb::SelectionVector& rows, size_t count);
  void Widen(const Value& lower, const Value& upper);

  const iceberg::Field* field_;
  std::string name_;
  std::vector<FieldMetrics> children_;
  /// Those that are not NULL, NaNs included.
  int64_t values_ = 0;
  int64_t nans_ = 0;
  Value lower_;
  Value upper_;
};

}  // namespace varve::engine
