#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "analyzer/plan.h"
#include "sql/name.h"

namespace varve::analyzer {

class Grouping;

/// A column as a statement can name it.
struct Field {
  /// As it was spelled. Empty if it has none.
  std::string name;
  Column column;
  /// Its table's alias, or catalog, schema and name. May be null.
  std::shared_ptr<const std::vector<std::string>> table;
  /// Left out of `*`.
  bool hidden = false;

  /// Whether `qualifier`, which may be empty, can stand before its name.
  bool BelongsTo(std::span<const sql::Identifier> qualifier) const;
};

/// What a FROM clause or a part of it provides.
struct Source {
  RelationPtr relation;
  std::vector<Field> fields;
};

/// The columns of `query`, belonging to `table` unless that is empty.
Source SourceOf(const Query& query, std::vector<std::string> table = {});

/// Throws unless there is one alias for each column.
void CheckAliasCount(const std::vector<sql::Identifier>& aliases, size_t column_count);

/// Names the columns of `query` by `aliases`, unless there are none.
void ApplyAliases(const std::vector<sql::Identifier>& aliases, Query& query);

/// The columns that an expression can read, the nearer hiding those of the enclosing scopes.
struct Scope {
  std::span<const Field> fields;
  const Scope* parent = nullptr;
  /// Set between a subquery and a query that is grouped, of whose columns it sees only the keys.
  const Grouping* grouping = nullptr;
  /// Set on the output columns as an aggregate in ORDER BY sees them: they hide others but cannot be read.
  bool computed_later = false;
  /// Whether any of the fields has been found, and whether anything has been found further out.
  mutable bool used = false;
  mutable bool passed = false;
  /// The uncorrelated subqueries seen here. One that is written again is the same relation, and so matches a group's
  /// key.
  mutable std::map<std::string, RelationPtr> subqueries;

  /// The column, or field of a column, that `name` stands for; null if there is none.
  ExpressionPtr Find(const sql::QualifiedName& name) const;

  /// The columns that `table.*` stands for, in the nearest scope that has any.
  std::vector<const Field*> FindAllOf(const sql::QualifiedName& table) const;

  [[noreturn]] void FailNotFound(const sql::QualifiedName& name) const;
};

/// The field of `row` with this name, or null. Throws if `row` is no row.
ExpressionPtr FindRowField(const ExpressionPtr& row, const sql::Identifier& name);

}  // namespace varve::analyzer
