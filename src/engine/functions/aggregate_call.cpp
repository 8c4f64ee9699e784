#include "engine/functions/aggregate_call.h"

namespace varve::engine {
namespace {

struct AggregateDefinition final : Definition {
  AggregateDefinition(AggregateRewrite rewrite, std::string_view builtin) : rewrite(rewrite), builtin(builtin) {}

  Term Lower(Invocation& invocation) const override {
    auto& call = static_cast<AggregateInvocation&>(invocation);
    return rewrite != nullptr ? rewrite(call) : call.Over(builtin, call.result, std::move(call.arguments));
  }

  AggregateRewrite rewrite;
  std::string_view builtin;
};

}  // namespace

Term AggregateInvocation::CollectArguments() {
  analyzer::Type row{analyzer::TypeKind::kRow};
  for (const Term& argument : arguments) {
    row.children.push_back(argument.type());
    row.names.emplace_back();
  }
  return Collect(Row(row, std::move(arguments)));
}

analyzer::Function& AddAggregate(FunctionList& list, std::string_view names, std::string_view signature,
                                 std::string_view description, AggregateRewrite rewrite) {
  return list.Add({names, signature, description, std::make_shared<AggregateDefinition>(rewrite, ""),
                   analyzer::FunctionKind::kAggregate});
}

analyzer::Function& AddAggregate(FunctionList& list, std::string_view names, std::string_view signature,
                                 std::string_view description, Builtin builtin) {
  return list.Add({names, signature, description, std::make_shared<AggregateDefinition>(nullptr, builtin.name),
                   analyzer::FunctionKind::kAggregate});
}

}  // namespace varve::engine
