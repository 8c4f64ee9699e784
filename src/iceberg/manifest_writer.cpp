#include <algorithm>
#include <utility>

#include "avro/container.h"
#include "avro/name.h"
#include "base/error.h"
#include "iceberg/avro_fields.h"
#include "iceberg/json_parts.h"
#include "iceberg/limits.h"
#include "iceberg/manifest.h"
#include "iceberg/table_metadata.h"
#include "iceberg/values.h"

namespace varve::iceberg {
namespace {

using namespace entry_field;

/// About how much deflate shrinks a manifest.
constexpr size_t kCompressionRatio = 4;

std::string AvroType(const Field& field) {
  const Type& type = field.type;
  const auto fixed = [&](size_t size, std::string_view more) {
    return fmt::format(R"({{"type":"fixed","name":"fixed_{}","size":{}{}}})", field.id, size, more);
  };
  switch (type.id) {
    case TypeId::kDecimal:
      return fixed(DecimalSize(type.precision),
                   fmt::format(R"(,"logicalType":"decimal","precision":{},"scale":{})", type.precision, type.scale));
    case TypeId::kDate:
      return R"({"type":"int","logicalType":"date"})";
    case TypeId::kTime:
      return R"({"type":"long","logicalType":"time-micros"})";
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
    case TypeId::kTimestampNs:
    case TypeId::kTimestampTzNs:
      return fmt::format(R"({{"type":"long","logicalType":"timestamp-{}","adjust-to-utc":{}}})",
                         type.has_nanos() ? "nanos" : "micros", type.is_in_utc());
    // No value is ever stored for it, and Avro has no union of two nulls.
    case TypeId::kUnknown:
      return std::string(kAvroInt);
    case TypeId::kUuid:
      return fixed(16, R"(,"logicalType":"uuid")");
    case TypeId::kFixed:
      return fixed(type.length, "");
    case TypeId::kBinary:
      return std::string(kAvroBytes);
    default:
      return fmt::format(R"("{}")", type.ToString());
  }
}

std::string MapType(int key_id, std::string_view value_type) {
  const std::string pair =
      RecordType(fmt::format("k{}_v{}", key_id, key_id + 1),
                 {RequiredField(key_id, "key", kAvroInt), RequiredField(key_id + 1, "value", value_type)});
  return fmt::format(R"({{"type":"array","items":{},"logicalType":"map"}})", pair);
}

std::string EntrySchema(std::span<const Field> partition_fields, int format_version) {
  std::vector<std::string> names;
  std::vector<std::string> partition;
  partition.reserve(partition_fields.size());
  for (const Field& field : partition_fields) {
    std::string name = avro::ToName(field.name);
    while (std::ranges::contains(names, name)) {
      name += '_';
    }
    partition.push_back(OptionalField(field.id, names.emplace_back(std::move(name)), AvroType(field)));
  }
  std::vector<std::string> file = {
      RequiredField(kContent, "content", kAvroInt),
      RequiredField(kPath, "file_path", kAvroString),
      RequiredField(kFormat, "file_format", kAvroString),
      RequiredField(kPartition, "partition", RecordType("r102", partition)),
      RequiredField(kRecordCount, "record_count", kAvroLong),
      RequiredField(kFileSize, "file_size_in_bytes", kAvroLong),
      OptionalField(kColumnSizes, "column_sizes", MapType(117, kAvroLong)),
      OptionalField(kValueCounts, "value_counts", MapType(119, kAvroLong)),
      OptionalField(kNullCounts, "null_value_counts", MapType(121, kAvroLong)),
      OptionalField(kNanCounts, "nan_value_counts", MapType(138, kAvroLong)),
      OptionalField(kLowerBounds, "lower_bounds", MapType(126, kAvroBytes)),
      OptionalField(kUpperBounds, "upper_bounds", MapType(129, kAvroBytes)),
      OptionalField(kKeyMetadata, "key_metadata", kAvroBytes),
      OptionalField(kSplitOffsets, "split_offsets", ListType(133, kAvroLong)),
      OptionalField(kEqualityIds, "equality_ids", ListType(136, kAvroInt)),
      OptionalField(kSortOrderId, "sort_order_id", kAvroInt),
      OptionalField(kReferencedDataFile, "referenced_data_file", kAvroString),
  };
  if (format_version >= 3) {
    file.push_back(OptionalField(kFirstRowId, "first_row_id", kAvroLong));
    file.push_back(OptionalField(kContentOffset, "content_offset", kAvroLong));
    file.push_back(OptionalField(kContentSize, "content_size_in_bytes", kAvroLong));
  }
  return RecordType("manifest_entry", {
                                          RequiredField(kStatus, "status", kAvroInt),
                                          OptionalField(kSnapshotId, "snapshot_id", kAvroLong),
                                          OptionalField(kSequenceNumber, "sequence_number", kAvroLong),
                                          OptionalField(kFileSequenceNumber, "file_sequence_number", kAvroLong),
                                          RequiredField(kDataFile, "data_file", RecordType("r2", file)),
                                      });
}

/// Readers bind the spec in a manifest's header to the schema there, so it must have the spec's columns.
const Schema& SchemaFor(const TableMetadata& table, const PartitionSpec& spec) {
  const auto has_sources = [&](const Schema& schema) {
    return std::ranges::all_of(
        spec.fields, [&](const PartitionField& field) { return schema.FindField(field.source_id) != nullptr; });
  };
  const auto newest = std::ranges::find_if(table.schemas.rbegin(), table.schemas.rend(), has_sources);
  return has_sources(table.schema()) || newest == table.schemas.rend() ? table.schema() : *newest;
}

void WritePartitionValue(avro::Encoder& output, const Type& type, const Value& value) {
  if (!output.WritePresence(!value.is_null())) {
    return;
  }
  switch (type.id) {
    case TypeId::kDecimal: {
      const size_t size = DecimalSize(type.precision);
      const std::string bytes = DecimalToBytes(value.unscaled(), size);
      Check(bytes.size() == size, "a partition's decimal fits its type");
      output.WriteFixed(bytes);
      break;
    }
    case TypeId::kUuid:
    case TypeId::kFixed:
      Check(std::ssize(value.bytes()) == (type.id == TypeId::kUuid ? 16 : type.length), "a partition fits its type");
      [[fallthrough]];
    case TypeId::kBoolean:
    case TypeId::kFloat:
    case TypeId::kDouble:
      output.WriteFixed(ToBytes(type, value));
      break;
    case TypeId::kString:
    case TypeId::kBinary:
      output.WriteBytes(value.bytes());
      break;
    default:
      output.WriteLong(type.has_nanos() ? ToNanos(value.unscaled()) : value.integer());
  }
}

/// Gathers the PartitionSummary of one field.
class Summarizer {
 public:
  void Add(const Value& value) {
    if (value.is_null() || IsNan(value)) {
      (value.is_null() ? contains_null_ : contains_nan_) = true;
      return;
    }
    if (least_.is_null() || CompareValues(value, least_) < 0) {
      least_ = value;
    }
    if (CompareValues(value, greatest_) > 0) {
      greatest_ = value;
    }
  }

