#include "session/metadata/file_tables.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "analyzer/analyzer.h"
#include "analyzer/iceberg_types.h"
#include "iceberg/limits.h"
#include "iceberg/values.h"
#include "session/rows.h"
#include "table/manifests.h"
#include "table/scan_plan.h"

namespace varve::session {
namespace {

using analyzer::NamedType;
using iceberg::ColumnMetrics;
using iceberg::DataFile;
using iceberg::Field;
using iceberg::TableMetadata;
using table::FileRef;

/// One row type for the partitions of all of a table's specs. A file has NULL in the fields that its spec lacks.
class PartitionRow {
 public:
  explicit PartitionRow(const TableMetadata& table) {
    std::map<int, NamedType> fields;
    for (const iceberg::PartitionSpec& spec : table.specs) {
      for (const Field& field : spec_fields_.try_emplace(spec.id, table.PartitionFields(spec)).first->second) {
        fields.try_emplace(field.id, field.name, analyzer::FromIceberg(field.type));
      }
    }
    for (auto& [id, field] : fields) {
      places_[id] = fields_.size();
      fields_.push_back(std::move(field));
    }
  }

  bool empty() const { return fields_.empty(); }
  NamedType column() const { return {"partition", RowType(fields_)}; }

  Row Of(const FileRef& file) const {
    Row row(fields_.size());
    const std::vector<Field>& fields = spec_fields_.at(file.spec_id());
    iceberg::CheckPartition(fields, file.partition(), file.entry().path);
    for (size_t i = 0; i < fields.size(); ++i) {
      row[places_.at(fields[i].id)] = file.partition()[i];
    }
    return row;
  }

