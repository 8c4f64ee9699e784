#pragma once

// The tables in which a warehouse describes itself: each catalog's information_schema, and the catalog `system`. Their
// columns are Trino's, since drivers and tools query them by name.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "session/context.h"
#include "session/rows.h"
#include "session/system/inventory.h"

namespace varve::session {

inline constexpr std::string_view kSystemCatalog = "system";
inline constexpr std::string_view kInformationSchema = "information_schema";

struct SystemTable {
  std::string_view schema;
  std::string_view name;
  std::string_view columns;
  /// Is given the catalogs that the table is about. Rows may leave out NULLs at their end. Null if always empty.
  std::vector<Row> (*rows)(const Context& context, const std::vector<std::string>& catalogs) = nullptr;
  /// In place of that, the rows about one table or view, which start with its catalog, schema and name.
  std::vector<Row> (*rows_about)(const ObjectFacts& object) = nullptr;
};

/// All of them, and those of system.jdbc.
std::span<const SystemTable> SystemTables();
std::span<const SystemTable> JdbcTables();

std::vector<Row> OnePerRow(const std::vector<std::string>& values);

inline bool IsSystemSchema(std::string_view catalog, std::string_view schema) {
  return catalog == kSystemCatalog || schema == kInformationSchema;
}

/// Sorted.
std::vector<std::string> SystemSchemaNames();
std::vector<std::string> SystemTableNames(std::string_view schema);

/// What the user may see of the table. Fails if there is none of this name.
std::shared_ptr<const analyzer::RowSource> ReadSystemTable(const Context& context, const std::string& catalog,
                                                           const std::string& schema, const std::string& name);

}  // namespace varve::session
