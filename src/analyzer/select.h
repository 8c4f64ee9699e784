#pragma once

#include "analyzer/context.h"
#include "analyzer/plan.h"
#include "analyzer/scope.h"
#include "sql/query.h"

namespace varve::analyzer {

/// `select` over `source`, which stands for its FROM clause, with the ORDER BY, OFFSET and LIMIT of `query`.
Query AnalyzeSelect(const sql::Select& select, const Source& source, const sql::Query& query, Context& context,
                    const Scope* outer);

}  // namespace varve::analyzer
