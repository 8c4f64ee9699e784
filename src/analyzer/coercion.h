#pragma once

// Brings expressions to the types that their uses need.

#include <string_view>

#include "analyzer/environment.h"
#include "analyzer/plan.h"
#include "analyzer/plan_builder.h"
#include "base/error.h"

namespace varve::analyzer {

/// `expression` as `type`, to which it must be castable. A literal mostly stays a literal.
ExpressionPtr Coerce(const ExpressionPtr& expression, const Type& type, Cast::Mode mode = Cast::Mode::kPlain);

/// `expression` as a boolean, or kTypeMismatch about `what`, such as "WHERE clause".
ExpressionPtr CoerceToBoolean(const ExpressionPtr& expression, std::string_view what, Position position);

/// `expression` as a value for a column, or null if such a value cannot be stored there.
ExpressionPtr CoerceForStore(const ExpressionPtr& expression, const Type& column, Position position);

/// Coerces all to their common type and returns it, or throws kTypeMismatch about `what`, such as "ARRAY elements".
Type Unify(Expressions& operands, std::string_view what, Position position);

/// The type in which values of `common`, their common type, are compared.
Type ComparisonType(Type common);

/// As Unify, for operands that are only compared with each other. Where that gives the same answers, it converts the
/// constants among them and leaves the others as they are, so that a filter on a column can reach the scan.
void UnifyForComparison(Expressions& operands, Comparison comparison, const SessionFacts& facts, Position position);

/// Throws unless values of the two types can be compared so. Returns their common type.
Type CheckComparable(const Type& left, Comparison comparison, const Type& right, Position position);

}  // namespace varve::analyzer
