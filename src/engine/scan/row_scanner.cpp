#include "engine/scan/row_scanner.h"

#include <algorithm>

#include "analyzer/plan.h"
#include "engine/scan/excerpts.h"
#include "engine/scan/lineage.h"

namespace varve::engine {
namespace {

using duckdb::FlatVector;
using duckdb::Vector;

/// Enough rows to be worth a trip through the query's operators.
constexpr size_t kEnoughRows = Selection::kCapacity / 2;

bool NeedsPositions(const ScanColumn& column) {
  return column.id == analyzer::TableScan::kPosition || IsLineage(column.id);
}

}  // namespace

RowScanner::RowScanner(duckdb::ClientContext& client, FileQueue& queue, const duckdb::TableFilterSet* filters,
                       std::vector<size_t> outputs)
    : client_(client), queue_(queue), outputs_(std::move(outputs)) {
  if (filters == nullptr || !filters->HasFilters()) {
    return;
  }
  for (const auto& entry : *filters) {
    filters_.emplace_back(client, entry.GetIndex(), entry.Filter().Cast<duckdb::ExpressionFilter>(),
                          queue.columns()[entry.GetIndex()].narrow_bounds);
    filters_can_throw_ |= filters_.back().can_throw();
  }
  filter_order_.emplace(*filters);
}

void RowScanner::Next(duckdb::DataChunk& output) {
  while (gathered_.size() < kEnoughRows) {
    if (block_.empty()) {
      ended_ = ended_ || !SelectNextBlock();
    } else if (streaming_ || block_.size() >= kEnoughRows) {
      Return(gathered_.empty() ? block_ : gathered_, output);
      return;
    } else {
      gathered_.Append(block_);
      block_.Clear();
    }
    if (ended_ && (!gathered_.empty() || !StartNextSlice())) {
      break;
    }
  }
  if (!gathered_.empty()) {
    Return(gathered_, output);
  }
}

bool RowScanner::ReaderFilters(size_t column) const {
  const FieldBinding& binding = work_.file->bindings[column];
  return streaming_ && !filters_can_throw_ && binding.exact && binding.members.empty();
}

bool RowScanner::IsDecodedExactly(size_t column) const { return !streaming_ && work_.file->bindings[column].exact; }

const DecodedColumn& RowScanner::Decoded(size_t place) {
  if (!decoded_[place]) {
    decoded_[place] = sources_[place].Get(slice_, work_.worth_keeping && queue_.FitsCache());
    queue_.NoteCachedBytes(decoded_[place]->bytes);
  }
  return *decoded_[place];
}

bool RowScanner::StartNextSlice() {
  client_.InterruptCheck();
  if (streaming_ || ++slice_ >= work_.end_slice) {
    std::optional<FileQueue::Work> work = queue_.Take();
    if (!work) {
      return false;
    }
    Start(*std::move(work));
  }
  ended_ = false;
  next_row_ = 0;
  decoded_.assign(sources_.size(), nullptr);
  ListMarkedRows();
  return true;
}

void RowScanner::Start(FileQueue::Work work) {
  sources_.clear();
  if (work.file != work_.file) {
    reader_.reset();
    readable_.reset();
    places_.clear();
    for (size_t place = 0; const FieldBinding& binding : work.file->bindings) {
      places_.push_back(binding.source ? place++ : place);
    }
  }
  work_ = std::move(work);
  slice_ = work_.first_slice;
  const ParquetFile& file = work_.file->parquet;
  const auto needs_reader = [&](const StoredColumn& column) {
    return !ColumnSource::DecodesSlices(file, work_.row_group, column) &&
           !ColumnSource::IsCached(file, work_.row_group, column, 0);
  };
  streaming_ = !(work_.worth_keeping && queue_.FitsCache()) && std::ranges::any_of(work_.file->stored, needs_reader);
  if (streaming_) {
    StartReader();
    return;
  }
  for (const StoredColumn& column : work_.file->stored) {
    sources_.emplace_back(client_, file, readable_, work_.row_group, column);
  }
}

void RowScanner::StartReader() {
  if (!reader_ || !reader_->CanStart(work_.row_group)) {
    std::vector<size_t> columns;
    reader_places_.clear();
    for (const StoredColumn& stored : work_.file->stored) {
      const auto found = stored.members.empty() ? columns.end() : std::ranges::find(columns, stored.column);
      if (reader_places_.emplace_back(found - columns.begin()) == columns.size()) {
        columns.push_back(stored.column);
      }
    }
    if (work_.file->deleted || work_.file->wanted || std::ranges::any_of(queue_.columns(), NeedsPositions)) {
      columns.push_back(ParquetReader::kPosition);
    }
    duckdb::TableFilterSet pushed;
    for (const ColumnFilter& filter : filters_) {
      if (const size_t column = filter.column(); ReaderFilters(column)) {
        pushed.PushFilter(duckdb::ProjectionIndex(reader_places_[places_[column]]),
                          queue_.columns()[column].filter->Copy());
      }
    }
    reader_.emplace(client_, work_.file->parquet, columns, pushed.HasFilters() ? &pushed : nullptr);
  }
  reader_->Start(work_.row_group);
}

void RowScanner::ListMarkedRows() {
  marked_.clear();
  next_marked_ = 0;
  const roaring::Roaring* positions = work_.file->wanted ? work_.file->wanted.get() : work_.file->deleted.get();
  if (positions == nullptr || streaming_) {
    return;
  }
  using namespace roaring::api;
  const uint32_t start = SliceStart();
  marked_.resize(roaring_bitmap_range_cardinality(&positions->roaring, start, start + row_group().RowsOfSlice(slice_)));
  if (!marked_.empty()) {
    roaring_uint32_iterator_t next;
    roaring_iterator_init(&positions->roaring, &next);
    roaring_uint32_iterator_move_equalorlarger(&next, start);
    roaring_uint32_iterator_read(&next, marked_.data(), marked_.size());
    std::ranges::transform(marked_, marked_.begin(), [start](uint32_t position) { return position - start; });
  }
}

bool RowScanner::SelectNextBlock() {
  if (streaming_) {
    streamed_ = reader_->Next();
    block_.SelectRange(0, streamed_ != nullptr ? streamed_->size() : 0);
  } else {
    block_.SelectRange(next_row_, std::min(Selection::kCapacity, row_group().RowsOfSlice(slice_) - next_row_));
    next_row_ += block_.size();
  }
  if (block_.empty()) {
    return false;
  }
  const auto first_marked = marked_.begin() + static_cast<ptrdiff_t>(next_marked_);
  const std::span<const uint32_t> marked(first_marked, std::lower_bound(first_marked, marked_.end(), next_row_));
  next_marked_ += marked.size();
  if (work_.file->wanted && !streaming_) {
    block_.SelectRows(marked);
  }
  for (const ColumnFilter& filter : filters_) {
    if (filter.has_interval() && !block_.empty() && IsDecodedExactly(filter.column())) {
      filter.ApplyInterval(Decoded(places_[filter.column()]), block_);
    }
  }
  if (filters_can_throw_) {
    DropDeletedRows(marked);
  }
  ApplyFilters();
  if (!filters_can_throw_) {
    DropDeletedRows(marked);
  }
  return true;
}

void RowScanner::ApplyFilters() {
  if (!filter_order_ || block_.empty()) {
    return;
  }
  const duckdb::AdaptiveFilterState timing = filter_order_->BeginFilter();
  for (const size_t index : filter_order_->GetPermutation()) {
    ColumnFilter& filter = filters_[index];
    if (block_.empty() || ReaderFilters(filter.column())) {
      continue;
    }
    if (!IsDecodedExactly(filter.column())) {
      filter.Apply(Read(filter.column(), block_), block_);
    } else if (filter.has_rest()) {
      filter.ApplyRest(Decoded(places_[filter.column()]), block_);
    }
  }
  filter_order_->EndFilter(timing);
}

void RowScanner::DropDeletedRows(std::span<const uint32_t> marked) {
  const OpenFile& file = *work_.file;
  if (streaming_ && (file.wanted || file.deleted)) {
    const roaring::Roaring& listed = file.wanted ? *file.wanted : *file.deleted;
    roaring::BulkContext search;
    block_.Keep([&, positions = StreamedPositions(), keeps_listed = file.wanted != nullptr](size_t row) {
      return listed.containsBulk(search, static_cast<uint32_t>(positions[row])) == keeps_listed;
    });
  } else if (!file.wanted) {
    block_.Drop(marked);
  }
}

Vector RowScanner::Read(size_t column, const Selection& rows) {
  const int id = queue_.columns()[column].id;
  if (IsLineage(id)) {
    return InheritLineage(work_.file->parquet.entry.entry(), id, ReadBound(column, rows), ReadPositions(rows),
                          rows.size());
  }
  return id == analyzer::TableScan::kPosition ? ReadPositions(rows) : ReadBound(column, rows);
}

Vector RowScanner::ReadBound(size_t column, const Selection& rows) {
  const FieldBinding& binding = work_.file->bindings[column];
  if (binding.source) {
    Vector stored = ReadStored(places_[column], rows);
    return binding.exact ? std::move(stored) : binding.Convert(stored, rows.size());
  }
  return Vector(binding.constant, duckdb::count_t(rows.size()));
}

Vector RowScanner::ReadPositions(const Selection& rows) const {
  Vector positions(duckdb::LogicalType::BIGINT, rows.size());
  auto* to = FlatVector::GetDataMutable<int64_t>(positions);
  if (streaming_) {
    rows.ForEach([to, from = StreamedPositions()](size_t index, size_t row) { to[index] = from[row]; });
  } else {
    rows.ForEach(
        [to, start = SliceStart()](size_t index, size_t row) { to[index] = static_cast<int64_t>(start + row); });
  }
  const Excerpt* excerpt = work_.file->parquet.excerpt.get();
  for (size_t i = 0; excerpt != nullptr && i < rows.size(); ++i) {
    to[i] = excerpt->positions[to[i]];
  }
  FlatVector::SetSize(positions, rows.size());
  return positions;
}

Vector RowScanner::ReadStored(size_t place, const Selection& rows) {
  if (!streaming_) {
    return Decoded(place).Read(rows);
  }
  Vector whole = MemberOf(streamed_->data[reader_places_[place]], work_.file->stored[place]);
  return rows.is_range() ? std::move(whole) : Vector(whole, rows.ToVector(), rows.size());
}

const int64_t* RowScanner::StreamedPositions() const {
  streamed_->data.back().Flatten();
  return FlatVector::GetData<int64_t>(streamed_->data.back());
}

void RowScanner::Return(Selection& rows, duckdb::DataChunk& output) {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    output.data[i].Reference(Read(outputs_[i], rows));
  }
  output.SetCardinalityUnsafe(rows.size());
  rows.Clear();
}

}  // namespace varve::engine
