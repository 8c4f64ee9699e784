#include "iceberg/name_mapping.h"

#include <algorithm>

#include "base/error.h"
#include "iceberg/json_parts.h"

namespace varve::iceberg {
namespace {

NameMapping MappingFromJson(const avro::Json& json) {
  return {json["field-id"].OptionalInt(), StringsFromJson(json["names"]),
          ItemsFromJson(json["fields"], MappingFromJson)};
}

}  // namespace

NameMapping NameMapping::Parse(std::string_view json) {
  try {
    return {.fields = ItemsFromJson(avro::JsonDocument(std::string(json)).root(), MappingFromJson)};
  } catch (const Error& error) {
    Fail(ErrorKind::kIcebergInvalidMetadata, "Cannot read table property '{}': {}", kNameMappingProperty, error.what());
  }
}

const NameMapping* NameMapping::Find(std::string_view name) const {
  const auto child = std::ranges::find_if(
      fields, [name](const NameMapping& field) { return std::ranges::contains(field.names, name); });
  return child == fields.end() ? nullptr : &*child;
}

}  // namespace varve::iceberg
