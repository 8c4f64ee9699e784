#include "avro/schema.h"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <utility>

#include "avro/json.h"
#include "base/error.h"

namespace varve::avro {
namespace {

// A named type is expanded at each use, so a short text could otherwise describe a huge or endless tree.
constexpr int kMaxTypes = 10'000;
constexpr size_t kMaxRepeatedBytes = 1 << 20;
constexpr int kMaxDepth = 64;

constexpr std::array<std::pair<std::string_view, Kind>, 8> kPrimitives{{{"null", Kind::kNull},
                                                                        {"boolean", Kind::kBoolean},
                                                                        {"int", Kind::kInt},
                                                                        {"long", Kind::kLong},
                                                                        {"float", Kind::kFloat},
                                                                        {"double", Kind::kDouble},
                                                                        {"bytes", Kind::kBytes},
                                                                        {"string", Kind::kBytes}}};

std::string_view WithoutNamespace(std::string_view name) { return name.substr(name.rfind('.') + 1); }

class SchemaParser {
 public:
  Schema Parse(const Json& json, int depth) {
    if (++type_count_ > kMaxTypes || depth > kMaxDepth || repeated_bytes_ > kMaxRepeatedBytes) {
      Fail(ErrorKind::kIcebergInvalidMetadata, "the Avro schema is too large or too deep");
    }
    if (json.kind == Json::Kind::kArray) {
      return ParseUnion(json.Items(), depth + 1);
    }
    if (json.kind == Json::Kind::kString) {
      return ParseName(json.Text(), depth + 1);
    }
    Schema schema = ParseObject(json, depth + 1);
    schema.logical_type = json["logicalType"].StringOrEmpty();
    return schema;
  }

 private:
  Schema ParseUnion(std::span<const Json> branches, int depth) {
    if (branches.size() == 2) {
      const int null_branch = branches[0].unescaped == "null" ? 0 : 1;
      Schema schema = Parse(branches[1 - null_branch], depth);
      if (branches[null_branch].unescaped == "null" && !schema.is_optional()) {
        schema.null_branch = null_branch;
        return schema;
      }
    }
    Fail(ErrorKind::kIcebergInvalidMetadata, "an Avro union is not of null and one other type");
  }

  Schema ParseName(std::string_view name, int depth) {
    for (const auto& [primitive, kind] : kPrimitives) {
      if (name == primitive) {
        return {.kind = kind};
      }
    }
    const auto definition = definitions_.find(WithoutNamespace(name));
    if (definition == definitions_.end()) {
      Fail(ErrorKind::kIcebergInvalidMetadata, "Avro type '{}' is not defined", name);
    }
    repeated_bytes_ += definition->second->raw.size();
    return Parse(*definition->second, depth);
  }

  Schema ParseObject(const Json& json, int depth) {
    const std::string_view type = json.At("type").Text();
    if (type == "array") {
      return {.kind = Kind::kArray, .children = {Parse(json.At("items"), depth)}};
    }
    if (type == "map") {
      return {.kind = Kind::kMap, .children = {Parse(json.At("values"), depth)}};
    }
    if (type != "record" && type != "fixed" && type != "enum") {
      return ParseName(type, depth);
    }
    definitions_[WithoutNamespace(json["name"].unescaped)] = &json;
    if (type == "enum") {
      return {.kind = Kind::kInt};
    }
    if (type == "fixed") {
      return {.kind = Kind::kFixed, .size = json.At("size").Int()};
    }
    Schema record{.kind = Kind::kRecord};
    for (const Json& field : json.At("fields").Items()) {
      record.children.push_back(Parse(field.At("type"), depth));
      record.children.back().field_id = field["field-id"].OptionalInt().value_or(-1);
    }
    return record;
  }

  std::map<std::string_view, const Json*> definitions_;
  int type_count_ = 0;
  size_t repeated_bytes_ = 0;
};

}  // namespace

const Schema* Schema::FindField(int id) const {
  const auto field = std::ranges::find(children, id, &Schema::field_id);
  return field == children.end() ? nullptr : &*field;
}

Schema Schema::Parse(std::string json) { return SchemaParser().Parse(JsonDocument(std::move(json)).root(), 0); }

}  // namespace varve::avro
