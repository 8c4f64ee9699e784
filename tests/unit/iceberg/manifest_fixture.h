#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "iceberg/manifest.h"
#include "iceberg/table_metadata.h"

namespace varve::iceberg {

/// A table with these columns, and with spec 0 of these fields, which need only a source and a transform.
inline TableMetadata TableOf(std::vector<Field> columns, std::vector<PartitionField> fields = {}) {
  for (int id = kFirstPartitionFieldId; PartitionField& field : fields) {
    field.field_id = id++;
    field.name = "part " + std::to_string(field.field_id);
  }
  TableMetadata table{.current_schema_id = 0, .default_spec_id = 0};
  table.schemas.emplace_back(std::move(columns));
  table.specs.push_back({.fields = std::move(fields)});
  return table;
}

struct WrittenManifest {
  ManifestFile file;
  std::string bytes;
  std::shared_ptr<const Manifest> decoded;
};

inline WrittenManifest Commit(const TableMetadata& table, const ManifestWriter& writer, int64_t sequence_number = 1) {
  auto [file, bytes] = writer.Finish("/t/m0.avro");
  file.AssignSequenceNumber(sequence_number);
  return {file, bytes, std::make_shared<const Manifest>(bytes, file, table.spec())};
}

inline WrittenManifest ManifestOf(const TableMetadata& table, const std::vector<DataFile>& files) {
  const bool is_data = files.at(0).content == FileContent::kData;
  ManifestWriter writer(table, 0, is_data ? ManifestContent::kData : ManifestContent::kDeletes, 11);
  for (const DataFile& file : files) {
    writer.Add(file);
  }
  return Commit(table, writer);
}

}  // namespace varve::iceberg
