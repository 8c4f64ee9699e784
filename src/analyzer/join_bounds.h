#pragma once

#include "analyzer/context.h"
#include "analyzer/plan.h"
#include "iceberg/predicate.h"

namespace varve::analyzer {

/// The rows of `scan`, a TableScan, that can have a partner in `source` under the join's `condition`, as far as
/// constants tell and, for the columns that partition it, the metrics of files.
iceberg::Predicate RowsJoined(const ExpressionPtr& condition, const Relation& scan, const Relation& source,
                              const Context& context);

}  // namespace varve::analyzer
