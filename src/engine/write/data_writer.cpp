#include "engine/write/data_writer.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <list>

#include "base/error.h"
#include "base/parallel.h"
#include "engine/scan/lineage.h"

namespace varve::engine {
namespace {

using duckdb::DataChunk;
using duckdb::FlatVector;
using duckdb::Vector;

/// So many partitions may have a file open while rows still come.
constexpr size_t kMaxEarlyPartitions = 16;

/// A row group is copied as it is only if so many like it would fill one.
constexpr size_t kLeastShareToCopy = 4;

/// A thread with fewer rows than this leaves them for another's row group.
constexpr size_t kFewRows = 4 * STANDARD_VECTOR_SIZE;
/// Smaller chunks are joined before they are encoded.
constexpr size_t kLeastChunkRows = 256;
/// A thread gathers rows until its parcels would have this many on average, or until there are enough in all.
constexpr size_t kRowsPerParcel = 64;
constexpr size_t kRowsForParcels = 16 * STANDARD_VECTOR_SIZE;

/// Empty unless all of the table's sort order can be applied. Iceberg does not oblige a writer to sort.
std::vector<TransformedField> SortFields(const table::TableVersion& version) {
  std::vector<TransformedField> fields;
  for (const iceberg::SortField& key : version.metadata->sort_order().fields) {
    auto field = TransformedField::Find(version.schema, key.source_id, key.transform);
    if (!field || key.transform.kind == iceberg::TransformKind::kUnknown) {
      return {};
    }
    fields.push_back(*std::move(field));
  }
  return fields;
}

iceberg::Schema WithLineage(const iceberg::Schema& schema) {
  std::vector<iceberg::Field> fields = schema.fields();
  fields.insert(fields.end(), LineageFields().begin(), LineageFields().end());
  return iceberg::Schema(std::move(fields));
}

}  // namespace

struct DataWriter::Local {
  explicit Local(DataWriter& writer)
      : finder(writer.partition_fields_, [&writer](const iceberg::Partition& values) { return writer.IdOf(values); }),
        held(writer.destination_),
        encoder(writer.destination_) {}

  PartitionFinder finder;
  HeldRows held;
  /// The partition of each row that is held, or about to be sorted.
  std::vector<uint32_t> ids;
  RowGroupEncoder encoder;
  bool has_encoded = false;
  std::optional<RowSorter::Run> run;
};

struct DataWriter::Partition {
  /// Takes the first parcels, up to a row group.
  std::vector<Parcel> TakeParcels(const Destination& destination, size_t& row_count) {
    size_t bytes = 0;
    auto end = parcels.begin();
    for (row_count = 0; end != parcels.end() && !destination.FillsRowGroup(row_count, bytes); ++end) {
      row_count += end->row_count;
      bytes += end->plain_bytes;
    }
    std::vector<Parcel> taken(std::move_iterator(parcels.begin()), std::move_iterator(end));
    parcels.erase(parcels.begin(), end);
    waiting_rows -= row_count;
    waiting_bytes -= bytes;
    return taken;
  }

  PartitionWriter writer;
  std::vector<Parcel> parcels;
  size_t waiting_rows = 0;
  size_t waiting_bytes = 0;
  bool is_early = false;
  /// These are written after the parcels. Each has the location of its file.
  std::list<std::pair<std::string, parquet::StoredGroup>> stored;
};

/// One row group to encode and write.
struct DataWriter::Job {
  void Run(RowGroupEncoder& encoder) {
    writer.Write(turn, [&] { return std::exchange(make, nullptr)(encoder); });
  }

