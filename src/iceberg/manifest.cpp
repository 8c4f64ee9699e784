#include "iceberg/manifest.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <map>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "avro/container.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "iceberg/avro_fields.h"
#include "iceberg/values.h"

namespace varve::iceberg {
namespace {

using avro::Decoder;
using avro::FailCorrupt;
using avro::Kind;
using namespace entry_field;

/// Bytes or rows. A sum of these over one manifest cannot overflow.
constexpr int64_t kMostInAFile = int64_t{1} << 40;

/// The maps that a MetricsView draws on.
enum MetricsMap : uint8_t { kValues, kNulls, kNans, kLower, kUpper, kMetricsMapCount };
constexpr std::array<int, kMetricsMapCount> kMetricsMapIds = {kValueCounts, kNullCounts, kNanCounts, kLowerBounds,
                                                              kUpperBounds};

constexpr size_t kMostFieldsAtOnce = 128;
constexpr size_t kLargeRecords = 1 << 20;
constexpr size_t kMapNodeSize = 96;

/// Where the parts of an entry lie among the records. No map can start at 0, which means that it is absent.
struct Offsets {
  uint32_t file_start = 0;
  uint32_t file_end = 0;
  std::array<uint32_t, kMetricsMapCount> maps{};
  bool inherits_row_id = false;
};

/// Checks the schema of an entry, and returns that of its file.
const avro::Schema& FileSchemaOf(const avro::Schema& entry) {
  RequireFields(entry, {kStatus, kDataFile});
  ExpectFields(entry, Shape::kInteger, {kStatus, kSnapshotId, kSequenceNumber, kFileSequenceNumber});
  ExpectFields(entry, Shape::kRecord, {kDataFile});
  const avro::Schema& file = *entry.FindField(kDataFile);
  RequireFields(file, {kPath, kFormat, kRecordCount, kFileSize});
  ExpectFields(file, Shape::kInteger,
               {kContent, kRecordCount, kFileSize, kSortOrderId, kFirstRowId, kContentOffset, kContentSize});
  ExpectFields(file, Shape::kBytes, {kPath, kFormat, kKeyMetadata, kReferencedDataFile});
  ExpectFields(file, Shape::kRecord, {kPartition});
  ExpectFields(file, Shape::kIntegers, {kSplitOffsets, kEqualityIds});
  ExpectFields(file, Shape::kCounts, {kColumnSizes, kValueCounts, kNullCounts, kNanCounts});
  ExpectFields(file, Shape::kBounds, {kLowerBounds, kUpperBounds});
  return file;
}

template <typename Enum>
Enum ReadEnum(Decoder& input, Enum last) {
  const auto code = static_cast<uint64_t>(input.ReadLong());
  if (code > std::to_underlying(last)) {
    FailCorrupt("an entry has an unknown status or content");
  }
  return static_cast<Enum>(code);
}

Value DecodeBytes(const avro::Schema& type, std::string_view bytes) {
  if (type.logical_type == "decimal") {
    Value unscaled = DecimalFromBytes(bytes);
    if (unscaled.is_null()) {
      FailCorrupt("a partition has an impossible decimal");
    }
    return unscaled;
  }
  // Avro's own UUID is text, and Iceberg's is 16 bytes.
  return (type.logical_type == "uuid" ? ParseUuid(bytes) : std::nullopt).value_or(std::string(bytes));
}

Value ReadPartitionValue(Decoder& input, const avro::Schema& type) {
  if (!input.ReadPresence(type)) {
    return {};
  }
  switch (type.kind) {
    case Kind::kBoolean:
      return input.ReadBoolean();
    case Kind::kInt:
    case Kind::kLong: {
      int64_t number = input.ReadLong();
      if (type.logical_type.ends_with("-millis") && __builtin_mul_overflow(number, 1000, &number)) {
        FailCorrupt("a partition has an impossible time");
      }
      return type.logical_type.ends_with("timestamp-nanos") ? Value(FromNanos(number)) : Value(number);
    }
    case Kind::kFloat:
      return double{input.ReadFloat()};
    case Kind::kDouble:
      return input.ReadDouble();
    case Kind::kBytes:
      return DecodeBytes(type, input.ReadBytes());
    case Kind::kFixed:
      return DecodeBytes(type, input.ReadFixed(type.size));
    default:
      FailCorrupt("a partition has a nested value");
  }
}

/// The results of an unknown transform are taken for strings, whatever they are stored as.
Value AsText(const Value& value) {
  return std::visit(
      Overloaded{[](std::monostate) { return Value(); }, [](const std::string& bytes) { return Value(bytes); },
                 [](const std::vector<Value>&) -> Value { Bug("a partition value is nested"); },
                 [](const auto& number) { return Value(fmt::to_string(number)); }},
      value);
}

/// Decodes each distinct partition once.
class PartitionReader {
 public:
  PartitionReader(const avro::Schema* record, const PartitionSpec& spec, std::vector<Partition>& partitions)
      : stored_(record != nullptr ? std::span(record->children) : std::span<const avro::Schema>()),
        spec_(spec),
        partitions_(partitions) {
    const auto place_of = [&](const PartitionField& field) -> size_t {
      return std::ranges::find(stored_, field.field_id, &avro::Schema::field_id) - stored_.begin();
    };
    const auto is_bound = [&](const PartitionField& field) {
      return place_of(field) < stored_.size() || field.transform.kind == TransformKind::kVoid;
    };
    // Version 1 did not track the ids of partition fields, and then only their order tells them apart.
    const bool by_id = std::ranges::all_of(spec.fields, is_bound);
    if (!by_id && stored_.size() != spec.fields.size()) {
      FailCorrupt(fmt::format("its partitions lack fields of partition spec {}", spec.id));
    }
    places_.reserve(spec.fields.size());
    for (const PartitionField& field : spec.fields) {
      places_.push_back(by_id ? place_of(field) : places_.size());
    }
  }

