#pragma once

// The relations that read files. Each becomes a table reference whose first columns are the relation's, in order, of
// the types that ToLogicalType gives. Their names do not matter, and DuckDB tells the scan which of them a query reads.

#include "analyzer/plan.h"
#include "engine/state.h"

namespace varve::engine {

duckdb::unique_ptr<duckdb::TableRef> LowerTableScan(Connection::State& connection, const analyzer::TableScan& scan,
                                                    const std::vector<analyzer::Column>& columns);

duckdb::unique_ptr<duckdb::TableRef> LowerFileScan(Connection::State& connection, const analyzer::FileScan& scan);

}  // namespace varve::engine
