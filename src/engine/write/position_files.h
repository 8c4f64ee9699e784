#pragma once

#include "engine/engine.h"
#include "table/relocation.h"

namespace varve::engine {

/// Reads and writes whole position delete files, for relocation. `connection` must outlive the result.
table::PositionFiles MakePositionFiles(Connection& connection);

}  // namespace varve::engine
