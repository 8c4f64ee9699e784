#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "iceberg/data_file.h"
#include "iceberg/table_metadata.h"
#include "parquet/column_encoder.h"

namespace varve::parquet {

/// How much a manifest tells of a column.
struct MetricsMode {
  bool counts = true;
  /// The length to which bounds are cut; nothing for no bounds.
  std::optional<int> bound_length;
};

/// What a table's properties ask of one leaf.
struct LeafSettings {
  EncoderSettings encoder;
  MetricsMode metrics;
  bool has_statistics = true;
};

/// What all of a table's files of one kind share: their columns, and the table's settings for them.
struct FileFormat {
  /// Fails if the columns or the settings are ones that we cannot write.
  FileFormat(const iceberg::TableMetadata& table, iceberg::Schema columns, iceberg::FileContent content);

  /// From now on, counts the distinct values that are encoded of each top-level column of `columns` that has metrics.
  iceberg::ThetaSketches StartSketches(const iceberg::Schema& columns);

  FileSchema schema;
  iceberg::FileContent content;
  Compression compression;
  /// Before encoding. No limit unless the table sets one.
  int64_t row_group_bytes;
  /// One for each leaf.
  std::vector<LeafSettings> settings;
};

/// Fails if FileFormat reads this property, and would fail on this value of it.
void CheckFormatProperty(std::string_view key, const std::string& value);

}  // namespace varve::parquet
