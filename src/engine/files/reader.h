#pragma once

#include <duckdb/parser/parsed_expression.hpp>
#include <string>
#include <utility>
#include <vector>

#include "analyzer/plan.h"
#include "engine/state.h"

namespace varve::engine {

using ParsedExpressions = duckdb::vector<duckdb::unique_ptr<duckdb::ParsedExpression>>;

/// A call of one of DuckDB's file readers.
struct ReaderCall {
  std::string function;
  std::vector<std::string> paths;
  std::vector<std::pair<std::string, duckdb::Value>> options;

  duckdb::unique_ptr<duckdb::TableRef> ToTableRef() const;
};

/// What InspectFiles makes.
struct InspectedFiles : analyzer::FileSource {
  virtual duckdb::unique_ptr<duckdb::TableRef> Lower(Connection::State& connection) const = 0;
};

/// The files that the paths and globs name, in order. Fails if any of them matches none.
std::vector<std::string> FindFiles(Connection::State& connection, const analyzer::FileRequest& request);

/// Column names as SQL can use them: trimmed, in lower case, and `_colN` if empty. Fails if two are then the same.
std::vector<std::string> ColumnNames(const std::vector<std::string>& written, const std::string& path);

/// Our columns for those that a reader of DuckDB's gives, and its rows as values of their types.
std::vector<analyzer::NamedType> ColumnsFor(const std::vector<std::string>& names,
                                            const std::vector<duckdb::LogicalType>& types, const std::string& path);
duckdb::unique_ptr<duckdb::TableRef> CastTo(const std::vector<analyzer::NamedType>& columns,
                                            duckdb::unique_ptr<duckdb::TableRef> rows);

/// As ToLogicalType, but with the names of rows' fields.
duckdb::LogicalType NamedLogicalType(const analyzer::Type& type);

duckdb::unique_ptr<duckdb::QueryNode> SelectFrom(ParsedExpressions columns, duckdb::unique_ptr<duckdb::TableRef> from);
duckdb::unique_ptr<duckdb::TableRef> AsTable(duckdb::unique_ptr<duckdb::QueryNode> query);

std::shared_ptr<const InspectedFiles> InspectCsv(Connection& connection, const analyzer::FileRequest& request);
std::shared_ptr<const InspectedFiles> InspectJson(Connection& connection, const analyzer::FileRequest& request);
std::shared_ptr<const InspectedFiles> InspectParquet(Connection& connection, const analyzer::FileRequest& request);

/// Sets up DuckDB's JSON reader, writer and `to_json`, which takes too long to do at every start.
void LoadJson(Connection::State& connection);

}  // namespace varve::engine
