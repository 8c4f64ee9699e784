#include "engine/scan/verify_files.h"

#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <numeric>

#include "base/error.h"
#include "engine/scan/deleted_rows.h"
#include "engine/scan/field_binding.h"
#include "engine/state.h"
#include "engine/types.h"
#include "engine/write/our_errors.h"
#include "parquet/checksums.h"

namespace varve::engine {
namespace {

using duckdb::FlatVector;
using duckdb::Vector;

/// Holds the values of one top-level column of a file to what scans conclude from its manifest.
class ColumnCheck {
 public:
  ColumnCheck(const table::FileRef& file, const iceberg::Field& field, FieldBinding binding)
      : path_(file.entry().path), name_(field.name), binding_(std::move(binding)) {
    if (!field.type.is_nested() && !field.type.is_opaque()) {
      const table::ScanTask task{file};
      summary_ = table::SummarizeColumn({&task, 1}, field);
    }
  }

  void Add(duckdb::DataChunk& chunk) {
    const size_t count = chunk.size();
    Vector values = binding_.Convert(chunk.data[binding_.source.value()], count);
    values.Flatten();
    nulls_ += static_cast<int64_t>(count - FlatVector::Validity(values).CountValid(count));
    if (!summary_.lower.is_null() && (AnyBelow(values, Constant(summary_.lower, count), count) ||
                                      AnyBelow(Constant(summary_.upper, count), values, count))) {
      Fail(ErrorKind::kIcebergBadData, "The file {} has a value of '{}' outside the bounds that its manifest gives",
           path_, name_);
    }
  }

  void Finish() const {
    if (summary_.null_count.value_or(nulls_) != nulls_) {
      Fail(ErrorKind::kIcebergBadData, "The file {} has {} NULLs in '{}', but its manifest says {}", path_, nulls_,
           name_, summary_.null_count.value_or(0));
    }
  }

 private:
  Vector Constant(const Value& value, size_t count) const {
    Vector one(binding_.type, 1);
    WriteValue(value, one, 0);
    one.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
    FlatVector::SetSize(one, count);
    return one;
  }

  static bool AnyBelow(const Vector& left, const Vector& right, size_t count) {
    duckdb::SelectionVector rows(count);
    return duckdb::VectorOperations::LessThan(left, right, nullptr, count, &rows, nullptr) > 0;
  }

  std::string_view path_;
  std::string name_;
  FieldBinding binding_;
  table::ColumnSummary summary_;
  int64_t nulls_ = 0;
};

std::vector<ColumnCheck> ChecksOf(const ParquetFile& file) {
  const iceberg::TableMetadata& table = *file.table.metadata;
  const bool has_positions = file.entry.entry().content == iceberg::FileContent::kPositionDeletes;
  const std::vector<iceberg::Field> fields = has_positions ? PositionDeleteFields() : table.schema().fields();
  const iceberg::NameMapping mapping = NameMappingOf(table);
  std::vector<ColumnCheck> checks;
  for (const iceberg::Field& field : fields) {
    if (FieldBinding binding = BindField(file, field, ColumnType(field.type), mapping); binding.source) {
      checks.emplace_back(file.entry, field, std::move(binding));
    } else if (has_positions) {
      Fail(ErrorKind::kIcebergBadData, "The delete file {} lacks the column '{}'", file.path(), field.name);
    }
  }
  return checks;
}

bool ReadParquet(Connection::State& connection, const table::Table& table, const table::FileRef& entry) {
  const bool has_checksums =
      parquet::CheckWholeFile(table::OpenFile(table, entry.entry().path, entry.entry().file_size), entry.entry().path);
  const ParquetFile file(connection.client(), table, entry);
  std::vector<ColumnCheck> checks = ChecksOf(file);
  std::vector<size_t> columns(file.footer->columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  ParquetReader reader(connection.client(), file, columns);
  uint64_t rows = 0;
  for (size_t group = 0; group < file.footer->row_groups.size(); ++group) {
    reader.Start(group);
    while (duckdb::DataChunk* chunk = reader.Next()) {
      connection.ThrowIfCanceled();
      rows += chunk->size();
      for (ColumnCheck& check : checks) {
        check.Add(*chunk);
      }
    }
  }
  if (rows != file.footer->row_count) {
    Fail(ErrorKind::kIcebergBadData, "The file {} has {} rows, but its footer says {}", file.path(), rows,
         file.footer->row_count);
  }
  for (const ColumnCheck& check : checks) {
    check.Finish();
  }
  return has_checksums;
}

}  // namespace

table::Verified VerifyTable(Connection& connection, const table::Table& table) {
  LentFile::Register(connection.state().client());
  return WithOurErrors([&] {
    return table::VerifyTable(table, {.read_parquet = std::bind_front(ReadParquet, std::ref(connection.state())),
                                      .throw_if_canceled = [&] { connection.ThrowIfCanceled(); }});
  });
}

}  // namespace varve::engine
