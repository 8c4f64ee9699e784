#pragma once

// For the few files that work on DuckDB's bound expressions, rather than on terms.

#include <duckdb/planner/expression.hpp>

#include "engine/functions/term.h"

namespace varve::engine {

using Bound = duckdb::unique_ptr<duckdb::Expression>;

inline Bound ToBound(Term term) { return Bound(std::move(term).Release().release()); }

/// DuckDB's operator of this kind, such as IN or COALESCE, on the terms.
Term MakeOperator(duckdb::ExpressionType kind, const analyzer::Type& result, Terms operands);

duckdb::ExpressionType ComparisonOperator(analyzer::Comparison comparison);

/// Calls `visit` on each expression of the class, and may replace it.
void ReplaceEach(Bound& expression, duckdb::ExpressionClass of, const std::function<void(Bound&)>& visit);

}  // namespace varve::engine
