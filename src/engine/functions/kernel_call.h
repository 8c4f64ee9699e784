#pragma once

#include <duckdb/function/scalar_function.hpp>
#include <span>
#include <string_view>

#include "engine/functions/kernel.h"
#include "engine/functions/term.h"

namespace varve::engine {

/// A function that takes NULLs, and is called without being looked up in DuckDB's catalog.
duckdb::shared_ptr<duckdb::ScalarFunction> MakeOwnFunction(const char* name, duckdb::scalar_function_t execute);

/// Runs a kernel now, without DuckDB's executor. Every argument is a constant.
Value RunKernel(const Kernel& kernel, const StatementContext& statement, const analyzer::Type& result,
                std::span<const Term> arguments);

/// The bound expression that runs a kernel. It needs no entry in DuckDB's catalog.
Term BindKernel(std::string_view name, const Kernel& kernel, const StatementContext& statement,
                const analyzer::Type& result, Terms arguments);

/// If the expression is a call of a kernel, makes that Kernel::OrNull.
void SwallowErrorsOfKernel(duckdb::Expression& expression);

}  // namespace varve::engine
