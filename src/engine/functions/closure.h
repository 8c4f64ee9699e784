#pragma once

#include <duckdb/common/types/vector.hpp>
#include <memory>
#include <span>
#include <vector>

#include "engine/functions/function_list.h"

namespace varve::engine {

/// A lambda argument, as one thread calls it for the rows of a frame, whose columns it can read.
class Closure {
 public:
  struct State;
  explicit Closure(std::unique_ptr<State> state);
  Closure(Closure&&) noexcept;
  ~Closure();

  /// Makes up to a vector's worth of calls, each for one of `rows` and with the values at its place in `parameters`.
  /// The results last until the next call.
  const duckdb::Vector& Run(std::span<const duckdb::Vector> parameters, std::span<const uint32_t> rows);

  /// In a RowFunction, calls the lambda many times for its row. `arguments` holds those of the first call, then those
  /// of the second, and so on.
  std::vector<Value> Map(std::span<const Value> arguments);

  Value operator()(std::span<const Value> arguments) { return std::move(Map(arguments)[0]); }

  State& state() { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

/// A function that takes lambdas. The frame's first vectors are its other arguments, in order.
using VectorFunction = void (*)(Frame& frame, std::span<Closure> lambdas);

/// One row of such a function, which is simpler and slower. `values` are its other arguments, NULLs included. In its
/// `site`, too, the lambdas are left out of the arguments.
using RowFunction = Value (*)(std::span<const Value> values, std::span<Closure> lambdas, const CallSite& site);

Term ApplyHigherOrder(Invocation& call, VectorFunction function);
Term ApplyHigherOrder(Invocation& call, RowFunction function);

/// The values at these places of `vector`, without a copy of them.
duckdb::Vector Pick(const duckdb::Vector& vector, std::span<const uint32_t> places);

}  // namespace varve::engine
