#include "session/system/inventory.h"

#include "analyzer/iceberg_types.h"
#include "session/listing.h"
#include "session/views.h"

namespace varve::session {
namespace {

std::optional<std::string> UnlessEmpty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

void Describe(const iceberg::Schema& schema, const iceberg::Properties& properties, ObjectFacts& facts) {
  if (const auto comment = properties.find(kCommentProperty); comment != properties.end()) {
    facts.comment = comment->second;
  }
  for (const iceberg::Field& field : schema.fields()) {
    facts.columns.push_back({field.name, analyzer::FromIceberg(field.type), !field.required, UnlessEmpty(field.doc)});
  }
}

void AddDetails(const ObjectName& object, ObjectFacts& facts) {
  UnlessUnreadable([&] {
    if (facts.is_view) {
      const iceberg::ViewMetadataPtr view = LoadView(object);
      Describe(view->definition().schema, view->properties, facts);
      facts.view_sql = ReadView(object, *view).sql;
    } else {
      const iceberg::TableMetadataPtr table = object.catalog->LoadTable(object.name);
      Describe(table->schema(), table->properties, facts);
    }
  });
}

std::vector<std::string> RolesAmong(const Context& context, const std::set<std::string>& principals) {
  std::vector<std::string> roles = context.session().warehouse.directory().List(access::PrincipalKind::kRole);
  std::erase_if(roles, [&](const std::string& role) { return role != access::kPublic && !principals.contains(role); });
  return roles;
}

}  // namespace

std::vector<ObjectFacts> Inventory(const Context& context, const std::vector<std::string>& catalogs, bool details) {
  std::vector<ObjectFacts> objects;
  for (const std::string& name : catalogs) {
    const std::shared_ptr<catalog::Catalog> catalog = context.OpenCatalog(name);
    for (const std::string& schema : catalog->ListNamespaces()) {
      for (const catalog::Entry& entry : VisibleEntries(context.guard(), {catalog, schema})) {
        objects.push_back({name, schema, entry.name, entry.kind == catalog::EntryKind::kView});
        if (details) {
          AddDetails({catalog, {schema, entry.name}}, objects.back());
        }
      }
    }
  }
  return objects;
}

void AddGrantRows(const Context& context, const access::Object& object, std::vector<Row>& rows) {
  const access::Directory& directory = context.session().warehouse.directory();
  const bool controls = context.guard().Has(access::Privilege::kOwnership, object);
  for (const access::Grant& grant : directory.GrantsOn(object)) {
    if (controls || context.guard().principals().contains(grant.grantee)) {
      rows.push_back({Value(), Value(), grant.grantee, std::string(directory.IsUser(grant.grantee) ? "USER" : "ROLE"),
                      object.catalog, object.schema, ValueOrNull(UnlessEmpty(object.name)),
                      std::string(NameOf(grant.privilege)), std::string(grant.grantable ? "YES" : "NO"), Value(),
                      ValueOrNull(UnlessEmpty(grant.branch))});
    }
  }
}

std::vector<Row> GrantRows(const Context& context, const std::string& catalog, bool schemas) {
  std::vector<Row> rows;
  const std::shared_ptr<catalog::Catalog> opened = context.OpenCatalog(catalog);
  for (const std::string& schema : schemas ? opened->ListNamespaces() : std::vector<std::string>()) {
    AddGrantRows(context, {catalog, schema}, rows);
  }
  for (const ObjectFacts& object : Inventory(context, {catalog}, false)) {
    AddGrantRows(context, AccessObject(ObjectName{opened, {object.schema, object.name}}), rows);
  }
  return rows;
}

std::vector<std::string> VisibleRoles(const Context& context) {
  return context.guard().is_admin() ? context.session().warehouse.directory().List(access::PrincipalKind::kRole)
                                    : HeldRoles(context);
}

std::vector<std::string> HeldRoles(const Context& context) {
  return RolesAmong(context, context.session().warehouse.directory().WithRoles(context.guard().user()));
}

std::vector<std::string> EnabledRoles(const Context& context) {
  return RolesAmong(context, context.guard().principals());
}

}  // namespace varve::session
