#pragma once

#include <memory>

#include "analyzer/plan.h"
#include "engine/functions/term.h"
#include "engine/state.h"

namespace varve::engine {

/// The rows whose cells are given row by row, or null unless every cell is a constant.
std::shared_ptr<const analyzer::RowSource> ConstantRows(const std::vector<analyzer::Column>& columns, size_t rows,
                                                        const Terms& cells);

duckdb::unique_ptr<duckdb::TableRef> LowerRowScan(Connection::State& connection,
                                                  std::shared_ptr<const analyzer::RowSource> source);

}  // namespace varve::engine
