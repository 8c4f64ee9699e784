#pragma once

// An aggregate or window function is a rewrite into DuckDB's own or into an accumulator, with kernels before and after
// them. The same rewrite serves under GROUP BY and under OVER.

#include <string_view>

#include "engine/functions/accumulator.h"
#include "engine/functions/function_list.h"

namespace varve::engine {

class AggregateInvocation : public Invocation {
 public:
  using Invocation::Invocation;

  /// DuckDB's aggregate or window function over the call's rows, with the call's DISTINCT, FILTER and ORDER BY.
  virtual Term Over(std::string_view function, const analyzer::Type& type, Terms inputs) = 0;

  /// The values of `term` in the call's rows, NULLs included, as an array. NULL if there are no rows.
  Term Collect(Term term) {
    const analyzer::Type type = analyzer::Type::Array(term.type());
    return Over("list", type, TermsOf(std::move(term)));
  }

  /// As Collect, of a row of all the arguments.
  Term CollectArguments();

  /// The result of a `State`, as accumulator.h describes, over the arguments. It sees the NULLs of `nullable`.
  template <typename State>
  Term Accumulate(std::optional<size_t> nullable = std::nullopt) {
    return OverAccumulators(AccumulatorOf<State>::Make, nullable);
  }

  bool distinct = false;

 protected:
  ~AggregateInvocation() = default;

  virtual Term OverAccumulators(Accumulation::Maker make, std::optional<size_t> nullable) = 0;
};

/// The rewrite of a function that is just an accumulator.
template <typename State>
Term Accumulating(AggregateInvocation& call) {
  return call.Accumulate<State>();
}

/// An offset or a count of rows that no partition reaches, and that DuckDB can add to a row's number.
inline constexpr int64_t kBeyondAnyPartition = int64_t{1} << 60;

using AggregateRewrite = Term (*)(AggregateInvocation& call);

/// Either of these declares an aggregate function; `Builtin` is DuckDB's of that name, on the same arguments.
analyzer::Function& AddAggregate(FunctionList& list, std::string_view names, std::string_view signature,
                                 std::string_view description, AggregateRewrite rewrite);
analyzer::Function& AddAggregate(FunctionList& list, std::string_view names, std::string_view signature,
                                 std::string_view description, Builtin builtin);

}  // namespace varve::engine
