#include "sql/expression.h"

#include <utility>

#include "base/overloaded.h"

namespace varve::sql {
namespace {

using Expressions = std::vector<ExpressionPtr>;

void AddKeys(const std::vector<SortItem>& items, Expressions& children) {
  for (const SortItem& item : items) {
    children.push_back(item.key);
  }
}

Expressions ChildrenOf(const Call& call) {
  Expressions children = call.arguments;
  AddKeys(call.order_by, children);
  children.push_back(call.filter);
  if (const Window* window = call.window.get()) {
    children.insert(children.end(), window->partition_by.begin(), window->partition_by.end());
    AddKeys(window->order_by, children);
    if (window->frame) {
      children.insert(children.end(), {window->frame->start.offset, window->frame->end.offset});
    }
  }
  return children;
}

Expressions ChildrenOf(const Case& node) {
  Expressions children{node.operand};
  for (const Case::Branch& branch : node.branches) {
    children.insert(children.end(), {branch.when, branch.then});
  }
  children.push_back(node.otherwise);
  return children;
}

Expressions ChildrenOf(const JsonCall& call) {
  Expressions children;
  for (const JsonCall::Argument& argument : call.arguments) {
    children.insert(children.end(), {argument.key, argument.value});
  }
  children.insert(children.end(), {call.on_empty.value, call.on_error.value});
  return children;
}

}  // namespace

ExpressionPtr MakeExpression(Position position, Expression::Node node) {
  return std::make_shared<const Expression>(position, std::move(node));
}

std::vector<ExpressionPtr> Children(const Expression& expression) {
  Expressions children = std::visit(Overloaded{
                                        [](const FieldAccess& node) { return Expressions{node.base}; },
                                        [](const Operation& node) { return node.operands; },
                                        [](const Call& node) { return ChildrenOf(node); },
                                        [](const Cast& node) { return Expressions{node.operand}; },
                                        [](const Case& node) { return ChildrenOf(node); },
                                        [](const Lambda& node) { return Expressions{node.body}; },
                                        [](const Subquery& node) { return Expressions{node.operand}; },
                                        [](const JsonCall& node) { return ChildrenOf(node); },
                                        [](const auto& /*leaf*/) { return Expressions{}; },
                                    },
                                    expression.node);
  std::erase(children, nullptr);
  return children;
}

}  // namespace varve::sql