  PartitionWriter& writer;
  PartitionWriter::Turn turn;
  std::move_only_function<parquet::RowGroup(RowGroupEncoder&)> make;
};

DataWriter::DataWriter(Connection::State& connection, table::Transaction& transaction,
                       const table::TableVersion& version, bool with_lineage)
    : connection_(connection),
      destination_(connection.client(), transaction, version,
                   with_lineage ? WithLineage(version.schema) : version.schema, iceberg::FileContent::kData),
      spec_id_(version.metadata->default_spec_id),
      sort_fields_(SortFields(version)),
      parcels_(destination_, connection.engine.options.spill_directory) {
  for (const iceberg::PartitionField& field : version.metadata->spec().fields) {
    if (field.transform.kind == iceberg::TransformKind::kUnknown) {
      Fail(ErrorKind::kNotSupported,
           "Cannot write rows to table '{}', which is partitioned by the unknown transform '{}'", version.FullName(),
           field.transform.ToString());
    }
    partition_fields_.push_back(TransformedField::Find(version.schema, field.source_id, field.transform));
    if (!partition_fields_.back() && field.transform.kind != iceberg::TransformKind::kVoid) {
      Fail(ErrorKind::kIcebergInvalidMetadata, "Table '{}' has no source column for its partition field '{}'",
           version.FullName(), field.name);
    }
  }
  if (partition_fields_.empty()) {
    IdOf({});
  }
}

DataWriter::~DataWriter() = default;

DataWriter::Local& DataWriter::NewLocal() {
  const std::scoped_lock lock(mutex_);
  return *locals_.emplace_back(std::make_unique<Local>(*this));
}

void DataWriter::Append(Local& local, DataChunk& rows) {
  if (!sort_fields_.empty()) {
    Sort(local, rows);
  } else if (partition_fields_.empty()) {
    Stream(local, rows);
  } else {
    local.finder.Find(rows, local.ids);
    local.held.Append(rows);
    if (local.held.IsFull(std::max(kRowsForParcels, kRowsPerParcel * partition_count_))) {
      Park(local);
      while (std::optional<Job> job = NextEarlyJob()) {
        job->Run(local.encoder);
      }
    }
  }
}

std::vector<parquet::StoredGroup> DataWriter::FindStoredGroups(const table::FileRef& file) const {
  const iceberg::ManifestEntry& entry = file.entry();
  const auto is_large = [&](size_t rows, size_t bytes) {
    return destination_.FillsRowGroup(rows * kLeastShareToCopy, bytes * kLeastShareToCopy);
  };
  // A copy must spell out its rows' lineage, which a file may leave to be inherited.
  if (!sort_fields_.empty() || destination_.table.metadata->has_row_lineage() || file.spec_id() != spec_id_ ||
      !entry.is_parquet || !is_large(entry.record_count, entry.file_size)) {
    return {};
  }
  try {
    std::vector<parquet::StoredGroup> groups = parquet::FindStoredGroups(
        destination_.format, *destination_.table.files->Open(entry.path), entry.path, entry.record_count);
    std::erase_if(groups, [&](const parquet::StoredGroup& group) {
      return !is_large(group.outline.row_count, group.bytes) || group.bytes / 2 > destination_.row_group_bytes;
    });
    return groups;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kIcebergBadData && error.kind() != ErrorKind::kNotSupported &&
        error.kind() != ErrorKind::kFileNotFound) {
      throw;
    }
    return {};  // The scan will explain what is wrong.
  }
}

void DataWriter::AddStored(const table::FileRef& file, parquet::StoredGroup group) {
  const uint32_t id = IdOf(file.partition());
  const std::scoped_lock lock(mutex_);
  partitions_[id]->stored.emplace_back(file.entry().path, std::move(group));
}

uint32_t DataWriter::IdOf(const iceberg::Partition& partition) {
  const std::scoped_lock lock(mutex_);
  const auto [place, is_new] = ids_.try_emplace(iceberg::PartitionKey(partition), partitions_.size());
  if (is_new) {
    partitions_.emplace_back(new Partition{{destination_, spec_id_, partition}});
    partition_count_ = partitions_.size();
  }
  return place->second;
}

void DataWriter::Stream(Local& local, const DataChunk& rows) {
  if (local.held.empty() && local.has_encoded && rows.size() >= kLeastChunkRows) {
    local.encoder.Add(rows);
  } else {
    local.held.Append(rows);
    if (local.held.IsFull(kFewRows)) {
      local.encoder.Add(local.held.rows());
      local.held.Clear();
      local.has_encoded = true;
    }
  }
  if (local.encoder.IsFull()) {
    partitions_[0]->writer.Write(local.encoder.Finish(), false);
  }
}

