#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/query.h"

namespace varve::sql {

/// These always quote, so that whatever the text is, it stays one name or one string.
std::string QuoteName(std::string_view name);
std::string QuoteString(std::string_view text);

/// `(a, b)`, or nothing for no names.
std::string PrintColumnList(std::span<const Identifier> names);

/// Writes syntax trees as Trino's SQL. It renames the queries and functions of WITH, so that none can capture a name
/// in text that a subclass puts in, and none is left for another engine to take for a table.
class Printer {
 public:
  virtual ~Printer() = default;

  std::string Print(const Query& query);
  std::string Print(const Relation& relation);
  /// Unless it is a lambda, the result can be an operand of any operator.
  virtual std::string Print(const Expression& expression);
  std::string PrintList(std::span<const ExpressionPtr> expressions);

  /// ` WORD expression`, or nothing for null.
  std::string PrintClause(std::string_view word, const ExpressionPtr& expression);

 protected:
  /// A table or a view; never a query of WITH. Unless `has_alias`, the result must go by the table's own name.
  virtual std::string PrintTable(const TableReference& table, bool has_alias) = 0;
  virtual std::string PrintTableFunction(const TableFunction& function);
  virtual std::string PrintSortItem(const SortItem& item);
  /// A key of GROUP BY or ORDER BY, where a bare number would stand for a column.
  virtual std::string PrintKey(const Expression& key) { return Print(key); }
  /// Of LIMIT or OFFSET.
  virtual std::string PrintRowCount(const Expression& count) { return Print(count); }

 private:
  struct Expressions;
  struct Relations;

  /// What a name of WITH has become, if it is one of `names`.
  static std::optional<std::string> Renamed(const std::vector<std::string>& names, const QualifiedName& name,
                                            std::string_view prefix);

  std::string PrintWith(const Query& query);
  std::string PrintBody(const Query::Body& body);
  std::string PrintOperand(const Query& query);
  std::string PrintSelect(const Select& select);
  std::string PrintGrouping(const GroupingElement& element);
  std::string PrintOrderBy(std::span<const SortItem> items);
  std::string PrintWindow(const Window& window);

  /// Those in scope, innermost last. Each is renamed for its place here.
  std::vector<std::string> queries_;
  std::vector<std::string> functions_;
};

}  // namespace varve::sql
