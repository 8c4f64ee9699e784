#include "engine/scan/member_columns.h"

#include <algorithm>
#include <duckdb/function/scalar/struct_utils.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>
#include <map>

#include "engine/scan/bound_scan.h"

namespace varve::engine {
namespace {

using duckdb::BoundColumnRefExpression;
using duckdb::ColumnBinding;
using duckdb::LogicalOperator;
using duckdb::LogicalOperatorType;
using ExpressionPtr = duckdb::unique_ptr<duckdb::Expression>;

class MemberRewriter {
 public:
  /// `may_widen` says whether what takes the node's output would not notice another column in it.
  void Visit(LogicalOperator& node, bool may_widen) {
    using enum LogicalOperatorType;
    constexpr std::array kPassing{LOGICAL_FILTER,   LOGICAL_COMPARISON_JOIN, LOGICAL_ANY_JOIN, LOGICAL_CROSS_PRODUCT,
                                  LOGICAL_ORDER_BY, LOGICAL_LIMIT,           LOGICAL_WINDOW,   LOGICAL_UNNEST};
    const bool picks_columns = node.type == LOGICAL_PROJECTION || node.type == LOGICAL_AGGREGATE_AND_GROUP_BY;
    for (auto& child : node.children) {
      Visit(*child, picks_columns || (may_widen && std::ranges::contains(kPassing, node.type)));
    }
    duckdb::LogicalOperatorVisitor::EnumerateExpressions(node, [&](ExpressionPtr* part) { Rewrite(node, *part); });
    if (may_widen && (node.type == LOGICAL_PROJECTION || BoundScan::Of(node) != nullptr)) {
      sources_[node.GetTableIndex()[0].index] = &node;
    }
  }

 private:
  void Rewrite(LogicalOperator& node, ExpressionPtr& expression) {
    duckdb::ExpressionIterator::EnumerateChildren(*expression, [&](ExpressionPtr& part) { Rewrite(node, part); });
    if (expression->GetExpressionClass() != duckdb::ExpressionClass::BOUND_FUNCTION) {
      return;
    }
    const auto& call = expression->Cast<duckdb::BoundFunctionExpression>();
    if (call.Function().GetName() != "struct_extract") {
      return;
    }
    const size_t index = call.BindInfo()->Cast<duckdb::StructExtractBindData>().index;
    if (ExpressionPtr member = MemberFor(node, *call.GetChildren()[0], index)) {
      // Its place in the text is its rank among the conditions.
      member->SetQueryLocation(expression->GetQueryLocation());
      expression = std::move(member);
    }
  }

  /// A column of the node's input that has this field of `row`, or null.
  ExpressionPtr MemberFor(LogicalOperator& node, const duckdb::Expression& row, size_t index) {
    if (row.GetExpressionClass() != duckdb::ExpressionClass::BOUND_COLUMN_REF) {
      return nullptr;
    }
    const auto& reference = row.Cast<BoundColumnRefExpression>();
    const auto source = sources_.find(reference.Binding().table_index.index);
    if (reference.Depth() > 0 || source == sources_.end()) {
      return nullptr;
    }
    const std::optional<ColumnBinding> member = Expose(*source->second, reference.Binding(), index);
    const auto has_it = [&](auto& input) { return std::ranges::contains(input->GetColumnBindings(), *member); };
    if (!member || !std::ranges::any_of(node.children, has_it)) {
      return nullptr;
    }
    return duckdb::make_uniq<BoundColumnRefExpression>(duckdb::StructType::GetChildType(row.GetReturnType(), index),
                                                       *member);
  }

  std::optional<ColumnBinding> Expose(LogicalOperator& source, ColumnBinding row, size_t index) {
    const auto [known, is_new] = exposed_.try_emplace({row.table_index.index, row.column_index.GetIndex(), index});
    if (!is_new) {
      return known->second;
    }
    if (BoundScan* scan = BoundScan::Of(source)) {
      auto& get = source.Cast<duckdb::LogicalGet>();
      const duckdb::column_t parent = get.GetColumnIndex(row).GetPrimaryIndex();
      if (const std::optional<duckdb::column_t> column = scan->AddMember(parent, index)) {
        get.returned_types.push_back(scan->Column(*column).type);
        get.names.emplace_back(get.names[parent].GetIdentifierName() + "." + scan->Column(*column).field->name);
        known->second.emplace(row.table_index, get.AddColumnId(*column));
      }
    } else if (ExpressionPtr member = MemberFor(source, *source.expressions[row.column_index.GetIndex()], index)) {
      known->second.emplace(row.table_index, duckdb::ProjectionIndex(source.expressions.size()));
      source.expressions.push_back(std::move(member));
    }
    return known->second;
  }

  /// The scans and projections that may be given more columns, by the table index of their bindings.
  std::map<size_t, LogicalOperator*> sources_;
  /// By a struct's binding and the field's place in it.
  std::map<std::array<size_t, 3>, std::optional<ColumnBinding>> exposed_;
};

}  // namespace

void ScanMembersAsColumns(LogicalOperator& plan) { MemberRewriter().Visit(plan, false); }

}  // namespace varve::engine
