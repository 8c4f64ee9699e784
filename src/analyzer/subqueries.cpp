#include "analyzer/subqueries.h"

#include <algorithm>
#include <utility>

#include "analyzer/coercion.h"
#include "analyzer/literals.h"
#include "analyzer/overloads.h"
#include "analyzer/plan_walk.h"
#include "analyzer/queries.h"
#include "analyzer/type_rules.h"

namespace varve::analyzer {
namespace {

/// Whether a value other than NULL can fail to equal itself. Subquery::Kind::kAny takes it that none does.
bool HasUnequalValues(const Type& type) { return IsFloating(type) || IsNested(type); }

ExpressionPtr EqualsItself(const ExpressionPtr& value) { return MakeComparison(Comparison::kEqual, value, value); }

/// An array of just `row`, or NULL if that is. The engine cannot look for a bare row in a correlated subquery.
ExpressionPtr InArray(const ExpressionPtr& row) {
  const Type type = Type::Array(row->type);
  return MakeCase(
      {MakeTest(Form::Kind::kIsNull, {row}), MakeNull(type), MakeExpression(type, Form{Form::Kind::kArray, {row}})});
}

class SubqueryAnalyzer {
 public:
  SubqueryAnalyzer(const Site& site, Position position) : site_(site), context_(site.context), position_(position) {}

  ExpressionPtr Run(const sql::Subquery& node) {
    const RelationPtr rows = RowsOf(*node.query);
    if (node.kind == sql::Subquery::Kind::kExists) {
      return MakeExpression({TypeKind::kBoolean}, Subquery{Subquery::Kind::kExists, rows});
    }
    const RelationPtr values = rows->columns.size() == 1 ? rows : Derive(rows, "row", [&] {
      return context_.Compute(rows, {MakeRow(MakeReferences(rows->columns))});
    });
    return node.kind == sql::Subquery::Kind::kScalar ? Scalar(values) : Quantify(node, values);
  }

 private:
  RelationPtr RowsOf(const sql::Query& subquery) {
    if (site_.constant) {
      Fail(ErrorKind::kExpressionNotConstant, position_, "{} must be constant, but contains a subquery", site_.clause);
    }
    if (site_.within == Site::Within::kLambda) {
      Fail(ErrorKind::kNotSupported, position_, "A lambda expression or a function cannot contain subqueries");
    }
    std::map<std::string, RelationPtr>& known = site_.scope->subqueries;
    if (const auto found = known.find(subquery.spelling); found != known.end()) {
      return found->second;
    }
    const Scope outer{.parent = site_.scope,
                      .grouping = site_.within == Site::Within::kAggregate ? nullptr : site_.grouping};
    RelationPtr rows = Analyze(subquery, context_, &outer).relation;
    correlated_ = outer.passed;
    if (!correlated_ && !subquery.spelling.empty()) {
      known.emplace(subquery.spelling, rows);
    }
    return rows;
  }

  /// What `make` gives, which is `rows` as `form`: the same relation each time for the same `rows`.
  RelationPtr Derive(const RelationPtr& rows, std::string_view form, const std::function<RelationPtr()>& make) const {
    RelationPtr& derived = site_.scope->subqueries[fmt::format("#{} {}", rows->columns[0].id, form)];
    if (!derived) {
      derived = make();
    }
    return derived;
  }

  static ExpressionPtr Scalar(const RelationPtr& values) {
    return MakeExpression(values->columns[0].type, Subquery{Subquery::Kind::kScalar, values});
  }

