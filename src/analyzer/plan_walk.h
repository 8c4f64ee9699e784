#pragma once

// Looks into typed expressions. None of these enters the relation of a subquery.

#include <functional>

#include "analyzer/plan.h"

namespace varve::analyzer {

/// The value of a Literal, else null.
const Value* LiteralValue(const Expression& expression);

/// The comparison that holds where this one does not, NULL and NaN apart. kDistinct has none.
Comparison Opposite(Comparison comparison);

/// Whether `test` holds for the expression or for anything inside it.
bool Contains(const Expression& expression, const std::function<bool(const Expression&)>& test);

/// How many levels it has.
int DepthOf(const Expression& expression);

/// Whether it reads one of `columns`.
bool ReadsAnyOf(const Expression& expression, const std::vector<Column>& columns);

/// Whether it gives the same value each time for the same row. A subquery is not known to.
bool IsDeterministic(const Expression& expression);

/// Whether it is deterministic and reads no column or lambda parameter.
bool IsConstant(const Expression& expression);

/// Whether both are one computation, whatever they call their lambda parameters. Either may be null.
bool AreSame(const ExpressionPtr& left, const ExpressionPtr& right);
bool AreSame(const AggregateCall& left, const AggregateCall& right);
bool AreSame(const WindowCall& left, const WindowCall& right);

/// `expression` with each outermost part for which `replacement` gives anything but null replaced by that.
ExpressionPtr Replace(const ExpressionPtr& expression,
                      const std::function<ExpressionPtr(const ExpressionPtr&)>& replacement);

}  // namespace varve::analyzer
