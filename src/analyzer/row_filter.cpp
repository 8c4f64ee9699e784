#include "analyzer/row_filter.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>

#include "analyzer/plan_walk.h"
#include "analyzer/type_rules.h"
#include "iceberg/values.h"
#include "table/table_version.h"

namespace varve::analyzer {
namespace {

using iceberg::Operator;
using iceberg::Predicate;

/// By Comparison, with the column on the left and on the right.
constexpr std::array kOperators = {Operator::kEqual,       Operator::kNotEqual, Operator::kLess,
                                   Operator::kLessOrEqual, Operator::kGreater,  Operator::kGreaterOrEqual};
constexpr std::array kMirroredOperators = {Operator::kEqual,          Operator::kNotEqual, Operator::kGreater,
                                           Operator::kGreaterOrEqual, Operator::kLess,     Operator::kLessOrEqual};

/// Each conversion gives the filter for the rows where a condition is true or, if `negated`, false. What it cannot say
/// becomes the default filter: any row, inexactly.
class Converter {
 public:
  Converter(const Relation& scan, const Context& context) : scan_(scan), context_(context) {}

  RowFilter Convert(const Expression& condition, bool negated) const {
    if (const std::optional<Value> value = ValueOf(condition)) {
      return {!value->is_null() && value->boolean() != negated ? Predicate::True() : Predicate::False(), true};
    }
    if (const iceberg::Field* field = PrimitiveOf(condition)) {
      return {Predicate::Test(Operator::kEqual, *field, {!negated}), true};
    }
    if (const auto* form = std::get_if<Form>(&condition.node)) {
      return ConvertForm(*form, negated);
    }
    if (const auto* compare = std::get_if<Compare>(&condition.node)) {
      return ConvertComparison(*compare, negated);
    }
    const auto* call = std::get_if<Call>(&condition.node);
    return call != nullptr && !negated && call->function->names == "$like" ? ConvertLike(*call) : RowFilter{};
  }

 private:
  RowFilter ConvertForm(const Form& form, bool negated) const {
    switch (form.kind) {
      case Form::Kind::kNot:
        return Convert(*form.operands[0], !negated);
      case Form::Kind::kAnd:
      case Form::Kind::kOr:
        return ConvertLogic(form, negated);
      case Form::Kind::kIsNull:
        return Test(negated ? Operator::kNotNull : Operator::kIsNull, *form.operands[0], {});
      case Form::Kind::kIn:
        return Test(negated ? Operator::kNotIn : Operator::kIn, *form.operands[0], std::span(form.operands).subspan(1));
      default:
        return {};
    }
  }

  RowFilter ConvertLogic(const Form& form, bool negated) const {
    std::vector<Predicate> children;
    bool exact = true;
    for (const ExpressionPtr& operand : form.operands) {
      RowFilter child = Convert(*operand, negated);
      exact = exact && child.exact;
      children.push_back(std::move(child.predicate));
    }
    const bool all = (form.kind == Form::Kind::kAnd) != negated;
    return {all ? Predicate::And(std::move(children)) : Predicate::Or(std::move(children)), exact};
  }

  RowFilter ConvertComparison(const Compare& compare, bool negated) const {
    if (compare.comparison == Comparison::kDistinct) {
      return {};
    }
    // NaN fails both an ordering and its opposite.
    if (negated && compare.comparison >= Comparison::kLess && IsFloating(compare.left->type)) {
      return {};
    }
    const auto index = std::to_underlying(negated ? Opposite(compare.comparison) : compare.comparison);
    return PrimitiveOf(*compare.left) != nullptr ? Test(kOperators[index], *compare.left, {&compare.right, 1})
                                                 : Test(kMirroredOperators[index], *compare.right, {&compare.left, 1});
  }

  RowFilter ConvertLike(const Call& like) const {
    const iceberg::Field* field = PrimitiveOf(*like.arguments[0]);
    const std::optional<Value> pattern = ValueOf(*like.arguments[1]);
    if (field == nullptr || like.arguments.size() > 2 || !pattern || pattern->is_null()) {
      return {};
    }
    const std::string& text = pattern->bytes();
    const size_t length = std::min(text.find_first_of("%_"), text.size());
    return {Predicate::Test(Operator::kStartsWith, *field, {text.substr(0, length)}), text.substr(length) == "%"};
  }

  RowFilter Test(Operator op, const Expression& column, std::span<const ExpressionPtr> constants) const {
    const iceberg::Field* field = PrimitiveOf(column);
    if (field == nullptr) {
      return {};
    }
    std::vector<Value> values;
    for (const ExpressionPtr& constant : constants) {
      std::optional<Value> value = ValueOf(*constant);
      if (!value || iceberg::IsNan(*value)) {
        return {};
      }
      values.push_back(std::move(*value));
    }
    // A predicate leaves open whether NaN passes.
    return {Predicate::Test(op, *field, std::move(values)), constants.empty() || !field->type.is_floating()};
  }

  const iceberg::Field* FieldOfTable(const Expression& expression) const {
    if (const auto* member = std::get_if<FieldOf>(&expression.node)) {
      const iceberg::Field* parent = FieldOfTable(*member->row);
      return parent != nullptr ? &parent->type.fields[member->index] : nullptr;
    }
    const auto* reference = std::get_if<ColumnRef>(&expression.node);
    if (reference == nullptr) {
      return nullptr;
    }
    const auto& scan = std::get<TableScan>(scan_.node);
    const size_t index = std::ranges::find(scan_.columns, reference->id, &Column::id) - scan_.columns.begin();
    return index < scan.fields.size() ? scan.table->schema.FindField(scan.fields[index]) : nullptr;
  }

  const iceberg::Field* PrimitiveOf(const Expression& expression) const {
    const iceberg::Field* field = FieldOfTable(expression);
    return field != nullptr && !field->type.is_nested() ? field : nullptr;
  }

  std::optional<Value> ValueOf(const Expression& expression) const {
    if (!IsConstant(expression)) {
      return std::nullopt;
    }
    try {
      return context_.Evaluate(expression, {});
    } catch (const Error& error) {
      if (InfoOf(error.kind()).fault != Fault::kUser) {
        throw;
      }
      // It is an error only if a row gets that far.
      return std::nullopt;
    }
  }

  const Relation& scan_;
  const Context& context_;
};

}  // namespace

RowFilter ToRowFilter(const ExpressionPtr& condition, const Relation& scan, const Context& context) {
  return condition ? Converter(scan, context).Convert(*condition, false) : RowFilter{Predicate::True(), true};
}

}  // namespace varve::analyzer
