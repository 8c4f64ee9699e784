#include "engine/batch.h"

#include <duckdb/common/vector/flat_vector.hpp>

#include "engine/batch_state.h"
#include "engine/types.h"
#include "engine/value_text.h"

namespace varve::engine {

size_t Batch::rows() const { return state_->array ? state_->array->arrow_array.length : state_->chunk->size(); }

bool Batch::IsNull(size_t row, size_t column) const { return Locate(state_->chunk->data[column], row).IsNull(); }

Value Batch::Get(size_t row, size_t column) const { return ReadValue(state_->chunk->data[column], row); }

void Batch::AppendText(size_t row, size_t column, std::string& out) const {
  const analyzer::Type& type = (*state_->types)[column];
  if (type.kind == analyzer::TypeKind::kVarchar && !IsNull(row, column)) {
    const auto& text = duckdb::FlatVector::GetData<duckdb::string_t>(state_->chunk->data[column])[row];
    out.append(text.GetData(), text.GetSize());
  } else {
    engine::AppendText(type, Get(row, column), out);
  }
}

void Batch::AppendJson(size_t row, size_t column, std::string& out) const {
  engine::AppendJson((*state_->types)[column], Get(row, column), out);
}

}  // namespace varve::engine
