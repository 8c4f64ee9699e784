#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "analyzer/context.h"
#include "analyzer/plan.h"
#include "analyzer/plan_builder.h"
#include "analyzer/scope.h"
#include "sql/expression.h"

namespace varve::analyzer {

class Grouping;
class Windows;

/// Where an expression stands, which decides what it may read and contain.
struct Site {
  enum class Within : uint8_t { kClause, kAggregate, kWindow, kLambda };

  Context& context;
  const Scope* scope;
  /// For messages, such as "WHERE clause".
  std::string_view clause;
  /// These take the aggregates and window calls. Each is null where there may be none.
  Grouping* grouping = nullptr;
  Windows* windows = nullptr;
  Within within = Within::kClause;
  /// Subqueries and columns are refused.
  bool constant = false;

  Site Inside(Within inner) const {
    Site site = *this;
    site.within = inner;
    return site;
  }
};

/// Aggregates and window calls in the result are references to the columns that will hold their values.
ExpressionPtr Analyze(const sql::Expression& expression, const Site& site);
Expressions AnalyzeAll(const std::vector<sql::ExpressionPtr>& expressions, const Site& site);

/// The condition of the site's clause; null if `condition` is.
ExpressionPtr AnalyzeCondition(const sql::ExpressionPtr& condition, const Site& site);

/// `what` is for messages.
ExpressionPtr AnalyzeConstant(const sql::Expression& expression, Context& context, std::string_view what);

/// `op` is a comparison.
Comparison ComparisonOf(sql::Operator op);

/// Throws unless `key` is orderable.
SortKey MakeSortKey(ExpressionPtr key, const sql::SortItem& item);

/// Makes `body` of an expression that has the value of `value` and that it may use many times.
ExpressionPtr Reuse(const ExpressionPtr& value, Context& context,
                    const std::function<ExpressionPtr(const ExpressionPtr&)>& body);

}  // namespace varve::analyzer