void DataWriter::Park(Local& local) {
  std::vector<std::pair<uint32_t, Parcel>> packed = parcels_.Pack(local.held.rows(), local.ids);
  local.held.Clear();
  local.ids.clear();
  const std::scoped_lock lock(mutex_);
  for (auto& [id, parcel] : packed) {
    Partition& partition = *partitions_[id];
    partition.waiting_rows += parcel.row_count;
    partition.waiting_bytes += parcel.plain_bytes;
    partition.parcels.push_back(std::move(parcel));
    if (!partition.is_early && early_.size() < kMaxEarlyPartitions &&
        destination_.FillsRowGroup(partition.waiting_rows, partition.waiting_bytes)) {
      partition.is_early = true;
      early_.push_back(&partition);
    }
  }
}

void DataWriter::Sort(Local& local, const DataChunk& rows) {
  local.ids.clear();
  local.finder.Find(rows, local.ids);
  DataChunk keyed;
  for (const Vector& column : rows.data) {
    keyed.data.push_back(Vector::Ref(column));
  }
  keyed.data.emplace_back(duckdb::LogicalType::UINTEGER, duckdb::data_ptr_cast(local.ids.data()), rows.size());
  for (const TransformedField& field : sort_fields_) {
    keyed.data.push_back(field.Apply(rows));
  }
  keyed.SetCardinalityUnsafe(rows.size());
  if (!local.run) {
    const std::scoped_lock lock(mutex_);
    if (!sorter_) {
      std::vector<iceberg::SortField> order(1);
      std::copy_n(destination_.table.metadata->sort_order().fields.begin(), sort_fields_.size(),
                  std::back_inserter(order));
      sorter_.emplace(connection_.client(), keyed.GetTypes(), order);
    }
    local.run.emplace(*sorter_);
  }
  local.run->Add(keyed);
}

std::vector<iceberg::DataFile> DataWriter::Finish() {
  if (sorter_) {
    ParallelFor(locals_.size(), [this](size_t i) {
      if (locals_[i]->run) {
        locals_[i]->run->Close();
      }
    });
    sorted_chunk_ = sorter_->Next();
    RunJobs(&DataWriter::NextSortedJob);
  } else if (partition_fields_.empty()) {
    FinishStream();
    RunJobs(&DataWriter::NextWaitingJob);
  } else {
    std::erase_if(locals_, [](const std::unique_ptr<Local>& local) { return local->held.empty(); });
    ParallelFor(locals_.size(), [this](size_t i) { Park(*locals_[i]); });
    RunJobs(&DataWriter::NextWaitingJob);
  }
  std::vector<iceberg::DataFile> files;
  for (const std::unique_ptr<Partition>& partition : partitions_) {
    std::ranges::move(partition->writer.Finish(), std::back_inserter(files));
  }
  for (iceberg::DataFile& file : files) {
    file.sort_order_id = sort_fields_.empty() ? 0 : destination_.table.metadata->default_sort_order_id;
  }
  return files;
}

void DataWriter::FinishStream() {
  connection_.ThrowIfCanceled();
  std::vector<RowGroupEncoder*> begun;
  for (const std::unique_ptr<Local>& local : locals_) {
    if (!local->encoder.empty()) {
      begun.push_back(&local->encoder);
    }
  }
  for (const std::unique_ptr<Local>& local : locals_) {
    if (local->held.empty()) {
      continue;
    }
    if (local->encoder.empty() && (begun.empty() || begun.back()->IsFull())) {
      begun.push_back(&local->encoder);
    }
    (local->encoder.empty() ? *begun.back() : local->encoder).Add(local->held.rows());
  }
  ParallelFor(begun.size(), [&](size_t i) { partitions_[0]->writer.Write(begun[i]->Finish(), false); });
}

/// Each thread in turn takes a job, and then does it while the others do the same.
void DataWriter::RunJobs(std::optional<Job> (DataWriter::*next)()) {
  size_t rows = sorter_ ? sorter_->row_count() : 0;
  for (const std::unique_ptr<Partition>& partition : partitions_) {
    rows += partition->waiting_rows + (partition->stored.size() * Destination::kRowGroupRows);
  }
  locals_.clear();
  std::atomic<bool> failed = false;
  ParallelFor(std::min(partitions_.size() + (rows / kFewRows), destination_.threads), [&](size_t /*thread*/) {
    try {
      RowGroupEncoder encoder(destination_);
      while (std::optional<Job> job = failed ? std::nullopt : (this->*next)()) {
        job->Run(encoder);
      }
    } catch (...) {
      failed = true;
      throw;
    }
  });
}

