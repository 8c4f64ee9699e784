#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzer/type.h"
#include "session/context.h"
#include "session/rows.h"

namespace varve::session {

struct ColumnFacts {
  std::string name;
  analyzer::Type type;
  bool nullable = true;
  std::optional<std::string> comment;
  std::optional<std::string> default_literal;
};

/// What the system's tables say of a table or view.
struct ObjectFacts {
  std::string catalog;
  std::string schema;
  std::string name;
  bool is_view = false;
  std::optional<std::string> comment;
  std::optional<std::string> view_sql;
  std::vector<ColumnFacts> columns;
  /// Null for one of the system's own, which has its columns from the start.
  std::shared_ptr<catalog::Catalog> source;
};

/// Those that the user may see, with the system's own, sorted.
std::vector<std::string> CatalogNames(const Context& context);
std::vector<std::string> SchemaNames(const Context& context, const std::optional<std::string>& catalog);

/// A row of catalog and schema for each schema that the user may see.
std::vector<Row> SchemaRows(const Context& context, const std::vector<std::string>& catalogs);
/// The same for tables and views: catalog, schema, name, and "VIEW" or `table_type`.
std::vector<Row> TableRows(const Context& context, const std::vector<std::string>& catalogs,
                           std::string_view table_type);

/// The tables and views that the user may see, with the system's own. Only their names and kinds are filled in.
std::vector<ObjectFacts> Inventory(const Context& context, const std::vector<std::string>& catalogs);

/// Reads the metadata of one of them. If it cannot, the facts stay as they are.
void AddDetails(ObjectFacts& facts);

/// A row for each column: catalog, schema, table, column, and what `describe` gives for it and its position.
std::vector<Row> ColumnRows(const ObjectFacts& object, Row (*describe)(const ColumnFacts& column, int64_t position));

/// The grants that the user may see on one object: all of them for who controls it, else the user's own. The columns
/// are those of information_schema.table_privileges, and the branch.
void AddGrantRows(const Context& context, const access::Object& object, std::vector<Row>& rows);
/// The same for a catalog's tables and views, and with `schemas`, for those too.
std::vector<Row> GrantRows(const Context& context, const std::string& catalog, bool schemas);

/// All roles for an admin, else the user's own.
std::vector<std::string> VisibleRoles(const Context& context);
/// Those that the user holds, and those that count now.
std::vector<std::string> HeldRoles(const Context& context);
std::vector<std::string> EnabledRoles(const Context& context);

}  // namespace varve::session
