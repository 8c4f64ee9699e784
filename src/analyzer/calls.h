#pragma once

#include "analyzer/expressions.h"
#include "analyzer/plan.h"
#include "sql/expression.h"

namespace varve::analyzer {

/// A call of any function, or of one of the forms that are written like one, such as IF and CURRENT_DATE.
ExpressionPtr AnalyzeCall(const sql::Call& call, Position position, const Site& site);

/// Whether `expression` makes its query an aggregation.
bool ContainsAggregate(const sql::Expression& expression, const FunctionRegistry& functions);

}  // namespace varve::analyzer
