#include "iceberg/avro_fields.h"

#include <fmt/ranges.h>

#include "base/error.h"

namespace varve::iceberg {
namespace {

using avro::Kind;

bool HasShape(const avro::Schema& type, Shape shape);

bool IsArrayOf(const avro::Schema& type, Shape item) {
  return type.kind == Kind::kArray && HasShape(type.children[0], item);
}

bool IsMapTo(const avro::Schema& type, Shape value) {
  if (!IsArrayOf(type, Shape::kRecord) || type.children[0].is_optional()) {
    return false;
  }
  const std::vector<avro::Schema>& pair = type.children[0].children;
  return pair.size() == 2 && pair[0].is_integer() && !pair[0].is_optional() && HasShape(pair[1], value);
}

bool HasShape(const avro::Schema& type, Shape shape) {
  switch (shape) {
    case Shape::kBoolean:
      return type.kind == Kind::kBoolean;
    case Shape::kInteger:
      return type.is_integer();
    case Shape::kBytes:
      return type.kind == Kind::kBytes;
    case Shape::kRecord:
      return type.kind == Kind::kRecord;
    case Shape::kIntegers:
      return IsArrayOf(type, Shape::kInteger);
    case Shape::kRecords:
      return IsArrayOf(type, Shape::kRecord);
    case Shape::kCounts:
      return IsMapTo(type, Shape::kInteger);
    case Shape::kBounds:
      return IsMapTo(type, Shape::kBytes);
  }
  return false;
}

}  // namespace

void ExpectFields(const avro::Schema& record, Shape shape, std::initializer_list<int> ids) {
  for (const int id : ids) {
    const avro::Schema* first = record.FindField(id);
    for (const avro::Schema& field : record.children) {
      if (field.field_id == id && (&field != first || (field.kind != Kind::kNull && !HasShape(field, shape)))) {
        avro::FailCorrupt(fmt::format("its field {} is repeated or has the wrong type", id));
      }
    }
  }
}

void RequireFields(const avro::Schema& record, std::initializer_list<int> ids) {
  for (const int id : ids) {
    const avro::Schema* field = record.FindField(id);
    if (record.kind != Kind::kRecord || field == nullptr || field->kind == Kind::kNull) {
      avro::FailCorrupt(fmt::format("it lacks field {}", id));
    }
  }
}

void NamingFile(std::string_view kind_of_file, std::string_view location, const std::function<void()>& read) {
  try {
    read();
  } catch (const Error& error) {
    Fail(error.kind(), "Cannot read {} {}: {}", kind_of_file, location, error.what());
  }
}

std::string RequiredField(int id, std::string_view name, std::string_view type) {
  return fmt::format(R"({{"name":"{}","type":{},"field-id":{}}})", name, type, id);
}

std::string OptionalField(int id, std::string_view name, std::string_view type) {
  return fmt::format(R"({{"name":"{}","type":["null",{}],"default":null,"field-id":{}}})", name, type, id);
}

std::string RecordType(std::string_view name, const std::vector<std::string>& fields) {
  return fmt::format(R"({{"type":"record","name":"{}","fields":[{}]}})", name, fmt::join(fields, ","));
}

std::string ListType(int element_id, std::string_view element_type) {
  return fmt::format(R"({{"type":"array","items":{},"element-id":{}}})", element_type, element_id);
}

void WriteOptional(avro::Encoder& output, std::optional<int64_t> number) {
  if (output.WritePresence(number.has_value())) {
    output.WriteLong(*number);
  }
}

void WriteOptional(avro::Encoder& output, const std::optional<std::string>& bytes) {
  if (output.WritePresence(bytes.has_value())) {
    output.WriteBytes(*bytes);
  }
}

}  // namespace varve::iceberg