  PartitionSummary Finish(const Type& type) const {
    if (least_.is_null()) {
      return {contains_null_, contains_nan_};
    }
    return {contains_null_, contains_nan_, ToBytes(type, least_), ToBytes(type, greatest_)};
  }

 private:
  bool contains_null_ = false;
  bool contains_nan_ = false;
  Value least_;
  Value greatest_;
};

}  // namespace

class ManifestWriter::Encoder {
 public:
  Encoder(const TableMetadata& table, const PartitionSpec& spec, ManifestContent content, int64_t snapshot_id)
      : format_version_(table.format_version),
        partition_fields_(table.PartitionFields(spec)),
        avro_schema_(EntrySchema(partition_fields_, format_version_)),
        summarizers_(partition_fields_.size()),
        manifest_{.spec_id = spec.id, .content = content, .added_snapshot_id = snapshot_id} {
    for (const PartitionField& field : spec.fields) {
      if (field.transform.kind == TransformKind::kUnknown) {
        Fail(ErrorKind::kNotSupported, "Cannot change files that are partitioned by '{}'", field.transform.ToString());
      }
    }
    const Schema& schema = SchemaFor(table, spec);
    header_ = {{"schema", ToJson(schema)},
               {"schema-id", std::to_string(schema.id())},
               {"partition-spec", PartitionFieldsToJson(spec)},
               {"partition-spec-id", std::to_string(spec.id)},
               {"format-version", std::to_string(format_version_)},
               {"content", content == ManifestContent::kData ? "data" : "deletes"}};
  }

