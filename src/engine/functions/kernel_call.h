#pragma once

#include <span>
#include <string_view>

#include "engine/functions/kernel.h"
#include "engine/functions/term.h"

namespace varve::engine {

/// Runs a kernel now, without DuckDB's executor. Every argument is a constant.
Value RunKernel(const Kernel& kernel, const StatementContext& statement, const analyzer::Type& result,
                std::span<const Term> arguments);

/// The bound expression that runs a kernel. It needs no entry in DuckDB's catalog.
Term BindKernel(std::string_view name, const Kernel& kernel, const StatementContext& statement,
                const analyzer::Type& result, Terms arguments);

}  // namespace varve::engine
