#pragma once

// Each family of functions declares its overloads in one function of families.h, an entry each:
//
//   list.Add("reverse", "(varbinary) -> varbinary", "Reverses the bytes",
//            [](std::string_view bytes) { return std::string(bytes.rbegin(), bytes.rend()); });     a kernel
//   list.Add("starts_with", "(varchar, varchar) -> boolean", "...", Builtin{"starts_with"});        DuckDB's function
//   list.Add("current_user", "() -> varchar", "...",
//            [](Invocation& call) { return Term(call.result, call.statement().user); });            a rewrite

#include <string_view>
#include <type_traits>
#include <vector>

#include "analyzer/function.h"
#include "engine/functions/kernel.h"
#include "engine/functions/term.h"

namespace varve::engine {

/// One call of a function, for a rewrite to turn into a term.
class Invocation : public Builder {
 public:
  Invocation(Connection::State& connection, std::string_view name, Terms arguments, const analyzer::Type& result)
      : Builder(connection), name(name), arguments(std::move(arguments)), result(result) {}

  /// Moves an argument out.
  Term Take(size_t index) { return std::move(arguments[index]); }

  /// The kernel, applied to all the arguments: for a rewrite that chooses among kernels by types or constants.
  Term Run(const Kernel& kernel) { return Apply(name, kernel, result, std::move(arguments)); }

  const std::string_view name;
  Terms arguments;
  const analyzer::Type& result;
};

using Rewrite = Term (*)(Invocation& call);

/// DuckDB's function or operator of this name. Only where its value is Trino's, and it cannot fail.
struct Builtin {
  std::string_view name;
};

/// The implementation of every function: the engine's side of analyzer::Function.
struct Definition : analyzer::Implementation {
  virtual Term Lower(Invocation& call) const = 0;
};

class FunctionList {
 public:
  /// The entry is returned so that `deterministic` or `result_type` can be set. The texts must outlive the program's
  /// use of them: literals, or what Keep returns.
  analyzer::Function& Add(std::string_view names, std::string_view signature, std::string_view description,
                          const Kernel& kernel);
  analyzer::Function& Add(std::string_view names, std::string_view signature, std::string_view description,
                          Builtin builtin);
  analyzer::Function& Add(std::string_view names, std::string_view signature, std::string_view description,
                          Rewrite rewrite);

  template <typename Lambda>
    requires requires { &Lambda::operator(); }
  analyzer::Function& Add(std::string_view names, std::string_view signature, std::string_view description,
                          Lambda lambda) {
    if constexpr (std::is_invocable_v<Lambda, Invocation&>) {
      return Add(names, signature, description, static_cast<Rewrite>(lambda));
    } else {
      return Add(names, signature, description, Kernel(std::move(lambda)));
    }
  }

  analyzer::Function& Add(analyzer::Function function) { return functions_.emplace_back(std::move(function)); }

  /// Keeps a text that was put together, such as a signature for each of several types, for good.
  static std::string_view Keep(std::string text);

  std::vector<analyzer::Function> Finish() && { return std::move(functions_); }

 private:
  std::vector<analyzer::Function> functions_;
};

}  // namespace varve::engine
