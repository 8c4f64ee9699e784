#include "iceberg/manifest_list.h"

#include <algorithm>
#include <utility>

#include "avro/container.h"
#include "base/error.h"
#include "base/number_text.h"
#include "iceberg/avro_fields.h"
#include "iceberg/manifest.h"
#include "iceberg/table_metadata.h"

namespace varve::iceberg {
namespace {

using avro::Decoder;

/// The specification's ids of the fields of a manifest list.
enum : int {
  kPath = 500,
  kLength = 501,
  kSpecId = 502,
  kAddedSnapshotId = 503,
  kAddedFiles = 504,
  kExistingFiles = 505,
  kDeletedFiles = 506,
  kPartitions = 507,
  kSummary = 508,
  kContainsNull = 509,
  kLowerBound = 510,
  kUpperBound = 511,
  kAddedRows = 512,
  kExistingRows = 513,
  kDeletedRows = 514,
  kSequenceNumber = 515,
  kMinSequenceNumber = 516,
  kContent = 517,
  kContainsNan = 518,
  kKeyMetadata = 519,
  kFirstRowId = 520,
};

constexpr int64_t kUnknown = -1;
/// More than the schema of a manifest may have.
constexpr size_t kMostPartitionFields = 10'000;

/// What a manifest is until its list says otherwise, which in version 1 it need not.
ManifestFile Undescribed() {
  constexpr EntryCounts kUncounted{kUnknown, kUnknown};
  return {.sequence_number = 0,
          .min_sequence_number = 0,
          .added_snapshot_id = kUnknown,
          .added = kUncounted,
          .existing = kUncounted,
          .deleted = kUncounted};
}

void CheckSchema(const avro::Schema& record) {
  RequireFields(record, {kPath, kLength, kSpecId});
  ExpectFields(record, Shape::kBytes, {kPath, kKeyMetadata});
  ExpectFields(record, Shape::kInteger,
               {kLength, kSpecId, kAddedSnapshotId, kAddedFiles, kExistingFiles, kDeletedFiles, kAddedRows,
                kExistingRows, kDeletedRows, kSequenceNumber, kMinSequenceNumber, kContent, kFirstRowId});
  ExpectFields(record, Shape::kRecords, {kPartitions});
  if (const avro::Schema* partitions = record.FindField(kPartitions);
      partitions != nullptr && partitions->kind == avro::Kind::kArray) {
    RequireFields(partitions->children[0], {kContainsNull});
    ExpectFields(partitions->children[0], Shape::kBoolean, {kContainsNull, kContainsNan});
    ExpectFields(partitions->children[0], Shape::kBytes, {kLowerBound, kUpperBound});
  }
}

PartitionSummary ReadSummary(Decoder& input, const avro::Schema& record) {
  PartitionSummary summary{.contains_null = true};
  if (!input.ReadPresence(record)) {
    return summary;
  }
  ReadRecord(input, record, [&](const avro::Schema& field) {
    switch (field.field_id) {
      case kContainsNull:
        summary.contains_null = input.ReadBoolean();
        return true;
      case kContainsNan:
        summary.contains_nan = input.ReadBoolean();
        return true;
      case kLowerBound:
        summary.lower_bound = input.ReadBytes();
        return true;
      case kUpperBound:
        summary.upper_bound = input.ReadBytes();
        return true;
      default:
        return false;
    }
  });
  return summary;
}

/// The member that holds the field with this id, if it is a plain number; else null.
int64_t* NumberOf(ManifestFile& file, int field_id) {
  switch (field_id) {
    case kLength:
      return &file.length;
    case kSequenceNumber:
      return &file.sequence_number;
    case kMinSequenceNumber:
      return &file.min_sequence_number;
    case kAddedSnapshotId:
      return &file.added_snapshot_id;
    case kAddedFiles:
      return &file.added.files;
    case kExistingFiles:
      return &file.existing.files;
    case kDeletedFiles:
      return &file.deleted.files;
    case kAddedRows:
      return &file.added.rows;
    case kExistingRows:
      return &file.existing.rows;
    case kDeletedRows:
      return &file.deleted.rows;
    default:
      return nullptr;
  }
}

bool ReadField(Decoder& input, const avro::Schema& field, ManifestFile& file) {
  if (int64_t* number = NumberOf(file, field.field_id)) {
    *number = input.ReadLong();
    return true;
  }
  switch (field.field_id) {
    case kPath:
      file.path = input.ReadBytes();
      return true;
    case kSpecId:
      file.spec_id = static_cast<int>(input.ReadLong());
      return true;
    case kContent: {
      const auto content = static_cast<uint64_t>(input.ReadLong());
      if (content > std::to_underlying(ManifestContent::kDeletes)) {
        avro::FailCorrupt("a manifest has an unknown content");
      }
      file.content = static_cast<ManifestContent>(content);
      return true;
    }
    case kPartitions:
      input.ReadItems([&] {
        if (file.partitions.size() == kMostPartitionFields) {
          avro::FailCorrupt("a manifest has an impossible number of partition fields");
        }
        file.partitions.push_back(ReadSummary(input, field.children[0]));
      });
      return true;
    case kKeyMetadata:
      file.key_metadata = input.ReadBytes();
      return true;
    case kFirstRowId:
      file.first_row_id = input.ReadLong();
      return true;
    default:
      return false;
  }
}

std::vector<ManifestFile> DecodeList(std::string_view bytes) {
  const avro::Container container = avro::Container::Read(bytes);
  CheckSchema(container.schema->type);
  std::vector<ManifestFile> manifests;
  Decoder input(container.records);
  for (int64_t i = 0; i < container.record_count; ++i) {
    ManifestFile& file = manifests.emplace_back(Undescribed());
    ReadRecord(input, container.schema->type, [&](const avro::Schema& field) { return ReadField(input, field, file); });
    if (file.path.empty()) {
      avro::FailCorrupt("an entry names no manifest");
    }
    if (std::max({file.added.files, file.existing.files, file.deleted.files}) > INT32_MAX) {
      avro::FailCorrupt("a manifest has an impossible count of files");
    }
  }
  if (input.remaining() > 0) {
    avro::FailCorrupt("it holds more manifests than it counts");
  }
  return manifests;
}

bool IsDescribed(const ManifestFile& file) {
  const auto is_known = [](const EntryCounts& counts) { return counts.files >= 0 && counts.rows >= 0; };
  return is_known(file.added) && is_known(file.existing) && is_known(file.deleted) &&
         file.added_snapshot_id != kUnknown;
}

/// Works out the counts, and the snapshot that wrote the manifest, from its `bytes`.
void Describe(ManifestFile& file, std::string_view bytes, const Snapshot& snapshot) {
  const bool knows_snapshot = file.added_snapshot_id != kUnknown;
  if (!knows_snapshot) {
    file.added_snapshot_id = snapshot.id;
  }
  file.length = std::ssize(bytes);
  file.added = file.existing = file.deleted = {};
  const Manifest manifest(bytes, file, PartitionSpec{});
  for (const ManifestEntry& entry : manifest.entries()) {
    EntryCounts& counts = entry.status == EntryStatus::kAdded ? file.added
                          : entry.is_live()                   ? file.existing
                                                              : file.deleted;
    ++counts.files;
    counts.rows += entry.record_count;
    if (!knows_snapshot && entry.status != EntryStatus::kExisting) {
      file.added_snapshot_id = entry.snapshot_id;
    }
  }
}

ManifestFile ReadUnlisted(storage::FileSystem& files, const std::string& location, const Snapshot& snapshot) {
  const std::string bytes = files.Read(location);
  ManifestFile file = Undescribed();
  file.path = location;
  NamingFile("manifest", location, [&] {
    file.spec_id =
        static_cast<int>(ParseInteger(avro::Container::Read(bytes).metadata["partition-spec-id"]).value_or(0));
  });
  Describe(file, bytes, snapshot);
  return file;
}

std::string ListSchema(bool has_row_ids) {
  const std::vector<std::string> summary = {
      RequiredField(kContainsNull, "contains_null", kAvroBoolean),
      OptionalField(kContainsNan, "contains_nan", kAvroBoolean),
      OptionalField(kLowerBound, "lower_bound", kAvroBytes),
      OptionalField(kUpperBound, "upper_bound", kAvroBytes),
  };
  std::vector<std::string> fields = {
      RequiredField(kPath, "manifest_path", kAvroString),
      RequiredField(kLength, "manifest_length", kAvroLong),
      RequiredField(kSpecId, "partition_spec_id", kAvroInt),
      RequiredField(kContent, "content", kAvroInt),
      RequiredField(kSequenceNumber, "sequence_number", kAvroLong),
      RequiredField(kMinSequenceNumber, "min_sequence_number", kAvroLong),
      RequiredField(kAddedSnapshotId, "added_snapshot_id", kAvroLong),
      RequiredField(kAddedFiles, "added_files_count", kAvroInt),
      RequiredField(kExistingFiles, "existing_files_count", kAvroInt),
      RequiredField(kDeletedFiles, "deleted_files_count", kAvroInt),
      RequiredField(kAddedRows, "added_rows_count", kAvroLong),
      RequiredField(kExistingRows, "existing_rows_count", kAvroLong),
      RequiredField(kDeletedRows, "deleted_rows_count", kAvroLong),
      OptionalField(kPartitions, "partitions", ListType(kSummary, RecordType("r508", summary))),
      OptionalField(kKeyMetadata, "key_metadata", kAvroBytes),
  };
  if (has_row_ids) {
    fields.push_back(OptionalField(kFirstRowId, "first_row_id", kAvroLong));
  }
  return RecordType("manifest_file", fields);
}

int64_t OrAssigned(int64_t sequence_number, int64_t assigned) {
  return sequence_number == kUnassignedSequenceNumber ? assigned : sequence_number;
}

/// In the order of ListSchema.
void WriteManifestFile(avro::Encoder& output, const ManifestFile& file, const Snapshot& snapshot) {
  const int64_t sequence_number = snapshot.sequence_number;
  output.WriteBytes(file.path);
  for (const int64_t number : std::initializer_list<int64_t>{
           file.length, file.spec_id, std::to_underlying(file.content),
           OrAssigned(file.sequence_number, sequence_number), OrAssigned(file.min_sequence_number, sequence_number),
           file.added_snapshot_id, file.added.files, file.existing.files, file.deleted.files, file.added.rows,
           file.existing.rows, file.deleted.rows}) {
    output.WriteLong(number);
  }
  // Readers take an empty array for a summary of each field, and null for no summaries.
  if (output.WritePresence(!file.partitions.empty())) {
    avro::Encoder summaries;
    for (const PartitionSummary& summary : file.partitions) {
      summaries.WriteBoolean(summary.contains_null);
      if (summaries.WritePresence(summary.contains_nan.has_value())) {
        summaries.WriteBoolean(*summary.contains_nan);
      }
      WriteOptional(summaries, summary.lower_bound);
      WriteOptional(summaries, summary.upper_bound);
    }
    output.WriteArray(std::ssize(file.partitions), summaries);
  }
  WriteOptional(output, file.key_metadata);
  if (snapshot.first_row_id) {
    WriteOptional(output, file.first_row_id);
  }
}

}  // namespace

void ManifestFile::AssignSequenceNumber(int64_t snapshot_sequence_number) {
  sequence_number = OrAssigned(sequence_number, snapshot_sequence_number);
  min_sequence_number = OrAssigned(min_sequence_number, snapshot_sequence_number);
}

std::vector<ManifestFile> ReadManifestList(storage::FileSystem& files, const Snapshot& snapshot) {
  std::vector<ManifestFile> manifests;
  if (snapshot.manifest_list.empty()) {
    manifests.reserve(snapshot.manifests.size());
    for (const std::string& location : snapshot.manifests) {
      manifests.push_back(ReadUnlisted(files, location, snapshot));
    }
    return manifests;
  }
  const std::string bytes = files.Read(snapshot.manifest_list);
  NamingFile("manifest list", snapshot.manifest_list, [&] {
    manifests = DecodeList(bytes);
    // Without a checksum, a file that was cut after its header is sound Avro.
    if (manifests.empty() && ParseInteger(snapshot.Summary()["total-data-files"]).value_or(0) > 0) {
      avro::FailCorrupt("it is cut short, for it lists no manifest though its snapshot has files");
    }
  });
  for (ManifestFile& file : manifests) {
    if (!IsDescribed(file)) {
      Describe(file, files.Read(file.path), snapshot);
    }
  }
  return manifests;
}

void WriteManifestList(storage::FileSystem& files, const Snapshot& snapshot, std::span<const ManifestFile> manifests) {
  static const std::string v2_schema = ListSchema(false);
  static const std::string v3_schema = ListSchema(true);
  avro::ContainerWriter container;
  for (const ManifestFile& file : manifests) {
    WriteManifestFile(container.StartRecord(), file, snapshot);
  }
  avro::Metadata header = {{"snapshot-id", std::to_string(snapshot.id)},
                           {"parent-snapshot-id", snapshot.parent_id ? std::to_string(*snapshot.parent_id) : "null"},
                           {"sequence-number", std::to_string(snapshot.sequence_number)},
                           {"format-version", snapshot.first_row_id ? "3" : "2"}};
  if (snapshot.first_row_id) {
    header["first-row-id"] = std::to_string(*snapshot.first_row_id);
  }
  files.Write(snapshot.manifest_list, container.Finish(snapshot.first_row_id ? v3_schema : v2_schema, header));
}

}  // namespace varve::iceberg
