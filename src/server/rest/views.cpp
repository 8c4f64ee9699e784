#include "session/views.h"
#include "base/error.h"
#include "catalog/rest/json_integers.h"
#include "iceberg/json_parts.h"
#include "server/rest/call.h"
#include "session/atomically.h"

namespace varve::server::rest {
namespace {

using catalog::EntryKind;
using catalog::rest::IntOf;

iceberg::ViewDefinition DefinitionOf(const Json& version, iceberg::Schema schema) {
  iceberg::ViewDefinition definition{.schema = std::move(schema),
                                     .default_namespace = version.at("default-namespace"),
                                     .summary = PropertiesOf(version, "summary")};
  if (const Json* catalog = Optional(version, "default-catalog")) {
    definition.default_catalog = catalog->get<std::string>();
  }
  for (const Json& representation : ArrayOf(version, "representations")) {
    definition.representations.push_back({representation.at("dialect"), representation.at("sql")});
  }
  if (definition.representations.empty()) {
    Fail(ErrorKind::kInvalidArguments, "A view needs a text in at least one dialect");
  }
  return definition;
}

/// Whoever writes a view's text is its definer, whatever its properties say.
HttpResponse Write(const Call& call, const catalog::TableName& name, iceberg::ViewDefinition definition,
                   iceberg::Properties properties, bool replace) {
  call.guard.RequireProperties(properties);
  iceberg::ViewMetadataPtr view;
  session::AtomicallyIfEmbedded(call.warehouse, *call.catalog, [&] {
    view = session::StoreView(call.guard, {call.catalog, name}, std::move(definition), std::move(properties), replace);
  });
  return MetadataReply(view->metadata_location, ToJson(*view));
}

iceberg::ViewMetadataPtr Find(const Call& call) {
  iceberg::ViewMetadataPtr view = call.catalog->FindView(call.name);
  if (!view) {
    Fail(ErrorKind::kTableNotFound, "View '{}' does not exist", call.name.ToString());
  }
  return view;
}

/// A view as a list of updates leaves it.
class Revision {
 public:
  explicit Revision(const iceberg::ViewMetadata& view)
      : definition(view.definition()), properties(view.properties), view_(view) {
    for (const iceberg::ViewVersion& version : view.versions) {
      versions_[version.id] = version.definition;
      schemas_[version.definition.schema.id()] = version.definition.schema;
    }
  }

  void Apply(const Json& update) {
    const std::string action = update.at("action");
    if (action == "add-schema") {
      const iceberg::Schema schema = iceberg::ParseSchema(update.at("schema").dump());
      schemas_[iceberg::kLastAdded] = schemas_[schema.id()] = schema;
    } else if (action == "add-view-version") {
      const Json& version = update.at("view-version");
      versions_[iceberg::kLastAdded] = versions_[IntOf(version, "version-id")] =
          DefinitionOf(version, Lookup(schemas_, IntOf(version, "schema-id"), "schema"));
    } else if (action == "set-current-view-version") {
      definition = Lookup(versions_, IntOf(update, "view-version-id"), "version");
    } else if (action == "set-properties") {
      for (const auto& [key, value] : PropertiesOf(update, "updates")) {
        properties[key] = value;
      }
    } else if (action == "remove-properties") {
      for (const Json& key : update.at("removals")) {
        properties.erase(key.get<std::string>());
      }
    } else if (!ChangesNothing(action, update)) {
      Fail(ErrorKind::kNotSupported, "The update '{}' is not supported on a view", action);
    }
  }

  /// Whether it reads what it did, with the same privileges.
  bool RunsAsBefore() const {
    const iceberg::ViewDefinition& before = view_.definition();
    return definition.representations == before.representations &&
           definition.default_catalog == before.default_catalog &&
           definition.default_namespace == before.default_namespace &&
           properties.contains(session::kOwnerProperty) == view_.properties.contains(session::kOwnerProperty);
  }

  iceberg::ViewDefinition definition;
  iceberg::Properties properties;

 private:
  bool ChangesNothing(std::string_view action, const Json& update) const {
    return (action == "upgrade-format-version" && update.at("format-version") == 1) ||
           (action == "assign-uuid" && update.at("uuid") == view_.uuid) ||
           (action == "set-location" && update.at("location") == view_.location);
  }

  template <typename T>
  static const T& Lookup(const std::map<int, T>& known, int id, std::string_view what) {
    if (!known.contains(id)) {
      Fail(ErrorKind::kInvalidArguments, "The view has no {} {}", what, id);
    }
    return known.at(id);
  }

  const iceberg::ViewMetadata& view_;
  std::map<int, iceberg::Schema> schemas_;
  std::map<int, iceberg::ViewDefinition> versions_;
};

}  // namespace

HttpResponse CreateView(const Call& call) {
  const catalog::TableName name{call.name.schema, call.body.at("name")};
  RequireCreate(call, name);
  return Write(call, name,
               DefinitionOf(call.body.at("view-version"), iceberg::ParseSchema(call.body.at("schema").dump())),
               PropertiesOf(call.body, "properties"), false);
}

HttpResponse LoadView(const Call& call) {
  call.guard.Require(access::Privilege::kSelect, Existing(call, call.name, EntryKind::kView));
  const iceberg::ViewMetadataPtr view = Find(call);
  return MetadataReply(view->metadata_location, ToJson(*view));
}

HttpResponse ReplaceView(const Call& call) {
  call.guard.RequireControl(Existing(call, call.name, EntryKind::kView));
  const iceberg::ViewMetadataPtr view = Find(call);
  for (const Json& requirement : call.body.value("requirements", Json::array())) {
    if (requirement.at("uuid") != view->uuid) {
      Fail(ErrorKind::kCommitLostRace, "View '{}' has been dropped and made anew", call.name.ToString());
    }
  }
  Revision revision(*view);
  for (const Json& update : ArrayOf(call.body, "updates")) {
    revision.Apply(update);
  }
  // An admin who only comments on a view must not come to lend it an admin's privileges.
  if (revision.RunsAsBefore()) {
    call.guard.RequireProperties(revision.properties);
    const iceberg::ViewMetadataPtr stored =
        call.catalog->CreateView(call.name, std::move(revision.definition), std::move(revision.properties), true);
    return MetadataReply(stored->metadata_location, ToJson(*stored));
  }
  return Write(call, call.name, std::move(revision.definition), std::move(revision.properties), true);
}

HttpResponse DropView(const Call& call) {
  call.guard.RequireControl(Existing(call, call.name, EntryKind::kView));
  call.catalog->DropView(call.name);
  return NoContent();
}

}  // namespace varve::server::rest