  /// The index of the partition that is stored as `bytes`, which must outlive this reader.
  uint32_t IndexOf(std::string_view bytes) {
    if (partitions_.empty() || bytes != last_.first) {
      const auto [known, is_new] = indexes_.try_emplace(bytes, partitions_.size());
      if (is_new) {
        partitions_.push_back(Decode(bytes));
      }
      last_ = *known;
    }
    return last_.second;
  }

 private:
  Partition Decode(std::string_view bytes) const {
    Decoder input(bytes);
    Partition partition(places_.size());
    for (size_t place = 0; place < stored_.size() && !places_.empty(); ++place) {
      const size_t index = std::ranges::find(places_, place) - places_.begin();
      if (index < partition.size()) {
        partition[index] = ReadPartitionValue(input, stored_[place]);
        if (spec_.fields[index].transform.kind == TransformKind::kUnknown) {
          partition[index] = AsText(partition[index]);
        }
      } else {
        input.Skip(stored_[place]);
      }
    }
    return partition;
  }

  std::span<const avro::Schema> stored_;
  const PartitionSpec& spec_;
  /// For each field of the spec, its place in `stored_`.
  std::vector<size_t> places_;
  std::vector<Partition>& partitions_;
  std::unordered_map<std::string_view, uint32_t> indexes_;
  std::pair<std::string_view, uint32_t> last_;
};

template <typename T>
T ReadMetric(Decoder& input) {
  if constexpr (std::is_same_v<T, int64_t>) {
    return input.ReadLong();
  } else {
    return input.ReadBytes();
  }
}

/// Reads a whole map of metrics into one member of `metrics`, which it keeps sorted.
template <typename Stored, typename Member>
void ReadMetricsMap(Decoder& input, const avro::Schema& map, Member member, std::vector<ColumnMetrics>& metrics) {
  input.ReadItems([&] {
    const auto field_id = static_cast<int>(input.ReadLong());
    if (input.ReadPresence(map.children[0].children[1])) {
      auto column = std::ranges::lower_bound(metrics, field_id, {}, &ColumnMetrics::field_id);
      if (column == metrics.end() || column->field_id != field_id) {
        column = metrics.insert(column, {.field_id = field_id});
      }
      (*column).*member = ReadMetric<Stored>(input);
    }
  });
}

template <typename T>
void ReadIntegers(Decoder& input, const avro::Schema& array, std::vector<T>& numbers) {
  input.ReadItems([&] {
    if (input.ReadPresence(array.children[0])) {
      numbers.push_back(static_cast<T>(input.ReadLong()));
    }
  });
}

/// Reads the fields of a file that its ManifestEntry lacks.
bool ReadDetail(Decoder& input, const avro::Schema& field, DataFile& file) {
  switch (field.field_id) {
    case kFormat:
      file.format = Upper(input.ReadBytes());
      return true;
    case kColumnSizes:
      ReadMetricsMap<int64_t>(input, field, &ColumnMetrics::size, file.metrics);
      return true;
    case kValueCounts:
      ReadMetricsMap<int64_t>(input, field, &ColumnMetrics::value_count, file.metrics);
      return true;
    case kNullCounts:
      ReadMetricsMap<int64_t>(input, field, &ColumnMetrics::null_count, file.metrics);
      return true;
    case kNanCounts:
      ReadMetricsMap<int64_t>(input, field, &ColumnMetrics::nan_count, file.metrics);
      return true;
    case kLowerBounds:
      ReadMetricsMap<std::string_view>(input, field, &ColumnMetrics::lower_bound, file.metrics);
      return true;
    case kUpperBounds:
      ReadMetricsMap<std::string_view>(input, field, &ColumnMetrics::upper_bound, file.metrics);
      return true;
    case kKeyMetadata:
      file.key_metadata = input.ReadBytes();
      return true;
    case kSplitOffsets:
      ReadIntegers(input, field, file.split_offsets);
      return true;
    case kEqualityIds:
      ReadIntegers(input, field, file.equality_ids);
      return true;
    case kSortOrderId:
      file.sort_order_id = static_cast<int>(input.ReadLong());
      return true;
    case kReferencedDataFile:
      file.referenced_data_file = input.ReadBytes();
      return true;
    case kContentSize:
      file.content_size = input.ReadLong();
      return true;
    default:
      return false;
  }
}

}  // namespace

class Manifest::Decoded {
 public:
  Decoded(std::string_view bytes, const ManifestFile& file, const PartitionSpec& spec)
      : location(file.path), spec_id(file.spec_id) {
    avro::Container container = avro::Container::Read(bytes);
    schema = std::move(container.schema);
    file_schema = &FileSchemaOf(schema->type);
    std::ranges::transform(kMetricsMapIds, map_schemas_.begin(), [this](int id) { return file_schema->FindField(id); });
    records_ = std::move(container.records);
    // Room that was never touched takes no memory if it is whole pages.
    if (records_.size() < kLargeRecords) {
      records_.shrink_to_fit();
    }

    PartitionReader partition_reader(file_schema->FindField(kPartition), spec, partitions);
    Decoder input(records_);
    // The count is not trusted with memory until the entries bear it out.
    entries.reserve(container.record_count);
    offsets_.reserve(container.record_count);
    for (int64_t i = 0; i < container.record_count; ++i) {
      ReadEntry(input, file, partition_reader, entries.emplace_back(), offsets_.emplace_back());
    }
    if (input.remaining() > 0) {
      FailCorrupt("it holds more entries than it counts");
    }
    if (file.first_row_id && file.content == ManifestContent::kData) {
      InheritRowIds(*file.first_row_id);
    }
    memory_usage = sizeof *this + location.size() + records_.size() +
                   entries.size() * (sizeof(ManifestEntry) + sizeof(Offsets)) +
                   partitions.size() * (sizeof(Partition) + spec.fields.size() * sizeof(Value));
  }

