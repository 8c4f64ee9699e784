#include "catalog/rest/json.h"

#include <ranges>

#include "base/error.h"

namespace varve::catalog::rest {
namespace {

Json Split(std::string_view text, char separator) {
  Json parts = Json::array();
  for (const auto part : std::views::split(text, separator)) {
    parts.push_back(std::string_view(part));
  }
  return parts;
}

/// The parser could report these to a callback, but with one it takes quadratic time on an array of objects.
void CheckExtent(std::string_view text) {
  constexpr int kMaxNesting = 200;
  constexpr int kMaxValues = 5'000'000;
  int depth = 0;
  int values = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size() && depth >= 0; ++i) {
    const char c = text[i];
    if (in_string || c == '"') {
      in_string ^= c == '"';
      i += c == '\\' ? 1 : 0;
      continue;
    }
    const bool opens = c == '[' || c == '{';
    depth += opens ? 1 : (c == ']' || c == '}' ? -1 : 0);
    values += opens || c == ',' ? 1 : 0;
    if (depth > kMaxNesting) {
      Fail(ErrorKind::kInvalidArguments, "The JSON is nested more than {} deep", kMaxNesting);
    }
    if (values > kMaxValues) {
      Fail(ErrorKind::kInvalidArguments, "The JSON has more than the limit of {} values", kMaxValues);
    }
  }
}

}  // namespace

Json LevelsOf(const std::string& schema) { return Split(schema, '.'); }

std::string SchemaOf(const Json& levels) {
  std::string schema;
  for (const std::string& level : levels.get<std::vector<std::string>>()) {
    if (level.empty() || level.contains('.')) {
      Fail(ErrorKind::kInvalidArguments, "A level of a namespace cannot be empty or hold a dot: '{}'", level);
    }
    schema += (schema.empty() ? "" : ".") + level;
  }
  if (schema.empty()) {
    Fail(ErrorKind::kInvalidArguments, "A namespace needs at least one level");
  }
  return schema;
}

TableName NameOf(const Json& identifier) { return {SchemaOf(identifier.at("namespace")), identifier.at("name")}; }

const Json* Optional(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

const Json::array_t& ArrayOf(const Json& object, const char* key) {
  return object.at(key).get_ref<const Json::array_t&>();
}

iceberg::Properties PropertiesOf(const Json& object, const char* key) {
  const Json* properties = Optional(object, key);
  return properties == nullptr ? iceberg::Properties() : properties->get<iceberg::Properties>();
}

Json IdentifierOf(const TableName& name) { return {{"namespace", LevelsOf(name.schema)}, {"name", name.name}}; }

std::string Dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json ParseJson(std::string_view text) {
  CheckExtent(text);
  return Json::parse(text);
}

}  // namespace varve::catalog::rest
