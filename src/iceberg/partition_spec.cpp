#include "iceberg/partition_spec.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "avro/encoding.h"
#include "base/error.h"
#include "base/overloaded.h"
#include "iceberg/values.h"
#include "storage/file_system.h"

namespace varve::iceberg {
namespace {

bool IsVoid(const PartitionField& field) { return field.transform.kind == TransformKind::kVoid; }

/// `verb` is what the table would do by the source: `partition` or `sort`.
void ValidateSource(std::string_view verb, int source_id, const Transform& transform, const Schema& schema) {
  const std::vector<const Field*> path = schema.PathTo(source_id);
  if (path.empty()) {
    Fail(ErrorKind::kInvalidTableProperty, "Cannot {} by field {}: The table has no such column", verb, source_id);
  }
  const std::string name = schema.FullName(source_id);
  for (const Field* parent : std::span(path).first(path.size() - 1)) {
    if (parent->type.id != TypeId::kStruct) {
      Fail(ErrorKind::kInvalidTableProperty, "Cannot {} by '{}': It is inside an array or a map", verb, name);
    }
  }
  const Type& type = path.back()->type;
  if (type.is_nested()) {
    Fail(ErrorKind::kInvalidTableProperty, "Cannot {} by '{}': It is an array, a map or a row", verb, name);
  }
  if (!transform.Accepts(type)) {
    Fail(ErrorKind::kInvalidTableProperty, "Cannot {} by '{}': {} does not apply to type {}", verb, name,
         transform.ToString(), type.ToString());
  }
  if ((transform.kind == TransformKind::kBucket || transform.kind == TransformKind::kTruncate) &&
      transform.parameter <= 0) {
    Fail(ErrorKind::kInvalidTableProperty, "Cannot {} by '{}': The number in {} must be positive", verb, name,
         transform.ToString());
  }
}

void ValidateName(const PartitionField& field, const Schema& schema) {
  if (field.name.empty()) {
    Fail(ErrorKind::kInvalidTableProperty, "A partition field has no name");
  }
  const auto column = std::ranges::find(schema.fields(), field.name, &Field::name);
  if (column != schema.fields().end() &&
      (column->id != field.source_id || field.transform.kind != TransformKind::kIdentity)) {
    Fail(ErrorKind::kInvalidTableProperty,
         "Partition field '{}' has the name of another column. It keeps its name even if its own column is renamed",
         field.name);
  }
}

void ValidatePair(const PartitionField& earlier, const PartitionField& field) {
  if (earlier.name == field.name ||
      (earlier.source_id == field.source_id && earlier.transform == field.transform && !IsVoid(field))) {
    Fail(ErrorKind::kInvalidTableProperty, "Partition field '{}' is given more than once", field.name);
  }
  if (earlier.field_id == field.field_id) {
    Fail(ErrorKind::kInvalidTableProperty, "Partition fields '{}' and '{}' have the same id", earlier.name, field.name);
  }
}

}  // namespace

bool PartitionSpec::is_unpartitioned() const { return std::ranges::all_of(fields, IsVoid); }

std::string PartitionKey(std::span<const Value> partition) {
  avro::Encoder key;
  for (const Value& value : partition) {
    key.WriteLong(static_cast<int64_t>(value.index()));
    std::visit(
        Overloaded{[](std::monostate) {}, [&](bool flag) { key.WriteBoolean(flag); },
                   [&](int64_t number) { key.WriteLong(number); },
                   [&](double number) { key.WriteLong(std::isnan(number) ? -1 : std::bit_cast<int64_t>(number)); },
                   [&](Int128 unscaled) { key.WriteBytes(DecimalToBytes(unscaled)); },
                   [&](const std::string& bytes) { key.WriteBytes(bytes); },
                   [](const std::vector<Value>&) { Bug("a partition value is nested"); }},
        value);
  }
  return key.bytes();
}

std::string PartitionPath(const PartitionSpec& spec, const Schema& schema, std::span<const Value> partition) {
  std::string path;
  for (size_t i = 0; i < spec.fields.size(); ++i) {
    const PartitionField& field = spec.fields[i];
    const Field* source = schema.FindField(field.source_id);
    const std::string text = source != nullptr ? field.transform.ToHumanString(source->type, partition[i]) : "null";
    path += fmt::format("{}{}={}", i > 0 ? "/" : "", storage::EscapeSegment(field.name), storage::EscapeSegment(text));
  }
  return path;
}

void Validate(const PartitionSpec& spec, const Schema& schema) {
  for (size_t i = 0; i < spec.fields.size(); ++i) {
    const PartitionField& field = spec.fields[i];
    // Version 1 keeps a dropped field as void, and its column may have gone since.
    if (!IsVoid(field)) {
      ValidateSource("partition", field.source_id, field.transform, schema);
      ValidateName(field, schema);
    }
    for (const PartitionField& earlier : std::span(spec.fields).first(i)) {
      ValidatePair(earlier, field);
    }
  }
}

void Validate(const SortOrder& order, const Schema& schema) {
  for (const SortField& field : order.fields) {
    ValidateSource("sort", field.source_id, field.transform, schema);
  }
}

}  // namespace varve::iceberg