  std::string_view FileBytes(size_t index) const {
    const Offsets& offsets = offsets_[index];
    return std::string_view(records_).substr(offsets.file_start, offsets.file_end - offsets.file_start);
  }

  bool InheritsRowId(size_t index) const { return offsets_[index].inherits_row_id; }

  std::span<const MetricsView> Metrics(int field_id) {
    const std::scoped_lock lock(mutex_);
    if (!metrics_.contains(field_id)) {
      // To find one field's metrics is to pass over the others', so once many are wanted, neighbors come along.
      const auto count =
          static_cast<int>(std::bit_floor(std::clamp<size_t>(metrics_.size() / 4, 1, kMostFieldsAtOnce)));
      NamingFile("manifest", location, [&] { DecodeMetrics(field_id & -count, count); });
    }
    return metrics_[field_id];
  }

  /// Fills in an entry's metrics for the fields with ids from `first_id` on.
  void ReadMetrics(size_t index, int first_id, std::span<MetricsView> fields) const {
    const Offsets& offsets = offsets_[index];
    FindMetrics<int64_t>(offsets, kValues, first_id, fields, &MetricsView::value_count);
    FindMetrics<int64_t>(offsets, kNulls, first_id, fields, &MetricsView::null_count);
    FindMetrics<int64_t>(offsets, kNans, first_id, fields, &MetricsView::nan_count);
    FindMetrics<std::string_view>(offsets, kLower, first_id, fields, &MetricsView::lower_bound);
    FindMetrics<std::string_view>(offsets, kUpper, first_id, fields, &MetricsView::upper_bound);
  }