  void Add(const DataFile& file, std::optional<int64_t> sequence_number) {
    CheckBelongs(file.spec_id, file.content);
    Count(manifest_.added, file.record_count, file.partition);
    WriteFile(StartEntry(EntryStatus::kAdded, manifest_.added_snapshot_id, sequence_number, std::nullopt), file);
  }

  void Copy(EntryStatus status, const Manifest& source, size_t index) {
    const ManifestEntry& entry = source.entries()[index];
    const bool kept = status == EntryStatus::kExisting;
    CheckBelongs(source.spec_id(), entry.content);
    if (entry.sequence_number < 0 || entry.file_sequence_number < 0) {
      avro::FailCorrupt(fmt::format("The manifest of {} gives it a negative sequence number", entry.path));
    }
    CheckPartition(partition_fields_, source.partitions()[entry.partition], entry.path);
    Count(kept ? manifest_.existing : manifest_.deleted, entry.record_count, source.partitions()[entry.partition]);
    avro::Encoder& output = StartEntry(status, kept ? entry.snapshot_id : manifest_.added_snapshot_id,
                                       entry.sequence_number, entry.file_sequence_number);
    if (const std::optional<std::string_view> encoded = source.EncodedFile(index, avro_schema_)) {
      output.WriteFixed(*encoded);
    } else {
      WriteFile(output, source.File(index));
    }
  }

  const avro::ContainerWriter& container() const { return container_; }

  EncodedManifest Finish(std::string location) const {
    EncodedManifest result{manifest_, container_.Finish(avro_schema_, header_)};
    result.file.path = std::move(location);
    result.file.length = std::ssize(result.bytes);
    result.file.partitions.reserve(summarizers_.size());
    for (size_t i = 0; i < summarizers_.size(); ++i) {
      result.file.partitions.push_back(summarizers_[i].Finish(partition_fields_[i].type));
    }
    return result;
  }

 private:
  void CheckBelongs(int spec_id, FileContent content) const {
    Check(spec_id == manifest_.spec_id &&
              (content == FileContent::kData) == (manifest_.content == ManifestContent::kData),
          "a file has its manifest's spec and kind of content");
  }

  void Count(EntryCounts& counts, int64_t rows, const Partition& partition) {
    Check(partition.size() == summarizers_.size(), "a partition has a value for each field of its spec");
    ++counts.files;
    counts.rows += rows;
    for (size_t i = 0; i < partition.size(); ++i) {
      summarizers_[i].Add(partition[i]);
    }
  }

  avro::Encoder& StartEntry(EntryStatus status, int64_t snapshot_id, std::optional<int64_t> sequence_number,
                            std::optional<int64_t> file_sequence_number) {
    int64_t& least = manifest_.min_sequence_number;
    if (sequence_number && status != EntryStatus::kDeleted) {
      least = least == kUnassignedSequenceNumber ? *sequence_number : std::min(least, *sequence_number);
    }
    avro::Encoder& output = container_.StartRecord();
    output.WriteLong(std::to_underlying(status));
    WriteOptional(output, snapshot_id);
    WriteOptional(output, sequence_number);
    WriteOptional(output, file_sequence_number);
    return output;
  }

