#include "engine/write/row_group.h"

#include <algorithm>

#include "engine/write/shredder.h"

namespace varve::engine {

void HeldRows::Append(const duckdb::DataChunk& rows) {
  for (size_t i = 0; i < destination_.types.size(); ++i) {
    if (i == rows_.data.size()) {
      rows_.data.emplace_back(destination_.types[i], std::max<size_t>(capacity_, rows.size()));
    }
    rows_.data[i].Append(rows.data[i], rows.size(), duckdb::VectorAppendMode::ALLOW_RESIZE);
  }
  rows_.SetCardinalityUnsafe(rows_.data[0].size());
  charge_.Set(rows_.GetDataSize());
}

void HeldRows::Clear() {
  capacity_ = rows_.size() + STANDARD_VECTOR_SIZE;
  rows_.Destroy();
  charge_.Set(0);
}

bool HeldRows::IsFull(size_t row_count) const {
  return rows_.size() >= row_count || bytes() >= destination_.row_group_bytes;
}

void RowGroupEncoder::Start(size_t row_count) {
  const parquet::FileFormat& format = destination_.format;
  for (size_t i = 0; i < format.settings.size(); ++i) {
    if (i == encoders_.size()) {
      encoders_.push_back(
          parquet::ColumnEncoder::Make(format.schema.leaves()[i], format.settings[i].encoder, format.compression));
    }
    encoders_[i]->Start(row_count);
  }
  is_started_ = true;
}

void RowGroupEncoder::Add(const duckdb::DataChunk& rows) {
  Shred(destination_.format.schema, rows, {},
        [this](size_t leaf, const parquet::ColumnBatch& batch) { Add(leaf, batch); });
}

void RowGroupEncoder::Add(size_t leaf, const parquet::ColumnBatch& batch) {
  if (!is_started_) {
    Start(Destination::kRowGroupRows);
  }
  row_count_ += leaf == 0 ? batch.RowCount() : 0;
  bytes_ += encoders_[leaf]->Add(batch);
  charge_.Set(std::max(charge_.bytes(), std::min(bytes_, destination_.buffer_bytes)));
}

parquet::RowGroup RowGroupEncoder::Finish() {
  parquet::RowGroup group{.row_count = static_cast<int64_t>(std::exchange(row_count_, 0))};
  group.columns.reserve(encoders_.size());
  for (const auto& encoder : encoders_) {
    group.columns.push_back(encoder->Finish());
  }
  is_started_ = false;
  bytes_ = 0;
  return group;
}

}  // namespace varve::engine
