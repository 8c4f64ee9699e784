#pragma once

#include <cstddef>
#include <string_view>

#include "sql/expression.h"

namespace varve::sql {

struct Statement;

/// Longer text is refused with kQueryTextTooLarge.
inline constexpr size_t kMaxStatementBytes = size_t{16} << 20;
inline constexpr size_t kMaxTokens = 2'000'000;
inline constexpr size_t kMaxNameBytes = 4096;

/// A deeper tree is refused with kStackOverflow, so later layers may recurse freely. Each link of a chain such as
/// `a + b + c`, of joins or of WITH queries is a level, but a list, or a chain of AND, OR or a set operator, is one.
inline constexpr int kMaxDepth = 500;

/// Each parses the whole of `text`. They throw kSyntaxError, or kNotSupported for Trino's syntax that Varve lacks.
/// A statement may end with a semicolon.
Statement ParseStatement(std::string_view text);
QueryPtr ParseQuery(std::string_view text);
ExpressionPtr ParseExpression(std::string_view text);
TypeName ParseType(std::string_view text);
QualifiedName ParseQualifiedName(std::string_view text);

}  // namespace varve::sql
