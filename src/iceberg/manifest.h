#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "iceberg/data_file.h"
#include "iceberg/manifest_list.h"
#include "iceberg/partition_spec.h"
#include "storage/file_system.h"

namespace varve::iceberg {

struct TableMetadata;

enum class EntryStatus : uint8_t { kExisting, kAdded, kDeleted };

/// Tells a table's files apart. A path is not enough, for deletion vectors may share one.
using FileId = std::pair<std::string_view, int64_t>;

/// What planning needs of a manifest's entry, with inherited values filled in. Its text belongs to the Manifest.
struct ManifestEntry {
  std::string_view path;
  int64_t snapshot_id = 0;
  /// The data sequence number, which decides what deletes apply.
  int64_t sequence_number = 0;
  int64_t file_sequence_number = 0;
  int64_t record_count = 0;
  int64_t file_size = 0;
  /// The id of a data file's first row, or -1 if its rows have none.
  int64_t first_row_id = -1;
  /// Where a deletion vector starts in its file; -1 for all else.
  int64_t content_offset = -1;
  /// An index into Manifest::partitions().
  uint32_t partition = 0;
  EntryStatus status = EntryStatus::kAdded;
  FileContent content = FileContent::kData;
  bool is_parquet = true;

  bool is_live() const { return status != EntryStatus::kDeleted; }
  bool is_deletion_vector() const { return content_offset >= 0; }
  FileId id() const { return {path, content_offset}; }
};

/// ColumnMetrics in brief, with text that belongs to another object. A count of -1 is unknown.
struct MetricsView {
  int64_t value_count = -1;
  int64_t null_count = -1;
  int64_t nan_count = -1;
  std::optional<std::string_view> lower_bound;
  std::optional<std::string_view> upper_bound;
};

/// A decoded manifest of any version: immutable, safe to share between threads, and with no heap object for each
/// entry. Metrics stay encoded until they are asked for, a column at a time.
class Manifest {
 public:
  /// Entries inherit from `file`, so a manifest that is not yet committed must be read again if its sequence number
  /// changes. `spec` is the one with `file.spec_id`. A corrupt file is a kIcebergInvalidMetadata that names it.
  static std::shared_ptr<const Manifest> Read(storage::FileSystem& files, const ManifestFile& file,
                                              const PartitionSpec& spec);

  Manifest(std::string_view bytes, const ManifestFile& file, const PartitionSpec& spec);
  ~Manifest();

  int spec_id() const;

  /// All entries in the file's order, deleted ones too.
  std::span<const ManifestEntry> entries() const;

  /// The partitions that occur, in order of first use.
  std::span<const Partition> partitions() const;

  /// Every entry's metrics for one field. The first call for a field decodes them; they last as long as the manifest.
  std::span<const MetricsView> Metrics(int field_id) const;

  /// One entry's, decoded afresh.
  MetricsView MetricsOf(size_t index, int field_id) const;

  /// All that the entry at `index` says of its file.
  DataFile File(size_t index) const;

  /// File(index) as it is stored, if the manifest was written with this very Avro schema and it inherits nothing.
  std::optional<std::string_view> EncodedFile(size_t index, std::string_view avro_schema) const;

  /// Bytes held now. Calls of Metrics add to it.
  size_t MemoryUsage() const;

 private:
  class Decoded;

  std::unique_ptr<Decoded> decoded_;
};

struct EncodedManifest {
  ManifestFile file;
  std::string bytes;
};

/// Builds a manifest of the table's version in memory. Its files must all have the given spec and kind of content.
class ManifestWriter {
 public:
  /// `snapshot_id` is the snapshot that will add the manifest.
  ManifestWriter(const TableMetadata& table, int spec_id, ManifestContent content, int64_t snapshot_id);
  ManifestWriter(ManifestWriter&&) noexcept;
  ManifestWriter& operator=(ManifestWriter&&) noexcept;
  ~ManifestWriter();

  /// A file that the snapshot adds. It inherits the snapshot's sequence number unless it is given an older one.
  void Add(const DataFile& file, std::optional<int64_t> sequence_number = std::nullopt);

  /// The entry at `index` of another manifest, as a file that the snapshot keeps or one that it removes.
  void AddExisting(const Manifest& source, size_t index);
  void AddDeleted(const Manifest& source, size_t index);

  int64_t entry_count() const;

  /// About how long the file would be now.
  size_t EstimatedLength() const;

  /// The manifest, for the caller to write at `location`. Its sequence number is unassigned.
  EncodedManifest Finish(std::string location) const;

 private:
  class Encoder;

  std::unique_ptr<Encoder> encoder_;
};

}  // namespace varve::iceberg
