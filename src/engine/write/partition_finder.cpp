#include "engine/write/partition_finder.h"

#include <algorithm>
#include <duckdb/common/vector/struct_vector.hpp>

#include "engine/scan/field_binding.h"
#include "engine/scan/parquet_reader.h"
#include "engine/types.h"

namespace varve::engine {

using duckdb::DataChunk;
using duckdb::FlatVector;
using duckdb::Vector;

std::optional<TransformedField> TransformedField::Find(const iceberg::Schema& schema, int source_id,
                                                       const iceberg::Transform& transform) {
  TransformedField result;
  const std::vector<iceberg::Field>* siblings = &schema.fields();
  for (const iceberg::Field* field : schema.PathTo(source_id)) {
    if (result.type_.id != iceberg::TypeId::kStruct) {
      return std::nullopt;
    }
    result.path_.push_back(std::ranges::find(*siblings, field->id, &iceberg::Field::id) - siblings->begin());
    result.type_ = field->type;
    siblings = &field->type.fields;
  }
  result.transform_ = transform;
  return result.type_.is_nested() ? std::nullopt : std::optional(std::move(result));
}

duckdb::LogicalType TransformedField::ResultType() const { return ColumnType(transform_.ResultType(type_)); }

Vector TransformedField::Source(const DataChunk& rows) const {
  Vector column = Vector::Ref(rows.data[path_[0]]);
  column.Flatten();
  const Vector* field = &column;
  for (const size_t index : std::span(path_).subspan(1)) {
    field = &duckdb::StructVector::GetEntries(*field)[index];
  }
  return Vector::Ref(*field);
}

Value TransformedField::Apply(const Vector& source, size_t row) const {
  return transform_.Apply(type_, ReadValue(source, row));
}

Vector TransformedField::Apply(const DataChunk& rows) const {
  Vector source = Source(rows);
  if (transform_.kind == iceberg::TransformKind::kIdentity) {
    return source;
  }
  Vector result(ResultType(), rows.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    WriteValue(Apply(source, row), result, row);
  }
  FlatVector::SetSize(result, rows.size());
  return result;
}

PartitionFinder::PartitionFinder(std::span<const std::optional<TransformedField>> fields, Identify identify)
    : fields_(fields), identify_(std::move(identify)), levels_(fields.size()) {}

void PartitionFinder::Find(const DataChunk& rows, std::vector<uint32_t>& ids) {
  ids.resize(ids.size() + rows.size());
  const std::span<uint32_t> numbers = std::span(ids).last(rows.size());
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (!fields_[i]) {
      continue;
    }
    const Vector results = fields_[i]->Apply(rows);
    const duckdb::PhysicalType type = results.GetType().InternalType();
    const size_t width = duckdb::GetTypeIdSize(type);
    const auto* held = reinterpret_cast<const char*>(FlatVector::GetData(results));
    const duckdb::ValidityMask& validity = FlatVector::Validity(results);
    for (size_t row = 0; row < numbers.size(); ++row) {
      int64_t code = 0;
      if (validity.RowIsValid(row)) {
        code = 1 + levels_[i].values.CodeOf(type == duckdb::PhysicalType::VARCHAR
                                                ? View(FlatVector::GetDataUnsafe<duckdb::string_t>(results)[row])
                                                : std::string_view(held + (row * width), width));
      }
      numbers[row] = levels_[i].combinations.CodeOf((int64_t{numbers[row]} << 32) | code);
    }
  }
  for (size_t row = 0; row < numbers.size(); ++row) {
    if (numbers[row] == ids_.size()) {
      ids_.push_back(identify_(PartitionOf(rows, row)));
    }
    numbers[row] = ids_[numbers[row]];
  }
}

iceberg::Partition PartitionFinder::PartitionOf(const DataChunk& rows, size_t row) const {
  iceberg::Partition partition;
  for (const std::optional<TransformedField>& field : fields_) {
    partition.push_back(field ? field->Apply(field->Source(rows), row) : Value());
  }
  return partition;
}

}  // namespace varve::engine
