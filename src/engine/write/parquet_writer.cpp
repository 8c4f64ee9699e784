#include "engine/write/parquet_writer.h"

#include <algorithm>
#include <duckdb/catalog/catalog_entry/copy_function_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "engine/scan/field_binding.h"

namespace varve::engine {
namespace {

using duckdb::LogicalType;
using iceberg::Field;
using iceberg::TypeId;

constexpr const char* kFieldIdKey = "__duckdb_field_id";
constexpr int64_t kDefaultTargetFileBytes = int64_t{512} << 20;

/// A row group is the unit of parallel work and of caching. The limit in bytes is on its rows before encoding.
constexpr size_t kRowGroupRows = 60 * STANDARD_VECTOR_SIZE;
constexpr int64_t kRowGroupBytes = int64_t{64} << 20;

const duckdb::CopyFunction& ParquetFunction(duckdb::DatabaseInstance& database) {
  const auto transaction = duckdb::CatalogTransaction::GetSystemTransaction(database);
  auto& schema =
      duckdb::Catalog::GetSystemCatalog(database).GetSchema(transaction, duckdb::Identifier::DefaultSchema());
  return schema.GetEntry(transaction, duckdb::CatalogType::COPY_FUNCTION_ENTRY, "parquet")
      ->Cast<duckdb::CopyFunctionCatalogEntry>()
      .function;
}

/// Sibling fields as DuckDB's writer wants them.
struct StoredFields {
  duckdb::child_list_t<LogicalType> types;
  duckdb::child_list_t<duckdb::Value> ids;
};

LogicalType StoredType(const Field& field, StoredFields& children) {
  switch (field.type.id) {
    case TypeId::kStruct:
      if (children.types.empty()) {
        Fail(ErrorKind::kNotSupported, "Cannot write the column '{}': Parquet has no empty structs", field.name);
      }
      return LogicalType::STRUCT(std::move(children.types));
    case TypeId::kList:
      return LogicalType::LIST(children.types[0].second);
    case TypeId::kMap:
      return LogicalType::MAP(children.types[0].second, children.types[1].second);
    case TypeId::kFixed:
      Fail(ErrorKind::kNotSupported, "Cannot write the column '{}': Varve reads the type {} but does not write it",
           field.name, field.type.ToString());
    default:
      return ColumnType(field.type);
  }
}

StoredFields Describe(std::span<const Field> fields, const std::string& prefix, std::map<int, std::string>& reported) {
  StoredFields stored;
  // Readers go by id, so a name that DuckDB could not tell from another may be changed.
  std::set<std::string> taken = {"", kFieldIdKey};
  for (const Field& field : fields) {
    std::string name = field.name;
    while (!taken.insert(Lower(name)).second) {
      name += fmt::format("_{}", field.id);
    }
    const std::string full_name = prefix + Quote(name, '"');
    StoredFields children = Describe(field.type.fields, full_name + ".", reported);
    stored.types.emplace_back(duckdb::Identifier(name), StoredType(field, children));
    duckdb::Value id = duckdb::Value::INTEGER(field.id);
    if (field.type.is_nested()) {
      children.ids.emplace_back(kFieldIdKey, std::move(id));
      id = duckdb::Value::STRUCT(std::move(children.ids));
    } else {
      reported.emplace(field.id, full_name);
    }
    stored.ids.emplace_back(duckdb::Identifier(name), std::move(id));
  }
  return stored;
}

void ChooseCompression(const iceberg::TableMetadata& table, duckdb::CopyInfo& request) {
  const std::string codec = Lower(table.Property("write.parquet.compression-codec", "zstd"));
  constexpr std::string_view kCodecs[] = {"zstd", "snappy", "gzip", "brotli", "lz4", "lz4_raw", "uncompressed"};
  if (!std::ranges::contains(kCodecs, codec)) {
    Fail(ErrorKind::kNotSupported, "Cannot write with the table's compression codec '{}'. Use one of: {}", codec,
         fmt::to_string(fmt::join(kCodecs, ", ")));
  }
  request.options["compression"] = {duckdb::Value(codec)};
  if (codec == "zstd") {
    const int64_t level = table.IntegerProperty("write.parquet.compression-level", 1);
    request.options["compression_level"] = {duckdb::Value::BIGINT(std::clamp<int64_t>(level, -7, 22))};
  }
}

/// DuckDB makes a top-level column required if it is told that there are no NULLs in it. Fields inside one are always
/// optional in the file, which every reader accepts.
void MarkRequired(duckdb::ClientContext& client, const duckdb::CopyFunction& function, duckdb::FunctionData& options,
                  std::span<const Field> columns) {
  auto no_nulls = duckdb::BaseStatistics::CreateEmpty(LogicalType::BOOLEAN);
  duckdb::vector<duckdb::optional_ptr<duckdb::BaseStatistics>> statistics;
  for (const Field& column : columns) {
    statistics.emplace_back(column.required ? &no_nulls : nullptr);
  }
  duckdb::CopyToPropagateStatsInput input{client, options, statistics};
  function.copy_to_propagate_statistics(input);
}

}  // namespace

ParquetLayout::ParquetLayout(duckdb::ClientContext& client, iceberg::TableMetadataPtr table, iceberg::Schema schema,
                             iceberg::FileContent content)
    : client_(client),
      table_(std::move(table)),
      schema_(std::move(schema)),
      content_(content),
      target_file_bytes_(content == iceberg::FileContent::kData
                             ? table_->IntegerProperty("write.target-file-size-bytes", kDefaultTargetFileBytes)
                             : INT64_MAX),
      row_group_bytes_(std::min({kRowGroupBytes, target_file_bytes_,
                                 table_->IntegerProperty("write.parquet.row-group-size-bytes", kRowGroupBytes)})),
      function_(ParquetFunction(*client.db)) {
  LentFile::Register(client);
  for (const Field& column : schema_.fields()) {
    types_.push_back(ColumnType(column.type));
  }
  StoredFields stored = Describe(schema_.fields(), "", reported_names_);
  duckdb::vector<duckdb::Identifier> names;
  duckdb::vector<LogicalType> stored_types;
  for (auto& [name, type] : stored.types) {
    names.push_back(std::move(name));
    stored_types.push_back(std::move(type));
  }

  duckdb::CopyInfo request;
  request.options["field_ids"] = {duckdb::Value::STRUCT(std::move(stored.ids))};
  request.options["write_bloom_filter"] = {duckdb::Value::BOOLEAN(false)};
  ChooseCompression(*table_, request);
  duckdb::CopyFunctionBindInput input(request);
  options_ = function_.copy_to_bind(client, input, names, stored_types);
  MarkRequired(client, function_, *options_, schema_.fields());
}

Rows ParquetLayout::NewRows() const { return duckdb::make_uniq<duckdb::ColumnDataCollection>(client_, types_); }

bool ParquetLayout::FillsRowGroup(const duckdb::ColumnDataCollection& rows) const {
  return rows.Count() >= kRowGroupRows ||
         (rows.Count() > 0 && std::cmp_greater_equal(rows.SizeInBytes(), row_group_bytes_));
}

std::vector<FieldMetrics> ParquetLayout::NewMetrics() const {
  std::vector<FieldMetrics> metrics;
  for (const Field& column : schema_.fields()) {
    metrics.emplace_back(column, column.name);
  }
  return metrics;
}

MetricsMode ParquetLayout::ModeOf(const std::string& column) const {
  // Readers tell by a delete file's bounds which data file it is about.
  if (content_ != iceberg::FileContent::kData) {
    return MetricsMode::Parse("full");
  }
  return MetricsMode::Parse(table_->Property("write.metadata.metrics.column." + column,
                                             table_->Property("write.metadata.metrics.default", "truncate(16)")));
}

ParquetWriter::ParquetWriter(const ParquetLayout& layout, storage::FileSystem& files, std::string location)
    : layout_(layout),
      description_{.content = layout.content_, .path = std::move(location)},
      metrics_(layout.NewMetrics()),
      file_(description_.path, files.Create(description_.path)) {
  file_.Lend([this] {
    state_ = layout_.function_.copy_to_initialize_global(layout_.client_, *layout_.options_, file_.alias());
    layout_.function_.copy_to_get_written_statistics(layout_.client_, *layout_.options_, *state_, report_);
  });
}

ParquetWriter::EncodedRows ParquetWriter::Encode(Rows rows) {
  std::vector<FieldMetrics> metrics = layout_.NewMetrics();
  for (duckdb::DataChunk& chunk : rows->Chunks()) {
    for (size_t i = 0; i < metrics.size(); ++i) {
      metrics[i].Add(chunk.data[i], chunk.size());
    }
  }
  return {layout_.function_.prepare_batch(layout_.client_, *layout_.options_, *state_, std::move(rows)),
          std::move(metrics)};
}

void ParquetWriter::Append(const EncodedRows& rows) {
  description_.split_offsets.push_back(size());
  file_.Lend([&] { layout_.function_.flush_batch(layout_.client_, *layout_.options_, *state_, *rows.pages); });
  for (size_t i = 0; i < metrics_.size(); ++i) {
    metrics_[i].Merge(rows.metrics[i]);
  }
}

int64_t ParquetWriter::size() const { return static_cast<int64_t>(layout_.function_.file_size_bytes(*state_)); }

iceberg::DataFile ParquetWriter::Close() {
  file_.Lend([this] { layout_.function_.copy_to_finalize(layout_.client_, *layout_.options_, *state_); });
  file_.Close();
  description_.record_count = static_cast<int64_t>(report_.row_count);
  description_.file_size = static_cast<int64_t>(report_.file_size_bytes);
  for (const FieldMetrics& column : metrics_) {
    column.Report(
        description_.record_count, [this](const std::string& name) { return layout_.ModeOf(name); },
        description_.metrics);
  }
  for (iceberg::ColumnMetrics& column : description_.metrics) {
    const auto& reported = report_.column_statistics.at(layout_.reported_names_.at(column.field_id));
    column.size = reported.at("column_size_bytes").GetValue<int64_t>();
  }
  return std::move(description_);
}

}  // namespace varve::engine
