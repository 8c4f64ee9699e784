#pragma once

#include "analyzer/context.h"
#include "analyzer/plan.h"
#include "iceberg/predicate.h"

namespace varve::analyzer {

/// The partitions of `scan`, a TableScan, that can have a partner in `source` under the join's `condition`, as far as
/// constants and the metrics of files tell.
iceberg::Predicate PartitionsJoined(const ExpressionPtr& condition, const Relation& scan, const Relation& source,
                                    const Context& context);

}  // namespace varve::analyzer
