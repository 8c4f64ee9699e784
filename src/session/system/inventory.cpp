#include "session/system/inventory.h"

#include <algorithm>

#include "analyzer/iceberg_types.h"
#include "session/listing.h"
#include "session/statements/columns.h"
#include "session/system/system_tables.h"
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
    facts.columns.push_back({field.name, analyzer::FromIceberg(field.type), !field.required, UnlessEmpty(field.doc),
                             DefaultLiteral(field)});
  }
}

void AddSystemTables(const std::string& catalog, std::vector<ObjectFacts>& objects) {
  for (const SystemTable& table : SystemTables()) {
    if (IsSystemSchema(catalog, table.schema)) {
      objects.push_back({catalog, std::string(table.schema), std::string(table.name)});
      for (analyzer::NamedType& column : Columns(table.columns)) {
        objects.back().columns.push_back({std::move(column.name), std::move(column.type)});
      }
    }
  }
}

std::vector<std::string> RolesAmong(const Context& context, const std::set<std::string>& principals) {
  std::vector<std::string> roles = context.session().warehouse.directory().List(access::PrincipalKind::kRole);
  std::erase_if(roles, [&](const std::string& role) { return role != access::kPublic && !principals.contains(role); });
  return roles;
}

/// In a listing of several catalogs, one that cannot be reached is left out.
void ForEachCatalog(const std::vector<std::string>& catalogs, const std::function<void(const std::string&)>& list) {
  for (const std::string& name : catalogs) {
    if (catalogs.size() == 1) {
      list(name);
    } else {
      UnlessUnreadable([&] { list(name); });
    }
  }
}

/// None if the catalog's server will not list the schema, or it has just been dropped.
std::vector<catalog::Entry> ListableEntries(const Context& context, const SchemaName& schema) {
  try {
    return VisibleEntries(context.guard(), schema);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kPermissionDenied && error.kind() != ErrorKind::kSchemaNotFound) {
      throw;
    }
    return {};
  }
}

}  // namespace

std::vector<std::string> CatalogNames(const Context& context) {
  std::vector<std::string> names = context.session().warehouse.CatalogNames();
  names.insert(std::ranges::lower_bound(names, kSystemCatalog), std::string(kSystemCatalog));
  return names;
}

std::vector<std::string> SchemaNames(const Context& context, const std::optional<std::string>& catalog) {
  if (catalog == kSystemCatalog) {
    return SystemSchemaNames();
  }
  std::vector<std::string> names = VisibleSchemas(context.guard(), context.OpenCatalog(catalog));
  names.insert(std::ranges::lower_bound(names, kInformationSchema), std::string(kInformationSchema));
  return names;
}

std::vector<ObjectFacts> Inventory(const Context& context, const std::vector<std::string>& catalogs) {
  std::vector<ObjectFacts> objects;
  ForEachCatalog(catalogs, [&](const std::string& name) {
    AddSystemTables(name, objects);
    if (name == kSystemCatalog) {
      return;
    }
    const std::shared_ptr<catalog::Catalog> catalog = context.OpenCatalog(name);
    for (const std::string& schema : catalog->ListNamespaces()) {
      for (const catalog::Entry& entry : ListableEntries(context, {catalog, schema})) {
        objects.push_back({name, schema, entry.name, entry.kind == catalog::EntryKind::kView});
        objects.back().source = catalog;
      }
    }
  });
  return objects;
}

void AddDetails(ObjectFacts& facts) {
  if (!facts.source) {
    return;
  }
  const ObjectName object{facts.source, {facts.schema, facts.name}};
  UnlessUnreadable([&] {
    if (facts.is_view) {
      const iceberg::ViewMetadataPtr view = LoadView(object);
      Describe(view->definition().schema, view->properties, facts);
      const analyzer::ViewDefinition definition = ReadView(object, *view);
      facts.view_sql = definition.sql;
      for (size_t i = 0; i < definition.columns.size(); ++i) {
        facts.columns[i].type = definition.columns[i].type;
      }
    } else {
      const iceberg::TableMetadataPtr table = object.catalog->LoadTable(object.name);
      Describe(table->schema(), table->properties, facts);
    }
  });
}

std::vector<Row> SchemaRows(const Context& context, const std::vector<std::string>& catalogs) {
  std::vector<Row> rows;
  ForEachCatalog(catalogs, [&](const std::string& catalog) {
    for (const std::string& schema : SchemaNames(context, catalog)) {
      rows.push_back({catalog, schema});
    }
  });
  return rows;
}

std::vector<Row> TableRows(const Context& context, const std::vector<std::string>& catalogs,
                           std::string_view table_type) {
  std::vector<Row> rows;
  for (const ObjectFacts& object : Inventory(context, catalogs)) {
    rows.push_back({object.catalog, object.schema, object.name, std::string(object.is_view ? "VIEW" : table_type)});
  }
  return rows;
}

std::vector<Row> ColumnRows(const ObjectFacts& object, Row (*describe)(const ColumnFacts& column, int64_t position)) {
  std::vector<Row> rows;
  rows.reserve(object.columns.size());
  for (const ColumnFacts& column : object.columns) {
    Row& row = rows.emplace_back(Row{object.catalog, object.schema, object.name, column.name});
    std::ranges::move(describe(column, std::ssize(rows)), std::back_inserter(row));
  }
  return rows;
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
  if (catalog == kSystemCatalog) {
    return rows;
  }
  const std::shared_ptr<catalog::Catalog> opened = context.OpenCatalog(catalog);
  for (const std::string& schema : schemas ? opened->ListNamespaces() : std::vector<std::string>()) {
    AddGrantRows(context, {catalog, schema}, rows);
  }
  for (const ObjectFacts& object : Inventory(context, {catalog})) {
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
