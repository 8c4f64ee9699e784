#include "engine/functions/function_list.h"

#include <deque>
#include <string>

#include "engine/functions/families.h"

namespace varve::engine {
namespace {

struct KernelDefinition final : Definition {
  explicit KernelDefinition(Kernel kernel) : kernel(std::move(kernel)) {}
  Term Lower(Invocation& call) const override { return call.Run(kernel); }

  Kernel kernel;
};

struct BuiltinDefinition final : Definition {
  explicit BuiltinDefinition(std::string_view name) : name(name) {}
  Term Lower(Invocation& call) const override { return call.Builtin(name, call.result, std::move(call.arguments)); }

  std::string_view name;
};

struct RewriteDefinition final : Definition {
  explicit RewriteDefinition(Rewrite rewrite) : rewrite(rewrite) {}
  Term Lower(Invocation& call) const override { return rewrite(call); }

  Rewrite rewrite;
};

}  // namespace

analyzer::Function& FunctionList::Add(std::string_view names, std::string_view signature, std::string_view description,
                                      const Kernel& kernel) {
  analyzer::Function& function = Add({names, signature, description, std::make_shared<KernelDefinition>(kernel)});
  function.deterministic = !kernel.is_volatile;
  return function;
}

analyzer::Function& FunctionList::Add(std::string_view names, std::string_view signature, std::string_view description,
                                      Builtin builtin) {
  return Add({names, signature, description, std::make_shared<BuiltinDefinition>(builtin.name)});
}

analyzer::Function& FunctionList::Add(std::string_view names, std::string_view signature, std::string_view description,
                                      Rewrite rewrite) {
  return Add({names, signature, description, std::make_shared<RewriteDefinition>(rewrite)});
}

std::string_view FunctionList::Keep(std::string text) {
  static std::deque<std::string> texts;
  return texts.emplace_back(std::move(text));
}

const analyzer::FunctionRegistry& Functions() {
  static const analyzer::FunctionRegistry registry([] {
    FunctionList list;
    AddArithmetic(list);
    AddComparisonFunctions(list);
    AddScalarFunctions(list);
    AddArrayFunctions(list);
    AddMapFunctions(list);
    AddLambdaFunctions(list);
    AddAggregateFunctions(list);
    AddStatisticalAggregates(list);
    AddWindowFunctions(list);
    return std::move(list).Finish();
  }());
  return registry;
}

}  // namespace varve::engine