  std::string location;
  int spec_id;
  std::shared_ptr<const avro::FileSchema> schema;
  const avro::Schema* file_schema = nullptr;
  std::vector<ManifestEntry> entries;
  std::vector<Partition> partitions;
  std::atomic<size_t> memory_usage = 0;

 private:
  uint32_t OffsetOf(const Decoder& input) const { return static_cast<uint32_t>(input.position() - records_.data()); }

  void InheritRowIds(int64_t next) {
    for (size_t i = 0; i < entries.size(); ++i) {
      if (ManifestEntry& entry = entries[i]; entry.is_live() && entry.first_row_id < 0) {
        entry.first_row_id = next;
        offsets_[i].inherits_row_id = true;
        if (__builtin_add_overflow(next, entry.record_count, &next)) {
          FailCorrupt("its row ids are impossible");
        }
      }
    }
  }

  void ReadEntry(Decoder& input, const ManifestFile& manifest, PartitionReader& partition_reader, ManifestEntry& entry,
                 Offsets& offsets) const {
    std::optional<int64_t> sequence_number;
    std::optional<int64_t> file_sequence_number;
    entry.snapshot_id = manifest.added_snapshot_id;
    ReadRecord(input, schema->type, [&](const avro::Schema& field) {
      switch (field.field_id) {
        case kStatus:
          entry.status = ReadEnum(input, EntryStatus::kDeleted);
          return true;
        case kSnapshotId:
          entry.snapshot_id = input.ReadLong();
          return true;
        case kSequenceNumber:
          sequence_number = input.ReadLong();
          return true;
        case kFileSequenceNumber:
          file_sequence_number = input.ReadLong();
          return true;
        case kDataFile:
          ReadFile(input, partition_reader, entry, offsets);
          return true;
        default:
          return false;
      }
    });
    if (entry.path.empty()) {
      FailCorrupt("an entry names no file");
    }
    if ((entry.content == FileContent::kData) != (manifest.content == ManifestContent::kData)) {
      FailCorrupt("it mixes data files with delete files");
    }
    // A guess at the age of a kept file could bring deleted rows back. Version 1 has no such numbers, and means 0.
    if (!sequence_number && entry.status == EntryStatus::kExisting) {
      if (manifest.sequence_number > 0 && schema->type.FindField(kSequenceNumber) != nullptr) {
        FailCorrupt("an existing entry has no sequence number");
      }
      sequence_number = 0;
    }
    entry.sequence_number = sequence_number.value_or(manifest.sequence_number);
    entry.file_sequence_number = file_sequence_number.value_or(
        entry.status == EntryStatus::kAdded ? manifest.sequence_number : entry.sequence_number);
  }

