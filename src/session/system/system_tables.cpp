#include "session/system/system_tables.h"

#include <algorithm>

#include "analyzer/analyzer.h"
#include "base/text.h"
#include "session/system/object_rows.h"

namespace varve::session {
namespace {

using Catalogs = std::vector<std::string>;

std::vector<Row> Views(const ObjectFacts& object) {
  if (!object.is_view) {
    return {};
  }
  return {Row{object.catalog, object.schema, object.name, ValueOrNull(object.view_sql)}};
}

Row DescribeColumn(const ColumnFacts& column, int64_t position) {
  return {position, ValueOrNull(column.default_literal), std::string(column.nullable ? "YES" : "NO"),
          column.type.ToString(), ValueOrNull(column.comment)};
}

std::vector<Row> TablePrivileges(const Context& context, const Catalogs& catalogs) {
  std::vector<Row> rows;
  for (const std::string& catalog : catalogs) {
    std::ranges::move(GrantRows(context, catalog, false), std::back_inserter(rows));
  }
  return rows;
}

std::vector<Row> ApplicableRoles(const Context& context, const Catalogs& /*catalogs*/) {
  std::vector<Row> rows;
  for (const std::string& role : HeldRoles(context)) {
    rows.push_back({context.guard().user(), std::string("USER"), role, std::string("NO")});
  }
  return rows;
}

std::vector<Row> CatalogRows(const Context& /*context*/, const Catalogs& catalogs) {
  std::vector<Row> rows;
  for (const std::string& catalog : catalogs) {
    rows.push_back({catalog, catalog, std::string(catalog == kSystemCatalog ? kSystemCatalog : "iceberg")});
  }
  return rows;
}

std::vector<Row> TableComments(const ObjectFacts& object) {
  return {Row{object.catalog, object.schema, object.name, ValueOrNull(object.comment)}};
}

std::vector<Row> Users(const Context& context, const Catalogs& /*catalogs*/) {
  const access::Directory& directory = context.session().warehouse.directory();
  std::vector<Row> rows;
  for (const std::string& user : directory.List(access::PrincipalKind::kUser)) {
    if (!context.guard().is_admin() && user != context.guard().user()) {
      continue;
    }
    std::vector<Value> roles;
    for (const std::string& role : directory.WithRoles(user)) {
      if (role != user || role == access::kAdmin) {
        roles.emplace_back(role);
      }
    }
    rows.push_back({user, directory.PasswordHash(user).has_value(), std::move(roles)});
  }
  return rows;
}

std::vector<Row> Queries(const Context& context, const Catalogs& /*catalogs*/) {
  const TimeZone zone = TimeZone::Named(context.facts().time_zone);
  const std::string& user = context.guard().user();
  // What came before was run by another of that name.
  const int64_t since = context.session().warehouse.directory().CreatedAt(user);
  std::vector<Row> rows;
  for (QueryRecord& query : context.session().warehouse.history().Read()) {
    if (!context.guard().is_admin() && (Lower(query.user) != user || query.created_ms < since)) {
      continue;
    }
    const bool failed = !query.error_name.empty();
    const char* const end_state = failed ? "FAILED" : "FINISHED";
    const Value created = InstantValue(query.created_ms, zone);
    Row& row = rows.emplace_back(Row{std::move(query.id), std::string(query.ended_ms == 0 ? "RUNNING" : end_state),
                                     std::move(query.user), std::move(query.text), created, created});
    if (query.ended_ms != 0) {
      row.insert(row.end(), {InstantValue(query.ended_ms, zone), query.ended_ms - query.created_ms, query.rows});
    }
    if (failed) {
      row.insert(row.end(), {query.error_type, query.error_name, query.error_message});
    }
  }
  return rows;
}

std::vector<SystemTable> AllTables() {
  constexpr std::string_view kSchema = kInformationSchema;
  std::vector<SystemTable> tables = {
      {kSchema, "applicable_roles", "grantee varchar, grantee_type varchar, role_name varchar, is_grantable varchar",
       ApplicableRoles},
      {kSchema, "columns",
       "table_catalog varchar, table_schema varchar, table_name varchar, column_name varchar, ordinal_position bigint, "
       "column_default varchar, is_nullable varchar, data_type varchar, comment varchar, extra_info varchar",
       nullptr, [](const ObjectFacts& object) { return ColumnRows(object, DescribeColumn); }},
      {kSchema, "enabled_roles", "role_name varchar",
       [](const Context& context, const Catalogs&) { return OnePerRow(EnabledRoles(context)); }},
      {kSchema, "roles", "role_name varchar",
       [](const Context& context, const Catalogs&) { return OnePerRow(VisibleRoles(context)); }},
      {kSchema, "schemata", "catalog_name varchar, schema_name varchar", SchemaRows},
      {kSchema, "table_privileges",
       "grantor varchar, grantor_type varchar, grantee varchar, grantee_type varchar, table_catalog varchar, "
       "table_schema varchar, table_name varchar, privilege_type varchar, is_grantable varchar, "
       "with_hierarchy varchar, branch varchar",
       TablePrivileges},
      {kSchema, "tables", "table_catalog varchar, table_schema varchar, table_name varchar, table_type varchar",
       [](const Context& context, const Catalogs& catalogs) { return TableRows(context, catalogs, "BASE TABLE"); }},
      {kSchema, "views", "table_catalog varchar, table_schema varchar, table_name varchar, view_definition varchar",
       nullptr, Views},
      {"metadata", "catalogs", "catalog_name varchar, connector_id varchar, connector_name varchar", CatalogRows},
      {"metadata", "materialized_views",
       "catalog_name varchar, schema_name varchar, name varchar, storage_catalog varchar, storage_schema varchar, "
       "storage_table varchar, freshness varchar, last_fresh_time timestamp(9) with time zone, comment varchar, "
       "definition varchar"},
      {"metadata", "table_comments", "catalog_name varchar, schema_name varchar, table_name varchar, comment varchar",
       nullptr, TableComments},
      {"metadata", "users", "user_name varchar, has_password boolean, roles array(varchar)", Users},
      {"runtime", "queries",
       "query_id varchar, state varchar, user varchar, query varchar, created timestamp(3) with time zone, "
       "started timestamp(3) with time zone, \"end\" timestamp(3) with time zone, elapsed_time_ms bigint, "
       "rows bigint, error_type varchar, error_code varchar, error varchar",
       Queries}};
  std::ranges::copy(JdbcTables(), std::back_inserter(tables));
  return tables;
}

}  // namespace

std::span<const SystemTable> SystemTables() {
  static const std::vector<SystemTable> kTables = AllTables();
  return kTables;
}

std::vector<Row> OnePerRow(const std::vector<std::string>& values) {
  std::vector<Row> rows;
  std::ranges::transform(values, std::back_inserter(rows), [](const std::string& value) { return Row{value}; });
  return rows;
}

std::vector<std::string> SystemSchemaNames() {
  std::set<std::string> names;
  for (const SystemTable& table : SystemTables()) {
    names.emplace(table.schema);
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> SystemTableNames(std::string_view schema) {
  std::vector<std::string> names;
  for (const SystemTable& table : SystemTables()) {
    if (table.schema == schema) {
      names.emplace_back(table.name);
    }
  }
  if (names.empty()) {
    Fail(ErrorKind::kSchemaNotFound, "Schema '{}.{}' does not exist{}", kSystemCatalog, schema,
         DidYouMean(schema, SystemSchemaNames()));
  }
  return names;
}

std::shared_ptr<const analyzer::RowSource> ReadSystemTable(const Context& context, const std::string& catalog,
                                                           const std::string& schema, const std::string& name) {
  const Catalogs catalogs = schema != kInformationSchema
                                ? CatalogNames(context)
                                : Catalogs{catalog == kSystemCatalog ? catalog : context.OpenCatalog(catalog)->name()};
  for (const SystemTable& table : SystemTables()) {
    if (table.schema == schema && table.name == name) {
      if (table.rows_about != nullptr) {
        return RowsAboutObjects(Columns(table.columns), Inventory(context, catalogs), table.rows_about);
      }
      Rows result{Columns(table.columns), table.rows == nullptr ? std::vector<Row>() : table.rows(context, catalogs)};
      for (Row& row : result.rows) {
        row.resize(result.columns.size());
      }
      return analyzer::MakeRowSource(std::move(result.columns), std::move(result.rows));
    }
  }
  Fail(ErrorKind::kTableNotFound, "Table '{}.{}.{}' does not exist{}", catalog, schema, name,
       DidYouMean(name, SystemTableNames(schema)));
}

}  // namespace varve::session
