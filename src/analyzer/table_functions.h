#pragma once

#include "analyzer/context.h"
#include "analyzer/scope.h"
#include "sql/query.h"

namespace varve::analyzer {

/// read_parquet, read_csv, read_json, sequence or exclude_columns.
Source AnalyzeTableFunction(const sql::TableFunction& function, Context& context);

}  // namespace varve::analyzer