  void ReadFile(Decoder& input, PartitionReader& partition_reader, ManifestEntry& entry, Offsets& offsets) const {
    std::string_view partition;
    bool is_puffin = false;
    entry.record_count = entry.file_size = -1;
    offsets.file_start = OffsetOf(input);
    const auto note_map = [&](MetricsMap map) {
      offsets.maps[map] = OffsetOf(input);
      return false;
    };
    ReadRecord(input, *file_schema, [&](const avro::Schema& field) {
      switch (field.field_id) {
        case kContent:
          entry.content = ReadEnum(input, FileContent::kEqualityDeletes);
          return true;
        case kPath:
          entry.path = input.ReadBytes();
          return true;
        case kFormat: {
          const std::string_view format = input.ReadBytes();
          entry.is_parquet = format == "PARQUET" || EqualsIgnoreCase(format, "PARQUET");
          is_puffin = !entry.is_parquet && EqualsIgnoreCase(format, "PUFFIN");
          return true;
        }
        case kPartition: {
          const char* start = input.position();
          input.SkipPresent(field);
          partition = {start, input.position()};
          return true;
        }
        case kRecordCount:
          entry.record_count = input.ReadLong();
          return true;
        case kFileSize:
          entry.file_size = input.ReadLong();
          return true;
        case kFirstRowId:
          entry.first_row_id = input.ReadLong();
          return true;
        case kContentOffset:
          entry.content_offset = input.ReadLong();
          return true;
        case kValueCounts:
          return note_map(kValues);
        case kNullCounts:
          return note_map(kNulls);
        case kNanCounts:
          return note_map(kNans);
        case kLowerBounds:
          return note_map(kLower);
        case kUpperBounds:
          return note_map(kUpper);
        default:
          return false;
      }
    });
    offsets.file_end = OffsetOf(input);
    entry.partition = partition_reader.IndexOf(partition);
    if (!is_puffin || entry.content != FileContent::kPositionDeletes) {
      entry.content_offset = -1;
    } else if (entry.content_offset < 0) {
      FailCorrupt("a deletion vector has no offset");
    }
    // Imports of Avro files once recorded -1 rows.
    if (entry.file_size < 0 || (entry.record_count < 0 && entry.is_parquet)) {
      FailCorrupt("an entry has no size or no count of rows");
    }
    if (entry.file_size > kMostInAFile || entry.record_count > kMostInAFile || entry.record_count < -1) {
      FailCorrupt("an entry has an impossible size or count of rows");
    }
  }

  void DecodeMetrics(int first_id, int count) {
    std::vector<std::vector<MetricsView>> columns(count, std::vector<MetricsView>(entries.size()));
    std::vector<MetricsView> fields;
    for (size_t i = 0; i < entries.size(); ++i) {
      fields.assign(count, {});
      ReadMetrics(i, first_id, fields);
      for (int field = 0; field < count; ++field) {
        columns[field][i] = fields[field];
      }
    }
    for (int field = 0; field < count; ++field) {
      if (metrics_.try_emplace(first_id + field, std::move(columns[field])).second) {
        memory_usage += (entries.size() * sizeof(MetricsView)) + kMapNodeSize;
      }
    }
  }

