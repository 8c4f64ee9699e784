#pragma once

#include "engine/functions/accumulator.h"
#include "engine/functions/term.h"

namespace varve::engine {

/// The aggregate in DuckDB's catalog that runs accumulators. Its first argument says which.
inline constexpr std::string_view kAccumulateFunction = "varve_accumulate";

/// Makes that aggregate available, and gives its first argument for this call.
Term PrepareAccumulation(Connection::State& connection, Accumulation accumulation);

}  // namespace varve::engine
