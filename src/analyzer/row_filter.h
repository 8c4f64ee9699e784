#pragma once

#include "analyzer/change.h"
#include "analyzer/context.h"
#include "analyzer/plan.h"

namespace varve::analyzer {

/// What `condition`, or true if it is null, says about the rows of `scan`, a TableScan. It may read other columns too.
RowFilter ToRowFilter(const ExpressionPtr& condition, const Relation& scan, const Context& context);

}  // namespace varve::analyzer
