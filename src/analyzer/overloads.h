#pragma once

// Chooses among a function's overloads as Trino does: one that needs no coercion, else the most specific.

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "analyzer/function.h"
#include "analyzer/plan.h"
#include "base/error.h"

namespace varve::analyzer {

/// A value, or a lambda, which can be analyzed only once an overload says what its parameters are.
struct Argument {
  /// Null for a lambda.
  ExpressionPtr value;
  size_t parameter_count = 0;
  std::function<ExpressionPtr(const std::vector<Type>& parameters)> analyze_lambda;
};

/// The Call of the function or operator `name`, with its arguments coerced. Throws if no overload fits.
ExpressionPtr BindCall(const FunctionRegistry& functions, std::string_view name, std::span<const Argument> arguments,
                       Position position);
ExpressionPtr BindCall(const FunctionRegistry& functions, std::string_view name,
                       const std::vector<ExpressionPtr>& arguments, Position position = {});

/// The overloads of a function that a user calls. Throws if there are none.
std::span<const Overload> FindFunction(const FunctionRegistry& functions, std::string_view name, Position position);

}  // namespace varve::analyzer