  /// `x op ALL (values)` is `NOT (x opposite ANY (values))`, unless there are values that compare with nothing.
  ExpressionPtr Quantify(const sql::Subquery& node, RelationPtr values) const {
    const Type value_type = values->columns[0].type;
    ExpressionPtr operand = ReadTextAs(Analyze(*node.operand, site_), value_type, position_);
    const Comparison comparison = ComparisonOf(node.comparison);
    const Type type = ComparisonType(CheckComparable(operand->type, comparison, value_type, position_));
    operand = Coerce(operand, type);
    values = Derive(values, type.ToString(), [&] { return CoerceColumns(values, {type}, context_); });
    const bool all = node.kind == sql::Subquery::Kind::kAll;
    const Comparison some = all ? Opposite(comparison) : comparison;
    if (HasUnequalValues(type) && some > Comparison::kNotEqual) {
      return CompareWithExtreme(operand, comparison, all, values);
    }
    if (HasUnequalValues(type) && some == Comparison::kNotEqual && IsOrderable(type)) {
      const ExpressionPtr same = Reuse(operand, context_, [&](const ExpressionPtr& value) {
        return MakeTest(Form::Kind::kAnd, {CompareWithExtreme(value, Comparison::kLessOrEqual, true, values),
                                           CompareWithExtreme(value, Comparison::kGreaterOrEqual, true, values)});
      });
      return all ? same : MakeNot(same);
    }
    if (correlated_ && type.kind == TypeKind::kRow) {
      operand = Reuse(operand, context_, InArray);
      values = context_.Compute(values, {InArray(MakeReference(values->columns[0]))});
    }
    ExpressionPtr any = MakeExpression({TypeKind::kBoolean}, Subquery{Subquery::Kind::kAny, values, operand, some});
    if (HasUnequalValues(type) && correlated_ && IsDeterministic(*operand)) {
      const ExpressionPtr may_match =
          MakeTest(Form::Kind::kOr, {MakeTest(Form::Kind::kIsNull, {operand}), EqualsItself(operand)});
      any = MakeCase({may_match, any, MakeBoolean(false)});
    }
    return all ? MakeNot(any) : any;
  }

  /// A row of the greatest or least of `values`, how many are not NULL, and how many there are.
  RelationPtr Summarize(const RelationPtr& values, std::string_view extreme) const {
    const FunctionRegistry& functions = context_.functions();
    const Expressions column = MakeReferences(values->columns);
    const Expressions calls{BindCall(functions, extreme, column, position_), BindCall(functions, "count", column),
                            BindCall(functions, "count", Expressions{})};
    Aggregate aggregate{values};
    for (const ExpressionPtr& call : calls) {
      aggregate.calls.push_back({std::get<Call>(call->node)});
    }
    const RelationPtr row = MakeRelation(context_.ColumnsFor(calls), std::move(aggregate));
    return context_.Compute(row, {MakeRow(MakeReferences(row->columns))});
  }

  ExpressionPtr CompareWithExtreme(const ExpressionPtr& operand, Comparison comparison, bool all,
                                   const RelationPtr& values) const {
    const std::string_view extreme = all == (comparison >= Comparison::kGreater) ? "max" : "min";
    const RelationPtr row = Derive(values, extreme, [&] { return Summarize(values, extreme); });
    return Reuse(Scalar(row), context_, [&](const ExpressionPtr& summary) {
      const ExpressionPtr rows = MakeField(summary, 2);
      const ExpressionPtr unless_nulls = MakeCase({MakeComparison(Comparison::kEqual, MakeField(summary, 1), rows),
                                                   MakeBoolean(all), MakeNull({TypeKind::kBoolean})});
      return MakeCase({MakeComparison(Comparison::kEqual, rows, MakeBigint(0)), MakeBoolean(all),
                       MakeTest(all ? Form::Kind::kAnd : Form::Kind::kOr,
                                {MakeComparison(comparison, operand, MakeField(summary, 0)), unless_nulls})});
    });
  }

  const Site& site_;
  Context& context_;
  Position position_;
  bool correlated_ = false;
};

}  // namespace

ExpressionPtr AnalyzeSubquery(const sql::Subquery& subquery, Position position, const Site& site) {
  return SubqueryAnalyzer(site, position).Run(subquery);
}

ExpressionPtr JoinOnEquality(const ExpressionPtr& condition) {
  if (const auto* form = std::get_if<Form>(&condition->node); form != nullptr && form->kind == Form::Kind::kAnd) {
    Expressions operands(form->operands.size());
    std::ranges::transform(form->operands, operands.begin(), JoinOnEquality);
    return MakeTest(Form::Kind::kAnd, std::move(operands));
  }
  const auto* in = std::get_if<Subquery>(&condition->node);
  if (in == nullptr || !in->operand || in->comparison != Comparison::kEqual || !HasUnequalValues(in->operand->type) ||
      !IsDeterministic(*in->operand)) {
    return condition;
  }
  return MakeTest(Form::Kind::kAnd, {EqualsItself(in->operand), condition});
}

}  // namespace varve::analyzer
