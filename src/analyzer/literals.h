#pragma once

#include <optional>
#include <string_view>

#include "analyzer/environment.h"
#include "analyzer/plan.h"
#include "base/datetime.h"
#include "sql/expression.h"

namespace varve::analyzer {

/// Each gives a Literal, or throws kInvalidLiteral.
ExpressionPtr AnalyzeLiteral(const sql::Literal& literal, Position position);
ExpressionPtr AnalyzeLiteral(const sql::IntervalLiteral& literal, Position position);
ExpressionPtr AnalyzeLiteral(const sql::TypedLiteral& literal, Position position, Environment& environment);

/// The Literal of a date, time or timestamp type for a moment that the type can hold.
ExpressionPtr MakeMoment(const Type& type, const Moment& moment);

/// The date or timestamp that `text` spells, of whichever type fits it; or null.
ExpressionPtr ParseDateOrTimestamp(std::string_view text);

/// Lets a string literal stand for a date or time: if `expression` is one and `wanted` is such a type, the literal that
/// the string spells, whose type may differ from `wanted`. Else `expression`.
ExpressionPtr ReadTextAs(const ExpressionPtr& expression, const Type& wanted, Position position);

/// `value` in another type, if that holds the very same number, text or moment. A value that it gives is what a cast
/// would, but not every exact cast is known to it.
std::optional<Value> ConvertExactly(const Value& value, const Type& from, const Type& to);

}  // namespace varve::analyzer
