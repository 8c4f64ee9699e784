#include "iceberg/limits.h"

#include <utility>

#include "base/error.h"
#include "base/number_text.h"

namespace varve::iceberg {
namespace {

/// The specification reserves the field ids above it.
constexpr int kHighestId = 2147483447;

/// Each level is up to three of JSON and two of Parquet, whose readers have limits of their own.
constexpr int kMaxTypeDepth = 48;
/// Each list or map around another doubles the time that DuckDB takes to read the column.
constexpr int kMaxCollectionDepth = 16;

void CheckField(const Field& field, const Field& column, int depth, int collections) {
  if (field.id < 0 || field.id > kHighestId) {
    Fail(ErrorKind::kInvalidArguments, "Column '{}' has field id {}, but ids are from 0 to {}", column.name, field.id,
         kHighestId);
  }
  if (depth > kMaxTypeDepth) {
    Fail(ErrorKind::kNotSupported, "The type of column '{}' is nested deeper than the limit of {} levels", column.name,
         kMaxTypeDepth);
  }
  collections += field.type.id == TypeId::kList || field.type.id == TypeId::kMap ? 1 : 0;
  if (collections > kMaxCollectionDepth) {
    Fail(ErrorKind::kNotSupported, "The type of column '{}' nests more than the limit of {} arrays and maps",
         column.name, kMaxCollectionDepth);
  }
  for (const Field& child : field.type.fields) {
    CheckField(child, column, depth + 1, collections);
  }
}

bool IsOfType(const Type& type, const Value& value) {
  constexpr size_t kUuidSize = 16;
  const auto* integer = std::get_if<int64_t>(&value);
  const auto* wide = std::get_if<Int128>(&value);
  const auto* bytes = std::get_if<std::string>(&value);
  switch (type.id) {
    case TypeId::kBoolean:
      return std::holds_alternative<bool>(value);
    case TypeId::kInt:
    case TypeId::kDate:
      return integer != nullptr && std::in_range<int32_t>(*integer);
    case TypeId::kLong:
    case TypeId::kTime:
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
      return integer != nullptr;
    case TypeId::kFloat:
    case TypeId::kDouble:
      return std::holds_alternative<double>(value);
    case TypeId::kDecimal:
      return wide != nullptr && FitsPrecision(*wide, type.precision);
    case TypeId::kTimestampNs:
    case TypeId::kTimestampTzNs:
      return wide != nullptr;
    case TypeId::kString:
    case TypeId::kBinary:
      return bytes != nullptr;
    case TypeId::kUuid:
      return bytes != nullptr && bytes->size() == kUuidSize;
    case TypeId::kFixed:
      return bytes != nullptr && std::ssize(*bytes) == type.length;
    default:
      return false;
  }
}

}  // namespace

int64_t CheckedSequenceNumber(int64_t number) {
  constexpr int64_t kFarthest = int64_t{1} << 61;
  if (number > kFarthest || number < -kFarthest) {
    Fail(ErrorKind::kIcebergInvalidMetadata, "the sequence number {} is impossible", number);
  }
  return number;
}

int NextId(int last) {
  if (last >= kHighestId) {
    Fail(ErrorKind::kNotSupported, "The metadata has an id of {}, after which there is none left to give", last);
  }
  return last + 1;
}

void CheckStorable(const Schema& schema) {
  for (const Field& column : schema.fields()) {
    CheckField(column, column, 0, 0);
  }
}

void CheckPartition(std::span<const Field> fields, std::span<const Value> partition, std::string_view path) {
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!partition[i].is_null() && !IsOfType(fields[i].type, partition[i])) {
      Fail(ErrorKind::kIcebergInvalidMetadata, "The manifest of {} gives it a partition '{}' that is not of type {}",
           path, fields[i].name, fields[i].type.ToString());
    }
  }
}

}  // namespace varve::iceberg
