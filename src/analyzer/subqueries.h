#pragma once

#include "analyzer/expressions.h"
#include "analyzer/plan.h"
#include "sql/expression.h"

namespace varve::analyzer {

ExpressionPtr AnalyzeSubquery(const sql::Subquery& subquery, Position position, const Site& site);

/// Trino's `x IN (query)` finds NaN, and rows and arrays that hold NULLs, except where it is a join on `=`: if it is
/// correlated, or must hold for a row to be kept. This gives a condition of the second kind that meaning.
ExpressionPtr JoinOnEquality(const ExpressionPtr& condition);

}  // namespace varve::analyzer
