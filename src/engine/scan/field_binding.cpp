#include "engine/scan/field_binding.h"

#include <algorithm>
#include <duckdb/common/vector/list_vector.hpp>
#include <duckdb/common/vector/struct_vector.hpp>
#include <duckdb/common/vector_operations/vector_operations.hpp>

#include "analyzer/iceberg_types.h"
#include "base/error.h"
#include "engine/scan/variants.h"
#include "engine/types.h"
#include "iceberg/limits.h"
#include "iceberg/single_value.h"
#include "iceberg/values.h"

namespace varve::engine {
namespace {

using duckdb::FlatVector;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::Vector;
using iceberg::NameMapping;
using iceberg::TypeId;
using Definition = duckdb::MultiFileColumnDefinition;

bool IsOneOf(const LogicalType& type, std::initializer_list<LogicalTypeId> ids) {
  return std::ranges::find(ids, type.id()) != ids.end();
}

bool IsBytes(const LogicalType& type) {
  return IsOneOf(type, {LogicalTypeId::VARCHAR, LogicalTypeId::BLOB, LogicalTypeId::GEOMETRY});
}

bool IsMicros(const LogicalType& type) {
  return IsOneOf(type, {LogicalTypeId::TIMESTAMP, LogicalTypeId::TIMESTAMP_TZ});
}

bool IsNanos(const LogicalType& type) {
  return IsOneOf(type, {LogicalTypeId::TIMESTAMP_NS, LogicalTypeId::TIMESTAMP_TZ_NS});
}

/// Covers Iceberg's promotions, and the looser annotations of files that were imported into a table.
bool CanRead(const LogicalType& stored, const iceberg::Type& type) {
  using enum LogicalTypeId;
  switch (type.id) {
    case TypeId::kBoolean:
      return stored.id() == BOOLEAN;
    case TypeId::kInt:
    case TypeId::kLong:
      return stored.IsIntegral();
    case TypeId::kFloat:
      return stored.id() == FLOAT;
    case TypeId::kDouble:
      return stored.IsFloating();
    case TypeId::kDecimal:
      return stored.id() == DECIMAL && duckdb::DecimalType::GetScale(stored) == type.scale;
    case TypeId::kDate:
      return stored.id() == DATE;
    case TypeId::kTime:
      return IsOneOf(stored, {TIME, TIME_TZ, TIME_NS});
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
    case TypeId::kTimestampNs:
    case TypeId::kTimestampTzNs:
      return IsMicros(stored) || IsNanos(stored) || stored.id() == TIMESTAMP_MS ||
             (stored.id() == DATE && !type.is_in_utc());
    case TypeId::kGeometry:
    case TypeId::kGeography:
      return IsBytes(stored);
    case TypeId::kUnknown:
      return false;
    case TypeId::kVariant:
      return IsVariantGroup(stored);
    case TypeId::kString:
    case TypeId::kFixed:
    case TypeId::kBinary:
      return IsBytes(stored);
    case TypeId::kUuid:
      return IsOneOf(stored, {UUID, BLOB});
    case TypeId::kStruct:
      return stored.InternalType() == duckdb::PhysicalType::STRUCT;
    case TypeId::kList:
      return stored.id() == LIST;
    case TypeId::kMap:
      return stored.id() == MAP;
  }
  Bug("unknown Iceberg type");
}

const NameMapping* Inside(const NameMapping* mapping, std::string_view name) {
  return mapping != nullptr ? mapping->Find(name) : nullptr;
}

std::optional<duckdb::Value> IdentityValue(const ParquetFile& file, int field_id, const LogicalType& type) {
  const iceberg::PartitionSpec& spec = file.table.metadata->SpecById(file.entry.spec_id());
  for (size_t i = 0; i < spec.fields.size(); ++i) {
    if (spec.fields[i].source_id == field_id && spec.fields[i].transform.kind == iceberg::TransformKind::kIdentity) {
      const Value& value = file.entry.partition()[i];
      if (const iceberg::Field* source = file.table.metadata->FindField(field_id)) {
        iceberg::CheckPartition({source, 1}, {&value, 1}, file.entry.entry().path);
      }
      return ToDuckValue(value, type);
    }
  }
  return std::nullopt;
}

FieldBinding BindAmong(const ParquetFile& file, const iceberg::Field& field, const LogicalType& type,
                       std::span<const Definition> columns, const NameMapping* mapping);

/// `mapping` is that of `stored`, whose place among its siblings is `index`.
FieldBinding BindTo(const ParquetFile& file, const iceberg::Field& field, const LogicalType& type,
                    const Definition& stored, size_t index, const NameMapping* mapping) {
  if (stored.type.id() == LogicalTypeId::SQLNULL || field.type.id == TypeId::kUnknown) {
    return FieldBinding::Constant(duckdb::Value(type));
  }
  if (!CanRead(stored.type, field.type)) {
    Fail(ErrorKind::kIcebergBadData, "The file {} does not hold the column '{}' as {}", file.path(), field.name,
         field.type.ToString());
  }
  FieldBinding binding{.type = type, .source = index, .exact = stored.type == type, .path = file.path()};
  const std::vector<iceberg::Field>& fields = field.type.fields;
  if (field.type.id == TypeId::kVariant) {
    binding.variants = FieldBinding::Variants::kJson;
  } else if (field.type.id == TypeId::kStruct) {
    for (size_t i = 0; i < fields.size(); ++i) {
      binding.children.push_back(
          BindAmong(file, fields[i], duckdb::StructType::GetChildType(type, i), stored.children, mapping));
    }
    binding.exact = false;
  } else if (field.type.id == TypeId::kList) {
    binding.children.push_back(BindTo(file, fields[0], duckdb::ListType::GetChildType(type), stored.children[0], 0,
                                      Inside(mapping, "element")));
    binding.exact = binding.children[0].exact;
  } else if (field.type.id == TypeId::kMap) {
    const auto& pair = stored.children[0].children;
    FieldBinding entries{.type = duckdb::ListType::GetChildType(type), .source = 0};
    entries.children = {
        BindTo(file, fields[0], duckdb::MapType::KeyType(type), pair[0], 0, Inside(mapping, "key")),
        BindTo(file, fields[1], duckdb::MapType::ValueType(type), pair[1], 1, Inside(mapping, "value"))};
    binding.exact = entries.children[0].exact && entries.children[1].exact;
    binding.children.push_back(std::move(entries));
  }
  return binding;
}

/// `mapping` is that of the parent of `columns`.
FieldBinding BindAmong(const ParquetFile& file, const iceberg::Field& field, const LogicalType& type,
                       std::span<const Definition> columns, const NameMapping* mapping) {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].identifier.IsNull() && duckdb::IntegerValue::Get(columns[i].identifier) == field.id) {
      return BindTo(file, field, type, columns[i], i, Inside(mapping, columns[i].name.GetIdentifierName()));
    }
  }
  if (std::optional<duckdb::Value> value = IdentityValue(file, field.id, type)) {
    return FieldBinding::Constant(*std::move(value));
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    const NameMapping* named = Inside(mapping, columns[i].name.GetIdentifierName());
    if (columns[i].identifier.IsNull() && named != nullptr && named->field_id == field.id) {
      return BindTo(file, field, type, columns[i], i, named);
    }
  }
  return FieldBinding::Constant(ToDuckValue(iceberg::InitialDefault(field), type));
}

