#include "engine/scan/row_scanner.h"

#include <algorithm>
#include <duckdb/storage/table/column_segment.hpp>

#include "analyzer/plan.h"

namespace varve::engine {
namespace {

using duckdb::Vector;

constexpr size_t kChunkRows = STANDARD_VECTOR_SIZE;

/// Opening a row group of no more rows costs more than keeping it, so it is cached at once.
constexpr size_t kSmallRowGroup = 4 * kChunkRows;

}  // namespace

RowScanner::RowScanner(duckdb::ClientContext& client, FileQueue& queue, const duckdb::TableFilterSet* filters,
                       std::vector<size_t> outputs)
    : client_(client), queue_(queue), outputs_(std::move(outputs)) {
  if (filters == nullptr || !filters->HasFilters()) {
    return;
  }
  for (const auto& entry : *filters) {
    filters_.push_back({entry.GetIndex(), duckdb::TableFilterState::Initialize(client, entry.Filter())});
    filters_can_throw_ |= filters_.back().state->can_throw;
  }
  filter_order_.emplace(*filters);
}

void RowScanner::Next(duckdb::DataChunk& output) {
  do {
    while (!work_.file || !ReadChunk()) {
      std::optional<FileQueue::Work> work = queue_.Take();
      if (!work) {
        return;
      }
      Start(*std::move(work));
    }
    Select();
  } while (selected_ == 0);

  for (size_t i = 0; i < outputs_.size(); ++i) {
    output.data[i].Reference(values_[outputs_[i]]);
  }
  output.SetCardinalityUnsafe(row_count_);
  if (selected_ < row_count_) {
    output.Slice(selection_, selected_);
  }
}

bool RowScanner::ReaderFilters(size_t column) const {
  return streaming_ && !filters_can_throw_ && work_.file->bindings[column].exact;
}

void RowScanner::Start(FileQueue::Work work) {
  client_.InterruptCheck();
  if (work.file != work_.file) {
    reader_.reset();
    stored_columns_.clear();
    for (const FieldBinding& binding : work.file->bindings) {
      if (binding.source) {
        stored_columns_.push_back(*binding.source);
      }
    }
  }
  work_ = std::move(work);
  next_chunk_ = 0;
  MarkDeletedRows();
  streaming_ = !TryCache();
  if (streaming_) {
    StartReader();
  }
}

void RowScanner::MarkDeletedRows() {
  deleted_.clear();
  if (!work_.file->deleted) {
    return;
  }
  const RowGroup& group = row_group();
  const roaring::Roaring& positions = *work_.file->deleted;
  auto position = positions.begin();
  position.move_equalorlarger(group.first_row);
  for (; position != positions.end() && *position - group.first_row < group.row_count; ++position) {
    deleted_.resize(group.row_count);
    deleted_[*position - group.first_row] = 1;
  }
}

bool RowScanner::TryCache() {
  const ParquetFile& file = work_.file->parquet;
  decoded_ = FindColumns(file, work_.row_group, stored_columns_);
  if (std::ranges::find(decoded_, nullptr) != decoded_.end()) {
    const bool worth_keeping = row_group().visited.exchange(true) || row_group().row_count <= kSmallRowGroup;
    if (!worth_keeping || !queue_.FitsCache()) {
      return false;
    }
    DecodeMissing(client_, file, work_.row_group, stored_columns_, decoded_);
  }
  for (const auto& column : decoded_) {
    queue_.NoteCachedBytes(column->bytes());
  }
  return true;
}

void RowScanner::StartReader() {
  if (!reader_) {
    duckdb::TableFilterSet pushed;
    size_t place = 0;
    for (size_t i = 0; i < queue_.columns().size(); ++i) {
      if (const duckdb::ExpressionFilter* filter = queue_.columns()[i].filter; filter != nullptr && ReaderFilters(i)) {
        pushed.PushFilter(duckdb::ProjectionIndex(place), filter->Copy());
      }
      place += work_.file->bindings[i].source ? 1 : 0;
    }
    std::vector<size_t> columns = stored_columns_;
    if (work_.file->deleted ||
        std::ranges::contains(queue_.columns(), analyzer::TableScan::kPosition, &ScanColumn::id)) {
      columns.push_back(ParquetReader::kPosition);
    }
    reader_.emplace(client_, work_.file->parquet, columns, pushed.HasFilters() ? &pushed : nullptr);
  }
  reader_->Start(work_.row_group);
}

bool RowScanner::ReadChunk() {
  values_.clear();
  if (streaming_) {
    duckdb::DataChunk* chunk = reader_->Next();
    if (chunk == nullptr) {
      return false;
    }
    row_count_ = chunk->size();
    positions_ = &chunk->data.back();
    SetValues([chunk](size_t place) { return Vector::Ref(chunk->data[place]); });
    return true;
  }
  const size_t offset = next_chunk_ * kChunkRows;
  if (offset >= row_group().row_count) {
    return false;
  }
  row_count_ = std::min(kChunkRows, row_group().row_count - offset);
  first_position_ = static_cast<int64_t>(row_group().first_row + offset);
  SetValues([this](size_t place) { return decoded_[place]->Chunk(next_chunk_); });
  ++next_chunk_;
  return true;
}

void RowScanner::SetValues(const std::function<Vector(size_t)>& stored) {
  size_t place = 0;
  for (size_t i = 0; i < queue_.columns().size(); ++i) {
    const FieldBinding& binding = work_.file->bindings[i];
    if (binding.source) {
      Vector column = stored(place++);
      values_.push_back(binding.exact ? std::move(column) : binding.Convert(column, row_count_));
    } else if (queue_.columns()[i].id != analyzer::TableScan::kPosition) {
      values_.emplace_back(binding.constant, duckdb::count_t(row_count_));
    } else if (streaming_) {
      values_.push_back(Vector::Ref(*positions_));
    } else {
      values_.emplace_back(binding.type, nullptr).Sequence(first_position_, 1, row_count_);
    }
  }
}

void RowScanner::Select() {
  selection_.Initialize(nullptr, 0);
  selected_ = row_count_;
  if (filters_can_throw_) {
    DropDeletedRows();
  }
  if (filter_order_) {
    const duckdb::AdaptiveFilterState timing = filter_order_->BeginFilter();
    for (const size_t index : filter_order_->GetPermutation()) {
      if (selected_ > 0 && !ReaderFilters(filters_[index].column)) {
        ApplyFilter(filters_[index]);
      }
    }
    filter_order_->EndFilter(timing);
  }
  if (!filters_can_throw_) {
    DropDeletedRows();
  }
}

template <typename Test>
void RowScanner::Keep(const Test& passes) {
  duckdb::sel_t* kept = scratch_.data();
  size_t count = 0;
  for (size_t i = 0; i < selected_; ++i) {
    const size_t row = selection_.get_index(i);
    kept[count] = static_cast<duckdb::sel_t>(row);
    count += passes(row) ? 1 : 0;
  }
  if (count < selected_) {
    selection_.Initialize(scratch_);
    selected_ = count;
  }
}

void RowScanner::ApplyFilter(Filter& filter) {
  Vector& values = values_[filter.column];
  if (streaming_ || filter.state->can_throw || !work_.file->bindings[filter.column].exact ||
      values.GetVectorType() != duckdb::VectorType::DICTIONARY_VECTOR) {
    duckdb::ColumnSegment::FilterSelection(selection_, values, *filter.state, row_count_, selected_);
    return;
  }
  auto& codes = values.BufferMutable().Cast<duckdb::DictionaryBuffer>();
  if (&codes.GetEntry() != filter.dictionary.get()) {
    filter.dictionary = codes.GetEntryPtr();
    const size_t size = filter.dictionary->data.size();
    Vector entries(filter.dictionary->data, 0, size);
    duckdb::SelectionVector passing;
    duckdb::idx_t count = size;
    duckdb::ColumnSegment::FilterSelection(passing, entries, *filter.state, size, count);
    filter.passes.assign(size, 0);
    for (size_t i = 0; i < count; ++i) {
      filter.passes[passing.get_index(i)] = 1;
    }
  }
  Keep([code = codes.GetSelVector().data(), passes = filter.passes.data()](size_t row) {
    return passes[code[row]] != 0;
  });
}

void RowScanner::DropDeletedRows() {
  if (deleted_.empty()) {
    return;
  }
  const int64_t group_start = row_group().first_row;
  if (streaming_) {
    duckdb::UnifiedVectorFormat format;
    positions_->ToUnifiedFormat(format);
    const auto* positions = format.GetData<int64_t>();
    Keep([&](size_t row) { return deleted_[positions[format.sel->get_index(row)] - group_start] == 0; });
    return;
  }
  const uint8_t* deleted = &deleted_[first_position_ - group_start];
  if (std::memchr(deleted, 1, row_count_) != nullptr) {
    Keep([deleted](size_t row) { return deleted[row] == 0; });
  }
}

}  // namespace varve::engine
