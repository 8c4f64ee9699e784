#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "iceberg/partition_spec.h"
#include "iceberg/schema.h"
#include "iceberg/snapshot.h"
#include "storage/file_system.h"

namespace varve::iceberg {

/// The format version of a new table unless its creator chooses, and the oldest that we write.
inline constexpr int kDefaultFormatVersion = 2;
/// The newest that we read and write. It brings deletion vectors, row lineage, defaults and more types.
inline constexpr int kNewestFormatVersion = 3;

/// Main moved to this snapshot at this time.
struct SnapshotLogEntry {
  int64_t timestamp_ms = 0;
  int64_t snapshot_id = 0;
  /// Here and below: JSON members that we keep but do not use, each with a leading comma.
  std::string other_json;

  bool operator==(const SnapshotLogEntry&) const = default;
};

struct MetadataLogEntry {
  int64_t timestamp_ms = 0;
  std::string location;
  std::string other_json;

  bool operator==(const MetadataLogEntry&) const = default;
};

/// A file of table or partition statistics, which we keep for as long as its snapshot.
struct StatisticsFile {
  int64_t snapshot_id = 0;
  std::string path;
  /// The whole entry as metadata files spell it.
  std::string json;
};

/// One version of a table. Share it as a TableMetadataPtr, and get the next version from ApplyChange.
struct TableMetadata {
  /// The file that holds this version; empty until a catalog has committed it.
  std::string metadata_location;

  int format_version = kDefaultFormatVersion;
  /// Empty in some version 1 tables.
  std::string uuid;
  /// Has no trailing slash.
  std::string location;
  int64_t last_sequence_number = 0;
  int64_t last_updated_ms = 0;
  int last_column_id = 0;
  int last_partition_id = kFirstPartitionFieldId - 1;
  int current_schema_id = -1;
  int default_spec_id = -1;
  int default_sort_order_id = -1;
  std::vector<Schema> schemas;
  std::vector<PartitionSpec> specs;
  std::vector<SortOrder> sort_orders;
  Properties properties;
  SnapshotList snapshots;
  /// Includes main whenever the table has a current snapshot.
  std::map<std::string, SnapshotRef, std::less<>> refs;
  /// Both logs are oldest first.
  SharedList<SnapshotLogEntry> snapshot_log;
  std::vector<MetadataLogEntry> metadata_log;
  std::vector<StatisticsFile> statistics;
  std::vector<StatisticsFile> partition_statistics;
  std::string other_json;
  /// Above every row id that has been given out, in format version 3.
  int64_t next_row_id = 0;

  /// Whether rows have ids, and deletes are written as vectors.
  bool has_row_lineage() const { return format_version >= 3; }

  /// These fail with kIcebergInvalidMetadata if the table has no such id.
  const Schema& SchemaById(int id) const;
  const PartitionSpec& SpecById(int id) const;
  const SortOrder& SortOrderById(int id) const;

  const Schema& schema() const { return SchemaById(current_schema_id); }
  const PartitionSpec& spec() const { return SpecById(default_spec_id); }
  const SortOrder& sort_order() const { return SortOrderById(default_sort_order_id); }

  /// The schema that the snapshot was made with, or the current one if it does not say.
  const Schema& SchemaOf(const Snapshot& snapshot) const;

  /// The field in the current schema or, if it was dropped, in the newest schema that has it. Null if none does.
  const Field* FindField(int field_id) const;

  /// For each field of `partition_spec`, its id, its name and the type of its values.
  std::vector<Field> PartitionFields(const PartitionSpec& partition_spec) const;

  /// These three give null if there is none.
  const SnapshotRef* FindRef(std::string_view name) const;
  SnapshotPtr HeadOf(std::string_view ref) const;
  SnapshotPtr current_snapshot() const { return HeadOf(kMainBranch); }

  /// A property's value, or `fallback` if it is not set. A malformed one is a kInvalidTableProperty.
  std::string Property(std::string_view key, std::string_view fallback) const;
  int64_t IntegerProperty(std::string_view key, int64_t fallback) const;
  bool BooleanProperty(std::string_view key, bool fallback) const;

  /// Where new files go, with no trailing slash: `write.data.path` and `write.metadata.path`, or their defaults.
  std::string DataFolder() const;
  std::string MetadataFolder() const;
};

using TableMetadataPtr = std::shared_ptr<const TableMetadata>;

/// Reads the bytes of a metadata file of version 1 to 3, gzipped or not. Errors name `metadata_location`: kNotSupported
/// for a later version, else kIcebergInvalidMetadata.
TableMetadata ParseTableMetadata(std::string bytes, std::string metadata_location);

TableMetadataPtr ReadTableMetadata(storage::FileSystem& files, const std::string& metadata_location);

/// The text of a metadata file. WriteJson gives it in a few large pieces, most of which it need not even copy.
std::string ToJson(const TableMetadata& table);
void WriteJson(const TableMetadata& table, const TextSink& write);

/// A spec for `schema` with these fields, of which only the sources and transforms need be set. It gives each a name
/// if it has none, and the id of the same field in an earlier spec of `table`, or else a new id. `table` is null for a
/// table yet to be created. Fails as Validate does.
PartitionSpec BuildPartitionSpec(const TableMetadata* table, const Schema& schema, std::vector<PartitionField> fields);

}  // namespace varve::iceberg