NameMapping MappingOf(const iceberg::Field& field, std::string name) {
  NameMapping mapping{field.id, {std::move(name)}};
  mapping.fields.reserve(field.type.fields.size());
  for (const iceberg::Field& child : field.type.fields) {
    mapping.fields.push_back(MappingOf(child, child.name));
  }
  return mapping;
}

/// With neither ids nor a mapping, some readers number a file's columns from 1 and others go by their names. This
/// accepts a file on which they agree.
NameMapping MapByPosition(const ParquetFile& file) {
  const std::vector<iceberg::Schema>& schemas = file.table.metadata->schemas;
  NameMapping mapping;
  mapping.fields.reserve(file.footer->columns.size());
  for (const Definition& column : file.footer->columns) {
    const std::string& name = column.name.GetIdentifierName();
    const auto schema = std::ranges::find_if(schemas, [&](const iceberg::Schema& candidate) {
      const iceberg::Field* field = candidate.FindColumn(name);
      return field != nullptr && field->id == std::ssize(mapping.fields) + 1;
    });
    if (schema == schemas.end()) {
      Fail(ErrorKind::kIcebergBadData, "The file {} has no field ids, and the table has no property {} to give it them",
           file.path(), iceberg::kNameMappingProperty);
    }
    mapping.fields.push_back(MappingOf(*schema->FindColumn(name), name));
  }
  return mapping;
}

/// Makes `target`, a child of a nested vector, hold the values that `binding` takes from `sources`.
void FillChild(const FieldBinding& binding, std::span<Vector> sources, size_t count, Vector& target) {
  if (binding.source) {
    target.Reference(binding.Convert(sources[*binding.source], count));
  } else {
    target.Reference(binding.constant, duckdb::count_t(count));
  }
  target.Flatten();
}

Vector ConvertStruct(const FieldBinding& binding, Vector& stored, size_t count) {
  stored.Flatten();
  Vector result(binding.type, count);
  FlatVector::SetSize(result, count);
  for (size_t i = 0; i < binding.children.size(); ++i) {
    FillChild(binding.children[i], duckdb::StructVector::GetEntries(stored), count,
              duckdb::StructVector::GetEntries(result)[i]);
  }
  for (size_t row = 0; row < count; ++row) {
    if (FlatVector::IsNull(stored, row)) {
      FlatVector::SetNull(result, row, true);
    }
  }
  return result;
}

Vector ConvertList(const FieldBinding& binding, Vector& stored, size_t count) {
  stored.Flatten();
  Vector result(binding.type, count);
  FlatVector::SetSize(result, count);
  std::copy_n(FlatVector::GetData<duckdb::list_entry_t>(stored), count,
              FlatVector::GetDataMutable<duckdb::list_entry_t>(result));
  FlatVector::CopyValidity(result, stored, count);
  if (const size_t elements = duckdb::ListVector::GetListSize(stored); elements > 0) {
    FillChild(binding.children[0], {&duckdb::ListVector::GetChildMutable(stored), 1}, elements,
              duckdb::ListVector::GetChildMutable(result));
  }
  return result;
}

