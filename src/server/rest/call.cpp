#include "server/rest/call.h"

#include <ranges>

#include "base/error.h"
#include "session/listing.h"

namespace varve::server::rest {
namespace {

Json Split(std::string_view text, char separator) {
  Json parts = Json::array();
  for (const auto part : std::views::split(text, separator)) {
    parts.push_back(std::string_view(part));
  }
  return parts;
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

std::string SchemaOfSegment(const std::string& segment) {
  std::string schema = segment;
  std::ranges::replace(schema, '\x1F', '.');
  return schema;
}

catalog::TableName NameOf(const Json& identifier) {
  return {SchemaOf(identifier.at("namespace")), identifier.at("name")};
}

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

HttpResponse Reply(const Json& body) { return {.body = body.dump(-1, ' ', false, Json::error_handler_t::replace)}; }

HttpResponse MetadataReply(const std::string& metadata_location, const std::string& metadata) {
  const Json location = metadata_location.empty() ? Json() : Json(metadata_location);
  return {.body = fmt::format(R"({{"metadata-location":{},"metadata":{},"config":{{}}}})", location.dump(), metadata)};
}

void RequireCreate(const Call& call, const catalog::TableName& name) {
  call.guard.Require(access::Privilege::kCreate, session::AccessObject(session::SchemaName{call.catalog, name.schema}));
  if (!call.catalog->FindNamespace(name.schema)) {
    Fail(ErrorKind::kSchemaNotFound, "Namespace '{}' does not exist", name.schema);
  }
  if (name.name.empty()) {
    Fail(ErrorKind::kInvalidArguments, "A name cannot be empty");
  }
}

access::Object Existing(const Call& call, const catalog::TableName& name, catalog::EntryKind kind) {
  if (call.catalog->KindOf(name) != kind) {
    Fail(ErrorKind::kTableNotFound, "{} '{}' does not exist", kind == catalog::EntryKind::kView ? "View" : "Table",
         name.ToString());
  }
  return session::AccessObject(session::ObjectName{call.catalog, name});
}

}  // namespace varve::server::rest
