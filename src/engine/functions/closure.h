#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/functions/function_list.h"

namespace varve::engine {

/// A lambda argument, as one thread calls it for one row, whose columns it can read.
class Closure {
 public:
  struct State;
  explicit Closure(std::unique_ptr<State> state);
  Closure(Closure&&) noexcept;
  ~Closure();

  /// Calls the lambda many times at once. `arguments` holds those of the first call, then those of the second, and so
  /// on.
  std::vector<Value> Map(std::span<const Value> arguments);

  Value operator()(std::span<const Value> arguments) { return std::move(Map(arguments)[0]); }

  State& state() { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

/// One row of a function that takes lambdas. `values` are its other arguments, in order, NULLs included.
using HigherOrder = Value (*)(std::span<const Value> values, std::span<Closure> lambdas, const CallSite& site);

/// The call of such a function. In its `site`, too, the lambdas are left out of the arguments.
Term ApplyHigherOrder(Invocation& call, HigherOrder function);

}  // namespace varve::engine
