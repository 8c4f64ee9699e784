#pragma once

#include "engine/engine.h"
#include "table/verification.h"

namespace varve::engine {

/// table::VerifyTable, which decodes every value of every Parquet file and holds it to the manifest's metrics.
table::Verified VerifyTable(Connection& connection, const table::Table& table);

}  // namespace varve::engine
