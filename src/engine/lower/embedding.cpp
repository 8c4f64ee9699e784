#include "engine/lower/embedding.h"

#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/planner/expression/list.hpp>

#include "engine/lower/filter_order.h"
#include "engine/state.h"

namespace varve::engine {
namespace {

constexpr const char* kFunctionName = "varve_expression";

Bound Substitute(duckdb::FunctionBindExpressionInput& call) {
  const auto number = call.children[0]->Cast<duckdb::BoundConstantExpression>().GetValue().GetValue<int64_t>();
  Bound expression = Connection::State::Of(call.context).objects->at(number).Copy();
  ReplaceEach(expression, duckdb::ExpressionClass::BOUND_REF, [&](Bound& reference) {
    Bound& input = call.children[1 + reference->Cast<duckdb::BoundReferenceExpression>().Index()];
    reference = duckdb::BoundCastExpression::AddCastToType(call.context, std::move(input), reference->GetReturnType());
  });
  return expression;
}

}  // namespace

Parsed BoundObjects::Embed(Bound expression, duckdb::vector<Parsed> inputs) {
  inputs.insert(inputs.begin(), duckdb::ConstantExpression::Integer(static_cast<int64_t>(expressions_.size())));
  SetRank(*expression, expressions_.size());
  expressions_.push_back(std::move(expression));
  return duckdb::make_uniq<duckdb::FunctionExpression>(duckdb::Identifier(kFunctionName), std::move(inputs));
}

void RegisterEmbedding(duckdb::DatabaseInstance& database) {
  duckdb::FunctionSignature signature;
  signature.AddArgs("inputs", duckdb::LogicalType::ANY).SetReturnType(duckdb::LogicalType::BOOLEAN);
  duckdb::ScalarFunction function(kFunctionName, std::move(signature), nullptr);
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  function.SetCollationHandling(duckdb::FunctionCollationHandling::IGNORE_COLLATIONS);
  function.SetBindExpressionCallback(Substitute);
  duckdb::ExtensionLoader(database, "varve").RegisterFunction(std::move(function));
}

}  // namespace varve::engine