DataWriter::Job DataWriter::ParkedJob(Partition& partition, bool may_end) {
  size_t row_count = 0;
  std::vector<Parcel> taken = partition.TakeParcels(destination_, row_count);
  return {partition.writer,
          partition.writer.Reserve(row_count, may_end && partition.parcels.empty() && partition.stored.empty()),
          [this, taken = std::move(taken)](RowGroupEncoder& encoder) mutable {
            parcels_.Unpack(std::move(taken), encoder);
            return encoder.Finish();
          }};
}

DataWriter::Job DataWriter::StoredJob(Partition& partition) const {
  auto [location, group] = std::move(partition.stored.front());
  partition.stored.pop_front();
  return {partition.writer, partition.writer.Reserve(group.outline.row_count, partition.stored.empty()),
          [this, location, group = std::move(group)](RowGroupEncoder& /*encoder*/) mutable {
            return std::move(group).Read(destination_.table.files->Open(location));
          }};
}

std::optional<DataWriter::Job> DataWriter::NextEarlyJob() {
  const std::scoped_lock lock(mutex_);
  for (Partition* partition : early_) {
    if (destination_.FillsRowGroup(partition->waiting_rows, partition->waiting_bytes)) {
      return ParkedJob(*partition, false);
    }
  }
  return std::nullopt;
}

std::optional<DataWriter::Job> DataWriter::NextWaitingJob() {
  connection_.ThrowIfCanceled();
  const std::scoped_lock lock(mutex_);
  for (; next_partition_ < partitions_.size(); ++next_partition_) {
    Partition& partition = *partitions_[next_partition_];
    if (!partition.parcels.empty()) {
      return ParkedJob(partition, true);
    }
    if (!partition.stored.empty()) {
      return StoredJob(partition);
    }
  }
  return std::nullopt;
}

std::optional<DataWriter::Job> DataWriter::NextSortedJob() {
  connection_.ThrowIfCanceled();
  const std::scoped_lock lock(mutex_);
  if (sorted_chunk_ == nullptr) {
    return std::nullopt;
  }
  const auto ids = [this] {
    sorted_chunk_->data.back().Flatten();
    return std::span(FlatVector::GetData<uint32_t>(sorted_chunk_->data.back()), sorted_chunk_->size());
  };
  const uint32_t partition = ids()[sorted_offset_];
  // Chunks of the usual size stay in the processor's cache while they are encoded.
  std::deque<HeldRows> chunks;
  size_t row_count = 0;
  size_t bytes = 0;
  bool has_more = true;
  while (has_more && !destination_.FillsRowGroup(row_count, bytes)) {
    const std::span<const uint32_t> chunk_ids = ids();
    const size_t end = std::ranges::upper_bound(chunk_ids, partition) - chunk_ids.begin();
    DataChunk part;
    for (size_t column = 0; column < types().size(); ++column) {
      part.data.emplace_back(sorted_chunk_->data[column], sorted_offset_, end);
    }
    part.SetCardinalityUnsafe(end - sorted_offset_);
    chunks.emplace_back(destination_).Append(part);
    row_count += part.size();
    bytes += chunks.back().bytes();
    sorted_offset_ = end;
    if (end == chunk_ids.size()) {
      sorted_chunk_ = nullptr;  // So that no other thread goes on if the sort fails.
      sorted_chunk_ = sorter_->Next();
      sorted_offset_ = 0;
    }
    has_more = sorted_chunk_ != nullptr && ids()[sorted_offset_] == partition;
  }
  PartitionWriter& writer = partitions_[partition]->writer;
  return Job{writer, writer.Reserve(row_count, !has_more),
             [row_count, chunks = std::move(chunks)](RowGroupEncoder& encoder) mutable {
               encoder.Start(row_count);
               for (; !chunks.empty(); chunks.pop_front()) {
                 encoder.Add(chunks.front().rows());
               }
               return encoder.Finish();
             }};
}

}  // namespace varve::engine
