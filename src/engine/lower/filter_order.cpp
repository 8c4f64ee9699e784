#include "engine/lower/filter_order.h"

#include <algorithm>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/planner/expression/bound_conjunction_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/logical_operator.hpp>
#include <duckdb/planner/operator/logical_any_join.hpp>

#include "engine/functions/bound.h"

namespace varve::engine {
namespace {

// A rank is kept as the place in the query's text, which we have no other use for, and which copies of a part keep.
size_t RankOf(const duckdb::Expression& expression) {
  size_t rank = expression.HasQueryLocation() ? expression.GetQueryLocation().Start() : 0;
  duckdb::ExpressionIterator::EnumerateChildren(
      expression, [&](const duckdb::Expression& part) { rank = std::max(rank, RankOf(part)); });
  return rank;
}

void Order(duckdb::vector<Bound>& conditions) {
  std::ranges::stable_sort(conditions, {},
                           [](const Bound& condition) { return condition->CanThrow() ? RankOf(*condition) + 1 : 0; });
}

void OrderFilters(duckdb::LogicalOperator& node) {
  if (node.type == duckdb::LogicalOperatorType::LOGICAL_FILTER) {
    Order(node.expressions);
  } else if (node.type == duckdb::LogicalOperatorType::LOGICAL_ANY_JOIN) {
    duckdb::Expression& condition = *node.Cast<duckdb::LogicalAnyJoin>().condition;
    if (condition.GetExpressionType() == duckdb::ExpressionType::CONJUNCTION_AND) {
      Order(condition.Cast<duckdb::BoundConjunctionExpression>().GetChildrenMutable());
    }
  }
  for (auto& child : node.children) {
    OrderFilters(*child);
  }
}

}  // namespace

void SetRank(duckdb::Expression& expression, size_t rank) {
  expression.SetQueryLocation(duckdb::optional_idx(rank));
  duckdb::ExpressionIterator::EnumerateChildren(expression, [&](duckdb::Expression& part) { SetRank(part, rank); });
}

void RegisterFilterOrder(duckdb::DBConfig& config) {
  duckdb::OptimizerExtension extension;
  extension.optimize_function = [](duckdb::OptimizerExtensionInput& /*input*/,
                                   duckdb::unique_ptr<duckdb::LogicalOperator>& plan) { OrderFilters(*plan); };
  duckdb::OptimizerExtension::Register(config, std::move(extension));
}

}  // namespace varve::engine
