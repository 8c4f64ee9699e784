#include "base/error.h"
#include "engine/functions/aggregate_call.h"
#include "engine/functions/collections.h"

namespace varve::engine {

void AddApproximateAggregates(FunctionList& list) {
  AddAggregate(list, "approx_distinct", "(T) -> bigint", "The number of distinct values",
               [](AggregateInvocation& call) {
                 call.distinct = true;
                 return call.Over("count", call.result, std::move(call.arguments));
               });
}

}  // namespace varve::engine
