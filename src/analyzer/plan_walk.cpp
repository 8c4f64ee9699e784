#include "analyzer/plan_walk.h"

#include <algorithm>
#include <array>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/overloaded.h"

namespace varve::analyzer {
namespace {

/// Where `expression` keeps the expressions directly inside it.
template <typename MaybeConst>
auto ChildSlots(MaybeConst& expression) {
  std::vector<std::conditional_t<std::is_const_v<MaybeConst>, const ExpressionPtr*, ExpressionPtr*>> slots;
  const auto add_all = [&](auto& children) {
    for (auto& child : children) {
      slots.push_back(&child);
    }
  };
  if (auto* call = std::get_if<Call>(&expression.node)) {
    add_all(call->arguments);
  } else if (auto* form = std::get_if<Form>(&expression.node)) {
    add_all(form->operands);
  } else if (auto* cast = std::get_if<Cast>(&expression.node)) {
    slots = {&cast->operand};
  } else if (auto* compare = std::get_if<Compare>(&expression.node)) {
    slots = {&compare->left, &compare->right};
  } else if (auto* field = std::get_if<FieldOf>(&expression.node)) {
    slots = {&field->row};
  } else if (auto* lambda = std::get_if<Lambda>(&expression.node)) {
    slots = {&lambda->body};
  } else if (auto* let = std::get_if<Let>(&expression.node)) {
    slots = {&let->value, &let->body};
  } else if (auto* subquery = std::get_if<Subquery>(&expression.node); subquery && subquery->operand) {
    slots = {&subquery->operand};
  }
  return slots;
}

class Matcher {
 public:
  bool Match(const Expression& left, const Expression& right) {
    return left.node.index() == right.node.index() && left.type == right.type && MatchNodes(left, right) &&
           std::ranges::equal(ChildSlots(left), ChildSlots(right),
                              [&](const ExpressionPtr* a, const ExpressionPtr* b) { return Match(**a, **b); });
  }

 private:
  /// Compares all but the children of two nodes of one kind.
  bool MatchNodes(const Expression& left, const Expression& right) {
    const auto& other = right.node;
    return std::visit(Overloaded{
                          [&](const Literal& node) { return node.value == std::get<Literal>(other).value; },
                          [&](const ColumnRef& node) { return MatchIds(node.id, std::get<ColumnRef>(other).id); },
                          [&](const Call& node) { return node.function == std::get<Call>(other).function; },
                          [&](const Cast& node) { return node.mode == std::get<Cast>(other).mode; },
                          [&](const Compare& node) { return node.comparison == std::get<Compare>(other).comparison; },
                          [&](const Form& node) { return node.kind == std::get<Form>(other).kind; },
                          [&](const FieldOf& node) { return node.index == std::get<FieldOf>(other).index; },
                          [&](const Lambda& node) {
                            for (size_t i = 0; i < node.parameters.size(); ++i) {
                              renamed_.emplace_back(node.parameters[i].id, std::get<Lambda>(other).parameters[i].id);
                            }
                            return true;
                          },
                          [&](const Let& node) {
                            renamed_.emplace_back(node.id, std::get<Let>(other).id);
                            return true;
                          },
                          [&](const Subquery& node) {
                            const auto& twin = std::get<Subquery>(other);
                            return node.relation == twin.relation && node.kind == twin.kind &&
                                   node.comparison == twin.comparison;
                          },
                      },
                      left.node);
  }

  bool MatchIds(ColumnId left, ColumnId right) const {
    return left == right || std::ranges::count(renamed_, std::pair(left, right)) != 0;
  }

  std::vector<std::pair<ColumnId, ColumnId>> renamed_;
};

bool AreAllSame(const std::vector<ExpressionPtr>& left, const std::vector<ExpressionPtr>& right) {
  return std::ranges::equal(left, right, [](const ExpressionPtr& a, const ExpressionPtr& b) { return AreSame(a, b); });
}

bool AreAllSame(const std::vector<SortKey>& left, const std::vector<SortKey>& right) {
  return std::ranges::equal(left, right, [](const SortKey& a, const SortKey& b) {
    return a.descending == b.descending && a.nulls_first == b.nulls_first && AreSame(a.expression, b.expression);
  });
}

}  // namespace

const Value* LiteralValue(const Expression& expression) {
  const auto* literal = std::get_if<Literal>(&expression.node);
  return literal != nullptr ? &literal->value : nullptr;
}

Comparison Opposite(Comparison comparison) {
  using enum Comparison;
  constexpr std::array kOpposites = {kNotEqual, kEqual, kGreaterOrEqual, kGreater, kLessOrEqual, kLess};
  return kOpposites.at(std::to_underlying(comparison));
}

bool Contains(const Expression& expression, const std::function<bool(const Expression&)>& test) {
  return test(expression) || std::ranges::any_of(ChildSlots(expression),
                                                 [&](const ExpressionPtr* child) { return Contains(**child, test); });
}

int DepthOf(const Expression& expression) {
  int deepest = 0;
  for (const ExpressionPtr* child : ChildSlots(expression)) {
    deepest = std::max(deepest, DepthOf(**child));
  }
  return deepest + 1;
}

bool ReadsAnyOf(const Expression& expression, const std::vector<Column>& columns) {
  return Contains(expression, [&](const Expression& part) {
    const auto* reference = std::get_if<ColumnRef>(&part.node);
    return reference != nullptr && std::ranges::find(columns, reference->id, &Column::id) != columns.end();
  });
}

bool IsDeterministic(const Expression& expression) {
  return !Contains(expression, [](const Expression& part) {
    const auto* call = std::get_if<Call>(&part.node);
    return call != nullptr ? !call->function->deterministic : std::holds_alternative<Subquery>(part.node);
  });
}

bool IsConstant(const Expression& expression) {
  return IsDeterministic(expression) &&
         !Contains(expression, [](const Expression& part) { return std::holds_alternative<ColumnRef>(part.node); });
}

bool AreSame(const ExpressionPtr& left, const ExpressionPtr& right) {
  return left == right || (left && right && Matcher().Match(*left, *right));
}

bool AreSame(const AggregateCall& left, const AggregateCall& right) {
  return left.call.function == right.call.function && left.distinct == right.distinct &&
         AreAllSame(left.call.arguments, right.call.arguments) && AreSame(left.filter, right.filter) &&
         AreAllSame(left.order, right.order);
}

bool AreSame(const WindowCall& left, const WindowCall& right) {
  const WindowFrame& a = left.frame;
  const WindowFrame& b = right.frame;
  return AreSame(left.aggregate, right.aggregate) && left.ignore_nulls == right.ignore_nulls &&
         AreAllSame(left.partition, right.partition) && AreAllSame(left.order, right.order) && a.unit == b.unit &&
         a.start == b.start && a.end == b.end && AreSame(a.start_offset, b.start_offset) &&
         AreSame(a.end_offset, b.end_offset);
}

ExpressionPtr Replace(const ExpressionPtr& expression,
                      const std::function<ExpressionPtr(const ExpressionPtr&)>& replacement) {
  if (ExpressionPtr replaced = replacement(expression)) {
    return replaced;
  }
  auto copy = std::make_shared<Expression>(*expression);
  for (ExpressionPtr* child : ChildSlots(*copy)) {
    *child = Replace(*child, replacement);
  }
  return copy;
}

}  // namespace varve::analyzer
