#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/type.h"

namespace varve::analyzer {

enum class FunctionKind : uint8_t { kScalar, kAggregate, kWindow };

/// How a function is computed. Only the engine looks inside.
struct Implementation {
  virtual ~Implementation() = default;
};

/// One overload of a function. The engine declares each beside its implementation; the analyzer binds calls to them.
///
/// Operators are functions too: $add, $subtract, $multiply, $divide, $modulus, $negate, $subscript, $like (with two or
/// three arguments); `||` is concat. Listings leave out names that start with `$`.
struct Function {
  /// The function's name, then any aliases, separated by spaces.
  std::string_view names;
  /// Parameter and result types, parsed only when the function is first used:
  ///
  ///   (varchar(x), bigint) -> varchar(x)              a lower-case letter or word binds a length, precision or scale
  ///   (array(T), function(T, U)) -> array(U)          an upper-case letter binds a type, the common one of its uses
  ///   (T:orderable...) -> T                           `...` repeats the last parameter, once or more;
  ///                                                   `:comparable` and `:orderable` constrain a type
  ///   (decimal(a, b), decimal(c, d)) -> decimal(min(38, a + c), b + d)     results may use + - * min max
  ///   (timestamp(p) with time zone) -> date           takes the `utc` form as it is, unless the result is zoned too
  ///   (any) -> varchar                                takes any type as it is, each argument its own
  ///
  /// Bare `varchar` takes any length. Every other argument reaches the implementation cast to its parameter's type.
  std::string_view signature;
  std::string_view description;
  std::shared_ptr<const Implementation> implementation;
  FunctionKind kind = FunctionKind::kScalar;
  bool deterministic = true;
  /// Computes the result type where a signature cannot say it, from the argument types after coercion.
  Type (*result_type)(std::span<const Type> arguments) = nullptr;
};

struct Overload;

/// Every function that SQL can reach. Safe to share between threads.
class FunctionRegistry {
 public:
  explicit FunctionRegistry(std::vector<Function> functions);
  ~FunctionRegistry();

  const std::vector<Function>& functions() const { return functions_; }

  /// The overloads with this lower-case name, if any. Their signatures are parsed on the first call.
  std::span<const Overload> Find(std::string_view name) const;

  /// Every name and alias that users may call, sorted.
  std::vector<std::string> Names() const;

 private:
  struct Index;

  std::vector<Function> functions_;
  std::unique_ptr<Index> index_;
};

}  // namespace varve::analyzer
