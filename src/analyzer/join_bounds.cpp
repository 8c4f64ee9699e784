#include "analyzer/join_bounds.h"

#include <algorithm>

#include "analyzer/plan_walk.h"
#include "base/error.h"
#include "base/overloaded.h"
#include "table/scan_plan.h"

namespace varve::analyzer {
namespace {

using iceberg::Operator;
using iceberg::Predicate;

/// Each may have to be evaluated by the engine.
constexpr size_t kMaxConstants = 1000;
/// A key can multiply in size with each subquery that it is traced through.
constexpr size_t kMaxKeyParts = 1000;

using Equalities = std::vector<std::pair<ExpressionPtr, ExpressionPtr>>;

/// Those that hold wherever the condition does, each both ways round.
void FindEqualities(const Expression& condition, Equalities& found) {
  if (const auto* form = std::get_if<Form>(&condition.node); form != nullptr && form->kind == Form::Kind::kAnd) {
    for (const ExpressionPtr& operand : form->operands) {
      FindEqualities(*operand, found);
    }
  } else if (const auto* test = std::get_if<Compare>(&condition.node);
             test != nullptr && test->comparison == Comparison::kEqual) {
    found.insert(found.end(), {{test->left, test->right}, {test->right, test->left}});
  }
}

/// Where `expression` is among `columns`, or their number if it is none of them.
size_t IndexOf(const Expression& expression, const std::vector<Column>& columns) {
  const auto* reference = std::get_if<ColumnRef>(&expression.node);
  return reference == nullptr ? columns.size()
                              : std::ranges::find(columns, reference->id, &Column::id) - columns.begin();
}

const iceberg::Field* FieldRead(const Expression& expression, const Relation& relation) {
  const auto& scan = std::get<TableScan>(relation.node);
  const size_t index = IndexOf(expression, relation.columns);
  return index < scan.fields.size() ? scan.table->schema.FindField(scan.fields[index]) : nullptr;
}

ExpressionPtr Inline(const ExpressionPtr& expression, const Relation& relation, const std::vector<ExpressionPtr>& row) {
  return Replace(expression, [&](const ExpressionPtr& part) {
    const size_t index = IndexOf(*part, relation.columns);
    return index < row.size() ? row[index] : nullptr;
  });
}

/// Says which values of a field can equal an expression over the rows of a relation.
class Bounder {
 public:
  Bounder(const iceberg::Field& field, bool reads_metrics, const Context& context)
      : field_(field), reads_metrics_(reads_metrics), context_(context) {}

  Predicate Of(const ExpressionPtr& value, const Relation& relation) const {
    size_t parts = 0;
    if (Contains(*value, [&parts](const Expression& /*part*/) { return ++parts > kMaxKeyParts; })) {
      return Predicate::True();
    }
    if (IsConstant(*value)) {
      return AnyOf({value});
    }
    return std::visit(
        Overloaded{
            [&](const Project& node) { return Of(Inline(value, relation, node.expressions), *node.input); },
            [&](const Values& node) { return OfRows(value, relation, node); },
            [&](const Filter& node) { return OfFiltered(value, node); },
            [&](const TableScan& node) { return OfFiles(FieldRead(*value, relation), node); },
            [&](const Window& node) { return Of(value, *node.input); },
            [&](const Distinct& node) { return Of(value, *node.input); },
            [](const auto& /*other*/) { return Predicate::True(); },
        },
        relation.node);
  }

 private:
  Predicate AnyOf(const std::vector<ExpressionPtr>& constants) const {
    std::vector<Value> values;
    values.reserve(constants.size());
    try {
      for (const ExpressionPtr& constant : constants) {
        values.push_back(context_.Evaluate(*constant, {}));
      }
    } catch (const Error& error) {
      if (InfoOf(error.kind()).fault != Fault::kUser) {
        throw;
      }
      return Predicate::True();  // It is an error only if a row gets that far.
    }
    return Predicate::Test(Operator::kIn, field_, std::move(values));
  }

  Predicate OfRows(const ExpressionPtr& value, const Relation& relation, const Values& node) const {
    std::vector<ExpressionPtr> constants;
    for (const std::vector<ExpressionPtr>& row : node.rows) {
      ExpressionPtr constant = Inline(value, relation, row);
      if (!IsConstant(*constant) || constants.size() == kMaxConstants) {
        return Predicate::True();
      }
      if (constants.empty() || !AreSame(constants.back(), constant)) {
        constants.push_back(std::move(constant));
      }
    }
    return AnyOf(constants);
  }

  Predicate OfFiltered(const ExpressionPtr& value, const Filter& node) const {
    Equalities equalities;
    FindEqualities(*node.condition, equalities);
    for (const auto& [one, other] : equalities) {
      if (IsDeterministic(*value) && AreSame(one, value) && IsConstant(*other)) {
        return AnyOf({other});
      }
    }
    return Of(value, *node.input);
  }

  Predicate OfFiles(const iceberg::Field* read, const TableScan& node) const {
    if (!reads_metrics_ || read == nullptr || node.files || read->type != field_.type) {
      return Predicate::True();
    }
    const table::ColumnSummary summary = table::SummarizeColumn(table::PlanScan(*node.table).tasks, *read);
    return summary.lower.is_null()
               ? Predicate::True()
               : Predicate::And({Predicate::Test(Operator::kGreaterOrEqual, field_, {summary.lower}),
                                 Predicate::Test(Operator::kLessOrEqual, field_, {summary.upper})});
  }

  const iceberg::Field& field_;
  bool reads_metrics_;
  const Context& context_;
};

}  // namespace

Predicate RowsJoined(const ExpressionPtr& condition, const Relation& scan, const Relation& source,
                     const Context& context) {
  const iceberg::PartitionSpec& spec = std::get<TableScan>(scan.node).table->metadata->spec();
  Equalities equalities;
  FindEqualities(*condition, equalities);
  std::vector<Predicate> bounds;
  for (const auto& [column, value] : equalities) {
    const iceberg::Field* field = FieldRead(*column, scan);
    if (field != nullptr && !field->type.is_floating() && !field->type.is_nested()) {
      const bool partitions = std::ranges::contains(spec.fields, field->id, &iceberg::PartitionField::source_id);
      bounds.push_back(Bounder(*field, partitions, context).Of(value, source));
    }
  }
  return Predicate::And(std::move(bounds));
}

}  // namespace varve::analyzer
