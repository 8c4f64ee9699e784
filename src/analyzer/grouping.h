#pragma once

#include <functional>
#include <vector>

#include "analyzer/context.h"
#include "analyzer/expressions.h"
#include "analyzer/plan.h"
#include "analyzer/scope.h"
#include "sql/query.h"

namespace varve::analyzer {

/// Collects the keys and aggregates of one SELECT.
class Grouping {
 public:
  /// `scope` has the columns of the rows that are grouped.
  Grouping(Context& context, const Scope& scope) : context_(context), scope_(scope) {}

  const Scope& scope() const { return scope_; }

  /// Takes the GROUP BY clause. `analyze_key` knows the positions of the select list.
  void SetKeys(const sql::Select& select, const std::function<ExpressionPtr(const sql::Expression&)>& analyze_key);

  /// These give a reference to the column that will hold the value.
  ExpressionPtr AddCall(AggregateCall call, const Type& type, Position position);
  ExpressionPtr AddGroupingOperation(const Expressions& arguments, Position position);

  /// `expression` in terms of the keys. Throws if it reads any other column of the rows.
  ExpressionPtr Rewrite(const ExpressionPtr& expression, Position position) const;

  RelationPtr Build(const RelationPtr& input) const;

 private:
  using KeySet = std::vector<size_t>;

  /// The number of keys if it is none of them.
  size_t IndexOfKey(const ExpressionPtr& expression) const;
  size_t AddKey(const ExpressionPtr& key, Position position);

  Context& context_;
  const Scope& scope_;
  bool has_group_by_ = false;
  Aggregate node_;
  std::vector<Column> key_columns_;
  std::vector<Column> call_columns_;
  std::vector<Column> grouping_columns_;
};

/// grouping(...)
ExpressionPtr AnalyzeGroupingOperation(const std::vector<sql::ExpressionPtr>& arguments, Position position,
                                       const Site& site);

/// Refuses an aggregate, window call or grouping(...) at a site that may hold none.
[[noreturn]] void FailNotScalar(const Site& site, Position position);

}  // namespace varve::analyzer