 private:
  std::vector<NamedType> fields_;
  /// By field id.
  std::map<int, size_t> places_;
  /// By spec id.
  std::map<int, std::vector<Field>> spec_fields_;
};

Value BoundOf(const Field* field, const std::optional<std::string>& bytes) {
  return field == nullptr || field->type.is_nested() || !bytes ? Value() : iceberg::FromBytes(field->type, *bytes);
}

Value CountMap(const DataFile& file, std::optional<int64_t> ColumnMetrics::* count) {
  std::vector<Value> entries;
  for (const ColumnMetrics& metrics : file.metrics) {
    if (metrics.*count) {
      entries.insert(entries.end(), {int64_t{metrics.field_id}, *(metrics.*count)});
    }
  }
  return entries;
}

Value BoundMap(const TableMetadata& table, const DataFile& file, std::optional<std::string> ColumnMetrics::* bound) {
  std::vector<Value> entries;
  for (const ColumnMetrics& metrics : file.metrics) {
    const Field* field = table.FindField(metrics.field_id);
    if (const Value value = BoundOf(field, metrics.*bound); !value.is_null()) {
      entries.insert(entries.end(), {int64_t{metrics.field_id}, iceberg::ToHumanString(field->type, value)});
    }
  }
  return entries;
}

Value ArrayOrNull(const std::vector<int64_t>& items) {
  return items.empty() ? Value() : Value(std::vector<Value>(items.begin(), items.end()));
}

nlohmann::json ToJson(const iceberg::Type& type, const Value& value) {
  if (value.is_null()) {
    return nullptr;
  }
  if (type.id == iceberg::TypeId::kBoolean) {
    return value.boolean();
  }
  if (type.id == iceberg::TypeId::kInt || type.id == iceberg::TypeId::kLong) {
    return value.integer();
  }
  if (type.is_floating() && std::isfinite(value.floating())) {
    return value.floating();
  }
  return iceberg::ToHumanString(type, value);
}

std::string ReadableMetrics(const iceberg::Schema& schema, const DataFile& file) {
  const auto count = [](std::optional<int64_t> value) { return ToJson({iceberg::TypeId::kLong}, ValueOrNull(value)); };
  nlohmann::json columns = nlohmann::json::object();
  for (const ColumnMetrics& metrics : file.metrics) {
    if (const Field* field = schema.FindField(metrics.field_id)) {
      nlohmann::json& column = columns[schema.FullName(field->id)];
      column["column_size"] = count(metrics.size);
      column["value_count"] = count(metrics.value_count);
      column["null_value_count"] = count(metrics.null_count);
      column["nan_value_count"] = count(metrics.nan_count);
      column["lower_bound"] = ToJson(field->type, BoundOf(field, metrics.lower_bound));
      column["upper_bound"] = ToJson(field->type, BoundOf(field, metrics.upper_bound));
    }
  }
  return columns.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Decodes a whole entry only for the columns that need it.
class Files final : public analyzer::RowSource {
 public:
  explicit Files(const table::TableVersion& version)
      : version_(version),
        manifests_(table::LoadManifestList(version, version.snapshot)),
        partition_(*version.metadata) {
    for (const iceberg::ManifestFile& manifest : *manifests_) {
      const auto live = table::LiveFiles(version, {&manifest, 1}, [](const iceberg::ManifestFile&) { return true; });
      files_.insert(files_.end(), live.begin(), live.end());
      sources_.resize(files_.size(), &manifest);
    }
    if (!partition_.empty()) {
      columns_.insert(columns_.begin() + kPartition, partition_.column());
    }
  }

  const std::vector<NamedType>& columns() const override { return columns_; }
  size_t size() const override { return files_.size(); }

  Value Get(size_t row, size_t column) const override {
    const FileRef& file = files_[row];
    const iceberg::ManifestEntry& entry = file.entry();
    switch (const auto which = static_cast<Column>(partition_.empty() && column >= kPartition ? column + 1 : column)) {
      case kContent:
        return static_cast<int64_t>(entry.content);
      case kPath:
        return std::string(entry.path);
      case kSpecId:
        return int64_t{file.spec_id()};
      case kPartition:
        return partition_.Of(file);
      case kRecordCount:
        return entry.record_count;
      case kSize:
        return entry.file_size;
      case kAddedSnapshotId:
        return entry.snapshot_id;
      case kFileSequenceNumber:
        return entry.file_sequence_number;
      case kDataSequenceNumber:
        return entry.sequence_number;
      case kPosition:
        return int64_t{file.index};
      case kManifest:
        return sources_[row]->path;
      default:
        return Detail(file.File(), which);
    }
  }

 private:
  enum Column : uint8_t {
    kContent,
    kPath,
    kFormat,
    kSpecId,
    kPartition,
    kRecordCount,
    kSize,
    kColumnSizes,
    kValueCounts,
    kNullCounts,
    kNanCounts,
    kLowerBounds,
    kUpperBounds,
    kKeyMetadata,
    kSplitOffsets,
    kEqualityIds,
    kSortOrderId,
    kReadableMetrics,
    kAddedSnapshotId,
    kFileSequenceNumber,
    kDataSequenceNumber,
    kReferencedFile,
    kPosition,
    kManifest,
    kFirstRowId,
    kContentOffset,
    kContentSize,
  };

  Value Detail(const DataFile& file, Column column) const {
    switch (column) {
      case kFormat:
        return file.format;
      case kColumnSizes:
        return CountMap(file, &ColumnMetrics::size);
      case kValueCounts:
        return CountMap(file, &ColumnMetrics::value_count);
      case kNullCounts:
        return CountMap(file, &ColumnMetrics::null_count);
      case kNanCounts:
        return CountMap(file, &ColumnMetrics::nan_count);
      case kLowerBounds:
        return BoundMap(*version_.metadata, file, &ColumnMetrics::lower_bound);
      case kUpperBounds:
        return BoundMap(*version_.metadata, file, &ColumnMetrics::upper_bound);
      case kKeyMetadata:
        return ValueOrNull(file.key_metadata);
      case kSplitOffsets:
        return ArrayOrNull(file.split_offsets);
      case kEqualityIds:
        return ArrayOrNull({file.equality_ids.begin(), file.equality_ids.end()});
      case kSortOrderId:
        return ValueOrNull<int64_t>(file.sort_order_id);
      case kReferencedFile:
        return ValueOrNull(file.referenced_data_file);
      case kFirstRowId:
        return ValueOrNull(file.first_row_id);
      case kContentOffset:
        return ValueOrNull(file.content_offset);
      case kContentSize:
        return ValueOrNull(file.content_size);
      default:
        return ReadableMetrics(version_.schema, file);
    }
  }

  std::vector<NamedType> columns_ = Columns(
      "content integer, file_path varchar, file_format varchar, spec_id integer, record_count bigint, "
      "file_size_in_bytes bigint, column_sizes map(integer, bigint), value_counts map(integer, bigint), "
      "null_value_counts map(integer, bigint), nan_value_counts map(integer, bigint), "
      "lower_bounds map(integer, varchar), upper_bounds map(integer, varchar), key_metadata varbinary, "
      "split_offsets array(bigint), equality_ids array(integer), sort_order_id integer, readable_metrics json, "
      "added_snapshot_id bigint, file_sequence_number bigint, data_sequence_number bigint, "
      "referenced_data_file varchar, pos bigint, manifest_location varchar, first_row_id bigint, "
      "content_offset bigint, content_size_in_bytes bigint");
  table::TableVersion version_;
  table::ManifestListPtr manifests_;
  PartitionRow partition_;
  std::vector<FileRef> files_;
  /// The manifest of each file.
  std::vector<const iceberg::ManifestFile*> sources_;
};

Value PartitionSummaries(const TableMetadata& table, const iceberg::ManifestFile& manifest) {
  const iceberg::PartitionSpec& spec = table.SpecById(manifest.spec_id);
  const std::vector<Field> fields = table.PartitionFields(spec);
  std::vector<Value> summaries;
  for (size_t i = 0; i < std::min(fields.size(), manifest.partitions.size()); ++i) {
    const Field* source = table.FindField(spec.fields[i].source_id);
    const auto text = [&](const std::optional<std::string>& bytes) {
      const Value bound = BoundOf(&fields[i], bytes);
      return bound.is_null() || source == nullptr || spec.fields[i].transform.kind == iceberg::TransformKind::kUnknown
                 ? Value()
                 : spec.fields[i].transform.ToHumanString(source->type, bound);
    };
    const iceberg::PartitionSummary& summary = manifest.partitions[i];
    summaries.emplace_back(Row{summary.contains_null, ValueOrNull(summary.contains_nan), text(summary.lower_bound),
                               text(summary.upper_bound)});
  }
  return summaries;
}

/// The columns that $partitions summarizes: the primitive ones, less those that are their own partition field.
std::vector<Field> SummarizedColumns(const table::TableVersion& version) {
  std::vector<Field> fields = version.schema.fields();
  std::erase_if(fields, [&](const Field& field) {
    return field.type.is_nested() || field.type.is_opaque() ||
           std::ranges::any_of(version.metadata->spec().fields, [&](const auto& partition) {
             return partition.source_id == field.id && partition.transform.kind == iceberg::TransformKind::kIdentity;
           });
  });
  return fields;
}

Value Summarize(const std::vector<table::ScanTask>& tasks, const Field& field) {
  std::optional<int64_t> nans = field.type.is_floating() ? std::optional(0) : std::nullopt;
  for (size_t i = 0; nans && i < tasks.size(); ++i) {
    const int64_t count = tasks[i].file.Metrics(field.id).nan_count;
    nans = count < 0 ? std::nullopt : std::optional(*nans + count);
  }
  const table::ColumnSummary summary = table::SummarizeColumn(tasks, field);
  return Row{summary.lower, summary.upper, ValueOrNull(summary.null_count), ValueOrNull(nans)};
}

Row DescribePartition(const std::vector<table::ScanTask>& tasks, const std::vector<Field>& summarized) {
  int64_t records = 0;
  int64_t bytes = 0;
  for (const table::ScanTask& task : tasks) {
    records += task.file.entry().record_count;
    bytes += task.file.entry().file_size;
  }
  Row row{records, std::ssize(tasks), bytes};
  Row data;
  for (const Field& field : summarized) {
    data.push_back(Summarize(tasks, field));
  }
  if (!data.empty()) {
    row.emplace_back(std::move(data));
  }
  return row;
}

}  // namespace

RowSourcePtr FilesTable(const table::TableVersion& version) { return std::make_shared<const Files>(version); }

RowSourcePtr ManifestsTable(const table::TableVersion& version) {
  const table::ManifestListPtr manifests = table::LoadManifestList(version, version.snapshot);
  std::vector<Row> rows;
  for (const iceberg::ManifestFile& manifest : *manifests) {
    rows.push_back({static_cast<int64_t>(manifest.content), manifest.path, manifest.length, int64_t{manifest.spec_id},
                    manifest.added_snapshot_id, manifest.added.files, manifest.added.rows, manifest.existing.files,
                    manifest.existing.rows, manifest.deleted.files, manifest.deleted.rows,
                    PartitionSummaries(*version.metadata, manifest)});
  }
  return analyzer::MakeRowSource(
      Columns("content integer, path varchar, length bigint, partition_spec_id integer, added_snapshot_id bigint, "
              "added_data_files_count integer, added_rows_count bigint, existing_data_files_count integer, "
              "existing_rows_count bigint, deleted_data_files_count integer, deleted_rows_count bigint, "
              "partition_summaries array(row(contains_null boolean, contains_nan boolean, lower_bound varchar, "
              "upper_bound varchar))"),
      std::move(rows));
}

RowSourcePtr PartitionsTable(const table::TableVersion& version) {
  const PartitionRow partition(*version.metadata);
  const std::vector<Field> summarized = SummarizedColumns(version);
  std::vector<NamedType> columns = Columns("record_count bigint, file_count bigint, total_size bigint");
  std::vector<NamedType> data;
  for (const Field& field : summarized) {
    const analyzer::Type type = analyzer::FromIceberg(field.type);
    const analyzer::Type count{analyzer::TypeKind::kBigint};
    data.push_back({field.name, RowType({{"min", type}, {"max", type}, {"null_count", count}, {"nan_count", count}})});
  }
  if (!data.empty()) {
    columns.push_back({"data", RowType(data)});
  }
  if (!partition.empty()) {
    columns.insert(columns.begin(), partition.column());
  }

  std::map<std::string, std::vector<table::ScanTask>> groups;
  for (table::ScanTask& task : table::PlanScan(version).tasks) {
    groups[iceberg::PartitionKey(partition.Of(task.file))].push_back(std::move(task));
  }
  std::vector<Row> rows;
  for (const auto& [key, tasks] : groups) {
    Row& row = rows.emplace_back(DescribePartition(tasks, summarized));
    if (!partition.empty()) {
      row.insert(row.begin(), Value(partition.Of(tasks.front().file)));
    }
  }
  return analyzer::MakeRowSource(std::move(columns), std::move(rows));
}

}  // namespace varve::session