  /// In the order of EntrySchema.
  void WriteFile(avro::Encoder& output, const DataFile& file) {
    output.WriteLong(std::to_underlying(file.content));
    output.WriteBytes(file.path);
    output.WriteBytes(file.format);
    for (size_t i = 0; i < partition_fields_.size(); ++i) {
      WritePartitionValue(output, partition_fields_[i].type, file.partition[i]);
    }
    output.WriteLong(file.record_count);
    output.WriteLong(file.file_size);
    for (const auto count :
         {&ColumnMetrics::size, &ColumnMetrics::value_count, &ColumnMetrics::null_count, &ColumnMetrics::nan_count}) {
      WriteMetrics(output, file.metrics, count);
    }
    WriteMetrics(output, file.metrics, &ColumnMetrics::lower_bound);
    WriteMetrics(output, file.metrics, &ColumnMetrics::upper_bound);
    WriteOptional(output, file.key_metadata);
    WriteIntegers(output, file.split_offsets);
    WriteIntegers(output, file.equality_ids);
    WriteOptional(output, file.sort_order_id);
    WriteOptional(output, file.referenced_data_file);
    if (format_version_ >= 3) {
      WriteOptional(output, file.first_row_id);
      WriteOptional(output, file.content_offset);
      WriteOptional(output, file.content_size);
    }
  }

  template <typename T>
  void WriteMetrics(avro::Encoder& output, const std::vector<ColumnMetrics>& metrics,
                    std::optional<T> ColumnMetrics::* member) {
    int64_t count = 0;
    items_.Clear();
    for (const ColumnMetrics& column : metrics) {
      if (const std::optional<T>& value = column.*member) {
        ++count;
        items_.WriteLong(column.field_id);
        if constexpr (std::is_same_v<T, int64_t>) {
          items_.WriteLong(*value);
        } else {
          items_.WriteBytes(*value);
        }
      }
    }
    output.WritePresence(true);
    output.WriteArray(count, items_);
  }

  template <typename T>
  void WriteIntegers(avro::Encoder& output, const std::vector<T>& numbers) {
    if (output.WritePresence(!numbers.empty())) {
      items_.Clear();
      for (const T number : numbers) {
        items_.WriteLong(number);
      }
      output.WriteArray(std::ssize(numbers), items_);
    }
  }

  int format_version_;
  std::vector<Field> partition_fields_;
  std::string avro_schema_;
  std::vector<Summarizer> summarizers_;
  ManifestFile manifest_;
  avro::Metadata header_;
  avro::ContainerWriter container_;
  /// Room for the items of one array, kept to spare allocations.
  avro::Encoder items_;
};

ManifestWriter::ManifestWriter(const TableMetadata& table, int spec_id, ManifestContent content, int64_t snapshot_id)
    : encoder_(std::make_unique<Encoder>(table, table.SpecById(spec_id), content, snapshot_id)) {}
ManifestWriter::ManifestWriter(ManifestWriter&&) noexcept = default;
ManifestWriter& ManifestWriter::operator=(ManifestWriter&&) noexcept = default;
ManifestWriter::~ManifestWriter() = default;

void ManifestWriter::Add(const DataFile& file, std::optional<int64_t> sequence_number) {
  encoder_->Add(file, sequence_number);
}

void ManifestWriter::AddExisting(const Manifest& source, size_t index) {
  encoder_->Copy(EntryStatus::kExisting, source, index);
}

void ManifestWriter::AddDeleted(const Manifest& source, size_t index) {
  encoder_->Copy(EntryStatus::kDeleted, source, index);
}

int64_t ManifestWriter::entry_count() const { return encoder_->container().record_count(); }
size_t ManifestWriter::EstimatedLength() const { return encoder_->container().uncompressed_size() / kCompressionRatio; }
EncodedManifest ManifestWriter::Finish(std::string location) const { return encoder_->Finish(std::move(location)); }

}  // namespace varve::iceberg