  template <typename T, typename Member>
  void FindMetrics(const Offsets& offsets, MetricsMap map, int first_id, std::span<MetricsView> fields,
                   Member member) const {
    if (offsets.maps[map] == 0) {
      return;
    }
    const avro::Schema& value_type = map_schemas_[map]->children[0].children[1];
    Decoder input(std::string_view(records_).substr(offsets.maps[map]));
    size_t missing = fields.size();
    for (uint64_t count = input.ReadBlock().count; count > 0; count = input.ReadBlock().count) {
      for (; count > 0; --count) {
        const uint64_t place = static_cast<uint64_t>(input.ReadLong()) - first_id;
        if (!input.ReadPresence(value_type)) {
          continue;
        }
        T value = ReadMetric<T>(input);
        if (place >= fields.size()) {
          continue;
        }
        if constexpr (std::is_same_v<T, int64_t>) {
          value = std::max<int64_t>(value, -1);
        }
        fields[place].*member = value;
        if (--missing == 0) {
          return;
        }
      }
    }
  }

  std::array<const avro::Schema*, kMetricsMapCount> map_schemas_{};
  std::string records_;
  std::vector<Offsets> offsets_;
  std::mutex mutex_;
  std::map<int, std::vector<MetricsView>> metrics_;
};

std::shared_ptr<const Manifest> Manifest::Read(storage::FileSystem& files, const ManifestFile& file,
                                               const PartitionSpec& spec) {
  auto manifest = std::make_shared<const Manifest>(files.Read(file.path), file, spec);
  // A file that was cut between two blocks is sound Avro.
  const int64_t found = std::ranges::count_if(manifest->entries(), &ManifestEntry::is_live);
  if (found < file.live_files()) {
    NamingFile("manifest", file.path,
               [&] { FailCorrupt(fmt::format("it lists {} files, but should list {}", found, file.live_files())); });
  }
  return manifest;
}

Manifest::Manifest(std::string_view bytes, const ManifestFile& file, const PartitionSpec& spec) {
  NamingFile("manifest", file.path, [&] { decoded_ = std::make_unique<Decoded>(bytes, file, spec); });
}

Manifest::~Manifest() = default;

int Manifest::spec_id() const { return decoded_->spec_id; }
std::span<const ManifestEntry> Manifest::entries() const { return decoded_->entries; }
std::span<const Partition> Manifest::partitions() const { return decoded_->partitions; }
std::span<const MetricsView> Manifest::Metrics(int field_id) const { return decoded_->Metrics(field_id); }
size_t Manifest::MemoryUsage() const { return decoded_->memory_usage; }

MetricsView Manifest::MetricsOf(size_t index, int field_id) const {
  MetricsView metrics;
  const auto read = [&] { decoded_->ReadMetrics(index, field_id, {&metrics, 1}); };
  NamingFile("manifest", decoded_->location, std::cref(read));
  return metrics;
}

DataFile Manifest::File(size_t index) const {
  const ManifestEntry& entry = decoded_->entries[index];
  DataFile file{.content = entry.content,
                .path = std::string(entry.path),
                .spec_id = spec_id(),
                .partition = decoded_->partitions[entry.partition],
                .record_count = entry.record_count,
                .file_size = entry.file_size};
  if (entry.is_deletion_vector()) {
    file.content_offset = entry.content_offset;
  }
  if (entry.first_row_id >= 0) {
    file.first_row_id = entry.first_row_id;
  }
  NamingFile("manifest", decoded_->location, [&] {
    Decoder input(decoded_->FileBytes(index));
    ReadRecord(input, *decoded_->file_schema,
               [&](const avro::Schema& field) { return ReadDetail(input, field, file); });
  });
  return file;
}

std::optional<std::string_view> Manifest::EncodedFile(size_t index, std::string_view avro_schema) const {
  return avro_schema == decoded_->schema->json && !decoded_->InheritsRowId(index)
             ? std::optional(decoded_->FileBytes(index))
             : std::nullopt;
}

}  // namespace varve::iceberg