bool IsUtf8(Vector& bytes, size_t count) {
  bytes.Flatten();
  const auto* strings = FlatVector::GetData<duckdb::string_t>(bytes);
  for (size_t row = 0; row < count; ++row) {
    if (!FlatVector::IsNull(bytes, row) &&
        !duckdb::Value::StringIsValid(strings[row].GetData(), strings[row].GetSize())) {
      return false;
    }
  }
  return true;
}

Vector ConvertPrimitive(const FieldBinding& binding, Vector& stored, size_t count) {
  const LogicalType& type = binding.type;
  Vector result(type, count);
  bool fits = true;
  if ((IsBytes(type) && IsBytes(stored.GetType())) || (IsMicros(type) && IsMicros(stored.GetType()))) {
    fits = type.id() != LogicalTypeId::VARCHAR || IsUtf8(stored, count);
    result.Reinterpret(stored);
  } else {
    std::string ignored;
    fits = duckdb::VectorOperations::DefaultTryCast(stored, result, count, &ignored);
    FlatVector::SetSize(result, count);
  }
  if (!fits) {
    Fail(ErrorKind::kIcebergBadData, "The file {} holds a value that is not of its column's type", binding.path);
  }
  return result;
}

/// To the packed form of a timestamp(9).
Vector ConvertToNanos(const FieldBinding& binding, Vector& stored, size_t count) {
  const bool is_nanos = IsNanos(stored.GetType());
  Vector ticks = is_nanos ? Vector::Ref(stored)
                          : ConvertPrimitive({.type = LogicalType::TIMESTAMP, .path = binding.path}, stored, count);
  ticks.Flatten();
  Vector result(binding.type, count);
  FlatVector::SetSize(result, count);
  FlatVector::CopyValidity(result, ticks, count);
  const auto* from = FlatVector::GetDataUnsafe<int64_t>(ticks);
  auto* to = FlatVector::GetDataMutable<duckdb::hugeint_t>(result);
  for (size_t row = 0; row < count; ++row) {
    to[row] = ToHugeint(iceberg::FromNanos(from[row]) * (is_nanos ? 1 : 1000));
  }
  return result;
}

}  // namespace

LogicalType ColumnType(const iceberg::Type& type) { return ToLogicalType(analyzer::FromIceberg(type)); }

void FieldBinding::KeepVariantsVerbatim() {
  if (variants == Variants::kJson) {
    variants = Variants::kVerbatim;
  }
  for (FieldBinding& child : children) {
    child.KeepVariantsVerbatim();
  }
}

Vector FieldBinding::Convert(Vector& stored, size_t count) const {
  if (exact) {
    return Vector::Ref(stored);
  }
  if (variants != Variants::kNone) {
    return ReadVariants(stored, count, variants == Variants::kVerbatim, path);
  }
  switch (type.InternalType()) {
    case duckdb::PhysicalType::STRUCT:
      return ConvertStruct(*this, stored, count);
    case duckdb::PhysicalType::LIST:
      return ConvertList(*this, stored, count);
    default:
      return type.id() == LogicalTypeId::HUGEINT ? ConvertToNanos(*this, stored, count)
                                                 : ConvertPrimitive(*this, stored, count);
  }
}

FieldBinding BindField(const ParquetFile& file, const iceberg::Field& field, const LogicalType& type,
                       const NameMapping& mapping) {
  const auto& columns = file.footer->columns;
  if (mapping.fields.empty() &&
      std::ranges::all_of(columns, [](const Definition& column) { return column.identifier.IsNull(); })) {
    const NameMapping by_position = MapByPosition(file);
    return BindAmong(file, field, type, columns, &by_position);
  }
  return BindAmong(file, field, type, columns, &mapping);
}

FieldBinding BindMember(const ParquetFile& file, std::span<const iceberg::Field* const> path,
                        const NameMapping& mapping) {
  const iceberg::Field column = PrunedTo(path, *path.back());
  const FieldBinding whole = BindField(file, column, ColumnType(column.type), mapping);
  const FieldBinding* part = &whole;
  std::vector<size_t> members;
  while (members.size() + 1 < path.size()) {
    if (!part->source) {
      return FieldBinding::Constant(duckdb::Value(ColumnType(path.back()->type)));
    }
    part = part->children.data();
    members.push_back(part->source.value_or(0));
  }
  FieldBinding member = *part;
  if (member.source) {
    member.source = whole.source;
    member.members = std::move(members);
  }
  return member;
}

iceberg::Field PrunedTo(std::span<const iceberg::Field* const> path, iceberg::Field last) {
  for (const iceberg::Field* parent : path.first(path.size() - 1) | std::views::reverse) {
    last = {parent->id, parent->name, iceberg::Type::Struct({std::move(last)})};
  }
  return last;
}

}  // namespace varve::engine
