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

/// Every `stride`th of some values, which stand for the rows of a vector from `first` on.
template <typename T>
struct Run {
  T* values;
  size_t count;
  size_t stride;
  size_t first;
};

template <typename T>
const T& At(Cell cell) {
  return reinterpret_cast<const T*>(FlatVector::GetDataUnsafe(cell.vector))[cell.index];
}

/// What `value` holds as a T, which may be left from an earlier row.
template <typename T>
T& Reuse(Value& value) {
  T* const held = std::get_if<T>(&value);
  return held != nullptr ? *held : value.emplace<T>();
}

void ReadRun(const duckdb::Vector& vector, const Run<Value>& run);

/// Calls `read` with the cell and the value of each row that is not NULL.
void ReadEach(const duckdb::Vector& vector, const Run<Value>& run, const auto& read) {
  const bool is_flat = vector.GetVectorType() == duckdb::VectorType::FLAT_VECTOR;
  const bool all_valid = is_flat && vector.Buffer().GetValidityMask().CannotHaveNull();
  for (size_t i = 0; i < run.count; ++i) {
    const Cell cell = is_flat ? Cell{vector, run.first + i} : Locate(vector, run.first + i);
    if (Value& value = run.values[i * run.stride]; all_valid || !cell.IsNull()) {
      read(cell, value);
    } else {
      value = {};
    }
  }
}

template <typename Held, typename Given>
void ReadAs(const duckdb::Vector& vector, const Run<Value>& run) {
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): a tinyint is a number.
  ReadEach(vector, run, [](Cell cell, Value& value) { Reuse<Given>(value) = At<Held>(cell); });
}

template <typename Held>
void ReadIntegers(const duckdb::Vector& vector, const Run<Value>& run) {
  (vector.GetType().id() == LogicalTypeId::DECIMAL ? ReadAs<Held, Int128> : ReadAs<Held, int64_t>)(vector, run);
}

void ReadFields(Cell row, Value* fields) {
  for (const duckdb::Vector& field : StructVector::GetEntries(row.vector)) {
    ReadRun(field, {fields++, 1, 1, row.index});
  }
}

void ReadLists(const duckdb::Vector& vector, const Run<Value>& run) {
  const duckdb::Vector& child = ListVector::GetChild(vector);
  const bool is_map = vector.GetType().id() == LogicalTypeId::MAP;
  ReadEach(vector, run, [&](Cell cell, Value& value) {
    const auto [offset, length] = At<duckdb::list_entry_t>(cell);
    auto& items = Reuse<std::vector<Value>>(value);
    items.resize(is_map ? 2 * length : length);
    if (!is_map) {
      ReadRun(child, {items.data(), length, 1, offset});
    }
    for (size_t i = 0; is_map && i < length; ++i) {
      ReadFields(Locate(child, offset + i), &items[2 * i]);
    }
  });
}

void ReadRun(const duckdb::Vector& vector, const Run<Value>& run) {
  const LogicalType& type = vector.GetType();
  switch (type.InternalType()) {
    case PhysicalType::BOOL:
      return ReadAs<bool, bool>(vector, run);
    case PhysicalType::INT8:
      return ReadIntegers<int8_t>(vector, run);
    case PhysicalType::INT16:
      return ReadIntegers<int16_t>(vector, run);
    case PhysicalType::INT32:
      return ReadIntegers<int32_t>(vector, run);
    case PhysicalType::INT64:
      return ReadIntegers<int64_t>(vector, run);
    case PhysicalType::INT128:
      return ReadEach(vector, run, [&](Cell cell, Value& value) {
        const auto& number = At<duckdb::hugeint_t>(cell);
        value = type.id() == LogicalTypeId::UUID ? Value(UuidBytes(number)) : Value(ToInt128(number));
      });
    case PhysicalType::FLOAT:
      return ReadAs<float, double>(vector, run);
    case PhysicalType::DOUBLE:
      return ReadAs<double, double>(vector, run);
    case PhysicalType::VARCHAR:
      return ReadEach(vector, run, [](Cell cell, Value& value) {
        const auto& text = At<duckdb::string_t>(cell);
        Reuse<std::string>(value).assign(text.GetData(), text.GetSize());
      });
    case PhysicalType::LIST:
      return ReadLists(vector, run);
    case PhysicalType::STRUCT:
      return ReadEach(vector, run, [&](Cell cell, Value& value) {
        auto& fields = Reuse<std::vector<Value>>(value);
        fields.resize(duckdb::StructType::GetChildCount(type));
        ReadFields(cell, fields.data());
      });
    default:
      Bug("a vector is of a type that ToLogicalType gives");
  }
}

