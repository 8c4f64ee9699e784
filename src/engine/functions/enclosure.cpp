#include "engine/functions/enclosure.h"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/execution/expression_executor_state.hpp>
#include <duckdb/planner/expression/list.hpp>
#include <set>

#include "engine/functions/bound.h"
#include "engine/functions/kernel_call.h"

namespace varve::engine {
namespace {

using duckdb::ExpressionClass;

/// It reads the call's arguments by position.
struct Body final : duckdb::FunctionData {
  explicit Body(std::shared_ptr<const duckdb::Expression> expression) : expression(std::move(expression)) {}

  duckdb::unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<Body>(expression); }
  bool Equals(const FunctionData& other) const override { return expression->Equals(*other.Cast<Body>().expression); }

  std::shared_ptr<const duckdb::Expression> expression;
};

struct ThreadState final : duckdb::FunctionLocalState {
  ThreadState(duckdb::ClientContext& client, const Body& body) : body(body.expression), executor(client, *this->body) {}

  std::shared_ptr<const duckdb::Expression> body;
  duckdb::ExpressionExecutor executor;
};

void Execute(duckdb::DataChunk& arguments, duckdb::ExpressionState& state, duckdb::Vector& result) {
  duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<ThreadState>().executor.ExecuteExpression(arguments,
                                                                                                        result);
}

/// The body with its arguments in place. A computed one is spelled only once, or nested calls would grow exponentially.
std::string Describe(duckdb::FunctionToStringInput& call) {
  Bound whole = call.bind_data->Cast<Body>().expression->Copy();
  std::set<size_t> spelled;
  ReplaceEach(whole, ExpressionClass::BOUND_REF, [&](Bound& reference) {
    const size_t index = reference->Cast<duckdb::BoundReferenceExpression>().Index();
    const ExpressionClass kind = call.children[index]->GetExpressionClass();
    const bool is_column = kind == ExpressionClass::BOUND_REF || kind == ExpressionClass::BOUND_COLUMN_REF;
    const bool is_first = spelled.insert(index).second;
    reference->SetAlias(duckdb::Identifier(is_column || is_first ? call.children[index]->ToString() : "(the same)"));
  });
  return whole->ToString();
}

duckdb::shared_ptr<const duckdb::ScalarFunction> MakeFunction() {
  auto function = MakeOwnFunction("varve_enclosure", Execute);
  function->SetInitStateCallback([](duckdb::ExpressionState& state, const duckdb::BoundFunctionExpression& /*call*/,
                                    duckdb::FunctionData* data) -> duckdb::unique_ptr<duckdb::FunctionLocalState> {
    return duckdb::make_uniq<ThreadState>(state.GetContext(), data->Cast<Body>());
  });
  function->SetToStringCallback(Describe);
  return function;
}

}  // namespace

Term Enclose(Term body, std::optional<Variable> variable) {
  if (body.constant() != nullptr) {
    return body;
  }
  const analyzer::Type type = body.type();
  Bound expression = ToBound(std::move(body));
  std::vector<Bound> placeholders;
  ReplaceEach(expression, ExpressionClass::BOUND_COLUMN_REF, [&](Bound& read) {
    const size_t index = std::ranges::find_if(placeholders, [&](const Bound& seen) { return seen->Equals(*read); }) -
                         placeholders.begin();
    Bound reference = duckdb::make_uniq<duckdb::BoundReferenceExpression>(read->GetReturnType(), index);
    if (index == placeholders.size()) {
      placeholders.push_back(std::move(read));
    }
    read = std::move(reference);
  });

  static const auto definition = MakeFunction();
  duckdb::BoundScalarFunction function(definition);
  function.SetReturnType(expression->GetReturnType());
  if (expression->CanThrow()) {
    function.SetFallible();
  }
  if (expression->IsVolatile()) {
    function.SetVolatile();
  }
  duckdb::vector<Bound> arguments;
  for (Bound& placeholder : placeholders) {
    const bool is_variable = variable && placeholder->Equals(*variable->placeholder.expression());
    arguments.push_back(is_variable ? ToBound(std::move(variable->value)) : std::move(placeholder));
    function.GetArguments().push_back(arguments.back()->GetReturnType());
  }
  auto data = duckdb::make_uniq<Body>(std::shared_ptr<const duckdb::Expression>(expression.release()));
  return {type, std::make_unique<duckdb::BoundFunctionExpression>(std::move(function), std::move(arguments),
                                                                  std::move(data))};
}

}  // namespace varve::engine
