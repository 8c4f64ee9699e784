#include "engine/types.h"

#include <duckdb/common/types/uuid.hpp>
#include <duckdb/common/vector/dictionary_vector.hpp>
#include <duckdb/common/vector/flat_vector.hpp>
#include <duckdb/common/vector/list_vector.hpp>
#include <duckdb/common/vector/string_vector.hpp>
#include <duckdb/common/vector/struct_vector.hpp>

#include "base/error.h"

namespace varve::engine {
namespace {

using analyzer::TypeKind;
using duckdb::FlatVector;
using duckdb::ListVector;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::PhysicalType;
using duckdb::StructVector;

constexpr size_t kUuidSize = 16;

template <typename T>
const T& At(Cell cell) {
  return reinterpret_cast<const T*>(FlatVector::GetDataUnsafe(cell.vector))[cell.index];
}

template <typename T>
void Put(duckdb::Vector& vector, size_t row, T value) {
  reinterpret_cast<T*>(FlatVector::GetDataMutableUnsafe(vector))[row] = value;
}

Value IntegerValue(int64_t value, const LogicalType& type) {
  return type.id() == LogicalTypeId::DECIMAL ? Value(Int128{value}) : Value(value);
}

int64_t IntegerOf(const Value& value) {
  return std::holds_alternative<Int128>(value) ? static_cast<int64_t>(value.unscaled()) : value.integer();
}

void AppendFields(Cell row, std::vector<Value>& items) {
  for (const duckdb::Vector& field : StructVector::GetEntries(row.vector)) {
    items.push_back(ReadValue(field, row.index));
  }
}

Value ReadList(Cell cell) {
  const auto [offset, length] = At<duckdb::list_entry_t>(cell);
  const duckdb::Vector& child = ListVector::GetChild(cell.vector);
  const bool is_map = cell.vector.GetType().id() == LogicalTypeId::MAP;
  std::vector<Value> items;
  items.reserve(is_map ? 2 * length : length);
  for (size_t i = offset; i < offset + length; ++i) {
    if (is_map) {
      AppendFields(Locate(child, i), items);
    } else {
      items.push_back(ReadValue(child, i));
    }
  }
  return items;
}

void WriteFields(const Value* values, duckdb::Vector& vector, size_t row) {
  for (duckdb::Vector& field : StructVector::GetEntries(vector)) {
    WriteValue(*values++, field, row);
  }
}

void WriteList(const std::vector<Value>& items, duckdb::Vector& vector, size_t row) {
  const bool is_map = vector.GetType().id() == LogicalTypeId::MAP;
  const size_t length = is_map ? items.size() / 2 : items.size();
  const size_t offset = ListVector::GetListSize(vector);
  ListVector::Reserve(vector, offset + length);
  ListVector::SetListSize(vector, offset + length);
  Put(vector, row, duckdb::list_entry_t(offset, length));
  duckdb::Vector& child = ListVector::GetChildMutable(vector);
  for (size_t i = 0; i < length; ++i) {
    if (is_map) {
      WriteFields(&items[2 * i], child, offset + i);
    } else {
      WriteValue(items[i], child, offset + i);
    }
  }
}

}  // namespace

LogicalType ToLogicalType(const analyzer::Type& type) {
  if (type.IsWide()) {
    return LogicalType::HUGEINT;
  }
  switch (type.kind) {
    case TypeKind::kUnknown:
    case TypeKind::kBoolean:
      return LogicalType::BOOLEAN;
    case TypeKind::kTinyint:
      return LogicalType::TINYINT;
    case TypeKind::kSmallint:
      return LogicalType::SMALLINT;
    case TypeKind::kInteger:
      return LogicalType::INTEGER;
    case TypeKind::kBigint:
    case TypeKind::kIntervalYearMonth:
    case TypeKind::kIntervalDaySecond:
      return LogicalType::BIGINT;
    case TypeKind::kReal:
      return LogicalType::FLOAT;
    case TypeKind::kDouble:
      return LogicalType::DOUBLE;
    case TypeKind::kDecimal:
      return LogicalType::DECIMAL(static_cast<uint8_t>(type.precision), static_cast<uint8_t>(type.scale));
    case TypeKind::kVarchar:
    case TypeKind::kChar:
    case TypeKind::kJson:
      return LogicalType::VARCHAR;
    case TypeKind::kVarbinary:
    case TypeKind::kIpAddress:
      return LogicalType::BLOB;
    case TypeKind::kUuid:
      return LogicalType::UUID;
    case TypeKind::kDate:
      return LogicalType::DATE;
    case TypeKind::kTime:
    case TypeKind::kTimeWithZone:
      return LogicalType::TIME;
    case TypeKind::kTimestamp:
      return LogicalType::TIMESTAMP;
    case TypeKind::kTimestampWithZone:
      return LogicalType::TIMESTAMP_TZ;
    case TypeKind::kArray:
      return LogicalType::LIST(ToLogicalType(type.children[0]));
    case TypeKind::kMap:
      return LogicalType::MAP(ToLogicalType(type.children[0]), ToLogicalType(type.children[1]));
    case TypeKind::kRow: {
      duckdb::vector<LogicalType> fields;
      for (const analyzer::Type& field : type.children) {
        fields.push_back(ToLogicalType(field));
      }
      return LogicalType::TUPLE(std::move(fields));
    }
    case TypeKind::kFunction:
      return LogicalType::LAMBDA;
  }
  Bug("every type has a kind");
}

std::string UuidBytes(duckdb::hugeint_t uuid) {
  std::string bytes(kUuidSize, '\0');
  duckdb::BaseUUID::ToBlob(uuid, duckdb::data_ptr_cast(bytes.data()));
  return bytes;
}

duckdb::hugeint_t UuidFromBytes(std::string_view bytes) {
  Check(bytes.size() == kUuidSize, "a UUID has 16 bytes");
  return duckdb::BaseUUID::FromBlob(duckdb::const_data_ptr_cast(bytes.data()));
}

duckdb::Value ToDuckValue(const Value& value, const LogicalType& type) {
  if (value.is_null()) {
    return duckdb::Value(type);
  }
  duckdb::Vector vector(type, 1);
  FlatVector::SetSize(vector, 1);
  WriteValue(value, vector, 0);
  return vector.GetValue(0);
}

Value FromDuckValue(const duckdb::Value& value) {
  return value.IsNull() ? Value() : ReadValue(duckdb::Vector(value, duckdb::count_t(1)), 0);
}

Cell Locate(const duckdb::Vector& vector, size_t row) {
  switch (vector.GetVectorType()) {
    case duckdb::VectorType::FLAT_VECTOR:
      return {vector, row};
    case duckdb::VectorType::CONSTANT_VECTOR:
      return {vector, 0};
    case duckdb::VectorType::DICTIONARY_VECTOR:
      return Locate(duckdb::DictionaryVector::Child(vector),
                    duckdb::DictionaryVector::SelVector(vector).get_index(row));
    default:
      vector.Flatten();
      return {vector, row};
  }
}

Value ReadValue(const duckdb::Vector& vector, size_t row) {
  const Cell cell = Locate(vector, row);
  if (cell.IsNull()) {
    return {};
  }
  const LogicalType& type = vector.GetType();
  switch (type.InternalType()) {
    case PhysicalType::BOOL:
      return At<bool>(cell);
    case PhysicalType::INT8:
      return int64_t{At<int8_t>(cell)};
    case PhysicalType::INT16:
      return IntegerValue(At<int16_t>(cell), type);
    case PhysicalType::INT32:
      return IntegerValue(At<int32_t>(cell), type);
    case PhysicalType::INT64:
      return IntegerValue(At<int64_t>(cell), type);
    case PhysicalType::INT128: {
      const auto& number = At<duckdb::hugeint_t>(cell);
      return type.id() == LogicalTypeId::UUID ? Value(UuidBytes(number)) : Value(ToInt128(number));
    }
    case PhysicalType::FLOAT:
      return double{At<float>(cell)};
    case PhysicalType::DOUBLE:
      return At<double>(cell);
    case PhysicalType::VARCHAR:
      return At<duckdb::string_t>(cell).GetString();
    case PhysicalType::LIST:
      return ReadList(cell);
    case PhysicalType::STRUCT: {
      std::vector<Value> fields;
      fields.reserve(duckdb::StructType::GetChildCount(type));
      AppendFields(cell, fields);
      return fields;
    }
    default:
      Bug("a vector is of a type that ToLogicalType gives");
  }
}

void WriteValue(const Value& value, duckdb::Vector& vector, size_t row) {
  if (value.is_null()) {
    FlatVector::SetNull(vector, row, true);
    return;
  }
  const LogicalType& type = vector.GetType();
  switch (type.InternalType()) {
    case PhysicalType::BOOL:
      return Put(vector, row, value.boolean());
    case PhysicalType::INT8:
      return Put(vector, row, static_cast<int8_t>(value.integer()));
    case PhysicalType::INT16:
      return Put(vector, row, static_cast<int16_t>(IntegerOf(value)));
    case PhysicalType::INT32:
      return Put(vector, row, static_cast<int32_t>(IntegerOf(value)));
    case PhysicalType::INT64:
      return Put(vector, row, IntegerOf(value));
    case PhysicalType::INT128:
      return Put(vector, row,
                 type.id() == LogicalTypeId::UUID ? UuidFromBytes(value.bytes()) : ToHugeint(value.unscaled()));
    case PhysicalType::FLOAT:
      return Put(vector, row, static_cast<float>(value.floating()));
    case PhysicalType::DOUBLE:
      return Put(vector, row, value.floating());
    case PhysicalType::VARCHAR:
      return Put(vector, row,
                 duckdb::StringVector::AddStringOrBlob(vector, value.bytes().data(), value.bytes().size()));
    case PhysicalType::LIST:
      return WriteList(value.items(), vector, row);
    case PhysicalType::STRUCT:
      return WriteFields(value.items().data(), vector, row);
    default:
      Bug("a vector is of a type that ToLogicalType gives");
  }
}

}  // namespace varve::engine