void WriteRun(const Run<const Value>& run, duckdb::Vector& vector);

/// Calls `write` with each value that is not NULL, and its row.
void WriteEach(const Run<const Value>& run, duckdb::Vector& vector, const auto& write) {
  for (size_t i = 0; i < run.count; ++i) {
    if (const Value& value = run.values[i * run.stride]; value.is_null()) {
      FlatVector::SetNull(vector, run.first + i, true);
    } else {
      write(value, run.first + i);
    }
  }
}

template <typename Held>
void WriteAs(const Run<const Value>& run, duckdb::Vector& vector, const auto& convert) {
  Held* const data = reinterpret_cast<Held*>(FlatVector::GetDataMutableUnsafe(vector));
  WriteEach(run, vector, [&](const Value& value, size_t row) { data[row] = static_cast<Held>(convert(value)); });
}

duckdb::list_entry_t AppendList(const std::vector<Value>& items, duckdb::Vector& vector) {
  const bool is_map = vector.GetType().id() == LogicalTypeId::MAP;
  auto& buffer = vector.BufferMutable().Cast<duckdb::VectorListBuffer>();
  const duckdb::list_entry_t entry(buffer.GetChildSize(), is_map ? items.size() / 2 : items.size());
  buffer.Reserve(entry.offset + entry.length);
  buffer.SetChildSize(entry.offset + entry.length);
  if (!is_map) {
    WriteRun({items.data(), entry.length, 1, entry.offset}, buffer.GetChild());
  }
  for (size_t side = 0; is_map && !items.empty() && side < 2; ++side) {
    WriteRun({&items[side], entry.length, 2, entry.offset}, StructVector::GetEntries(buffer.GetChild())[side]);
  }
  return entry;
}

void WriteRun(const Run<const Value>& run, duckdb::Vector& vector) {
  const auto integer = [](const Value& value) {
    return std::holds_alternative<Int128>(value) ? static_cast<int64_t>(value.unscaled()) : value.integer();
  };
  const LogicalType& type = vector.GetType();
  switch (type.InternalType()) {
    case PhysicalType::BOOL:
      return WriteAs<bool>(run, vector, std::mem_fn(&Value::boolean));
    case PhysicalType::INT8:
      return WriteAs<int8_t>(run, vector, integer);
    case PhysicalType::INT16:
      return WriteAs<int16_t>(run, vector, integer);
    case PhysicalType::INT32:
      return WriteAs<int32_t>(run, vector, integer);
    case PhysicalType::INT64:
      return WriteAs<int64_t>(run, vector, integer);
    case PhysicalType::INT128:
      return WriteAs<duckdb::hugeint_t>(run, vector, [&](const Value& value) {
        return type.id() == LogicalTypeId::UUID ? UuidFromBytes(value.bytes()) : ToHugeint(value.unscaled());
      });
    case PhysicalType::FLOAT:
      return WriteAs<float>(run, vector, std::mem_fn(&Value::floating));
    case PhysicalType::DOUBLE:
      return WriteAs<double>(run, vector, std::mem_fn(&Value::floating));
    case PhysicalType::VARCHAR:
      return WriteEach(run, vector, [&](const Value& value, size_t row) { WriteBytes(value.bytes(), vector, row); });
    case PhysicalType::LIST:
      return WriteAs<duckdb::list_entry_t>(run, vector,
                                           [&](const Value& value) { return AppendList(value.items(), vector); });
    case PhysicalType::STRUCT:
      return WriteEach(run, vector, [&](const Value& value, size_t row) {
        for (const Value* item = value.items().data(); duckdb::Vector& field : StructVector::GetEntries(vector)) {
          WriteRun({item++, 1, 1, row}, field);
        }
      });
    default:
      Bug("a vector is of a type that ToLogicalType gives");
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
  Value value;
  ReadRun(vector, {&value, 1, 1, row});
  return value;
}

void ReadValues(const duckdb::Vector& vector, std::span<Value> values, size_t stride) {
  ReadRun(vector, {values.data(), (values.size() + stride - 1) / stride, stride, 0});
}

void WriteValue(const Value& value, duckdb::Vector& vector, size_t row) { WriteRun({&value, 1, 1, row}, vector); }

void WriteBytes(std::string_view bytes, duckdb::Vector& vector, size_t row) {
  const char* const data = bytes.empty() ? "" : bytes.data();
  FlatVector::GetDataMutableUnsafe<duckdb::string_t>(vector)[row] =
      bytes.size() <= duckdb::string_t::INLINE_LENGTH
          ? duckdb::string_t(data, bytes.size())
          : duckdb::StringVector::AddStringOrBlob(vector, data, bytes.size());
}

}  // namespace varve::engine
