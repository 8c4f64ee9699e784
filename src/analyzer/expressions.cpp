#include "analyzer/expressions.h"

#include <algorithm>
#include <utility>

#include "analyzer/calls.h"
#include "analyzer/coercion.h"
#include "analyzer/grouping.h"
#include "analyzer/iceberg_types.h"
#include "analyzer/json_calls.h"
#include "analyzer/literals.h"
#include "analyzer/overloads.h"
#include "analyzer/parameter_types.h"
#include "analyzer/plan_walk.h"
#include "analyzer/subqueries.h"
#include "analyzer/type_rules.h"
#include "base/text.h"
#include "sql/parser.h"

namespace varve::analyzer {
namespace {

using sql::Operator;

/// The type with varchar in place of each map's key, if there is a cast from that or, with `written`, to it.
Type WithTextKeys(Type type, bool written) {
  for (Type& child : type.children) {
    child = WithTextKeys(child, written);
  }
  if (type.kind == TypeKind::kMap &&
      (written ? CanCast(type.children[0], Type::Varchar()) : CanCast(Type::Varchar(), type.children[0]))) {
    type.children[0] = Type::Varchar();
  }
  return type;
}

[[noreturn]] void FailCast(const Type& from, const Type& to, Position position) {
  if ((from.kind == TypeKind::kJson || to.kind == TypeKind::kJson) &&
      CanCast(WithTextKeys(from, true), WithTextKeys(to, false))) {
    Fail(ErrorKind::kInvalidCastArgument, position, "Cannot cast {} to {}: keys must be varchar, numbers or booleans",
         from.ToString(), to.ToString());
  }
  Fail(ErrorKind::kTypeMismatch, position, "Cannot cast {} to {}", from.ToString(), to.ToString());
}

/// Trino tries each field of a ROW(...) on its own, unless the row is to have names.
ExpressionPtr TryCast(const ExpressionPtr& operand, const Type& type) {
  const auto* row = std::get_if<Form>(&operand->node);
  if (row == nullptr || row->kind != Form::Kind::kRow || type.kind != TypeKind::kRow ||
      !std::ranges::all_of(type.names, &std::string::empty)) {
    return Coerce(operand, type, Cast::Mode::kTry);
  }
  Expressions fields;
  fields.reserve(row->operands.size());
  for (const ExpressionPtr& field : row->operands) {
    fields.push_back(TryCast(field, type.children[fields.size()]));
  }
  return Coerce(MakeRow(std::move(fields)), type);
}

/// Analyzes one node. Each overload takes one kind.
class NodeAnalyzer {
 public:
  NodeAnalyzer(const Site& site, Position position) : site_(site), context_(site.context), position_(position) {}

  ExpressionPtr operator()(const sql::Literal& node) const { return AnalyzeLiteral(node, position_); }
  ExpressionPtr operator()(const sql::IntervalLiteral& node) const { return AnalyzeLiteral(node, position_); }
  ExpressionPtr operator()(const sql::TypedLiteral& node) const {
    return AnalyzeLiteral(node, position_, context_.environment());
  }

  ExpressionPtr operator()(const sql::Parameter& node) const {
    const std::span<const sql::ExpressionPtr> parameters = context_.environment().parameters();
    return std::cmp_less(node.index, parameters.size())
               ? AnalyzeConstant(*parameters[node.index], context_, "A parameter")
               : ParameterTypes::Placeholder(node.index);
  }

  ExpressionPtr operator()(const sql::ColumnReference& node) const {
    if (ExpressionPtr found = site_.scope->Find(node.name)) {
      return found;
    }
    if (site_.constant) {
      Fail(ErrorKind::kExpressionNotConstant, position_, "{} must be constant, but refers to column '{}'", site_.clause,
           node.name.ToString());
    }
    site_.scope->FailNotFound(node.name);
  }

  ExpressionPtr operator()(const sql::FieldAccess& node) const {
    const ExpressionPtr row = Analyze(*node.base, site_);
    if (ExpressionPtr field = FindRowField(row, node.field)) {
      return field;
    }
    Fail(ErrorKind::kColumnNotFound, node.field.position, "Field '{}' cannot be resolved in {}{}", node.field.text,
         row->type.ToString(), DidYouMean(node.field.Folded(), row->type.names));
  }

  ExpressionPtr operator()(const sql::Operation& node) const {
    if (node.op == Operator::kGrouping) {
      return AnalyzeGroupingOperation(node.operands, position_, site_);
    }
    return Operate(node, AnalyzeAll(node.operands, site_));
  }

  ExpressionPtr operator()(const sql::Call& node) const { return AnalyzeCall(node, position_, site_); }

  ExpressionPtr operator()(const sql::Cast& node) const {
    const ExpressionPtr operand = Analyze(*node.operand, site_);
    const Type type = TargetOf(node);
    if (!CanCast(operand->type, type)) {
      FailCast(operand->type, type, position_);
    }
    return node.is_try ? TryCast(operand, type) : Coerce(operand, type, Cast::Mode::kPlain);
  }

  ExpressionPtr operator()(const sql::Case& node) const {
    Expressions tests;
    Expressions results;
    if (node.operand) {
      tests.push_back(Analyze(*node.operand, site_));
    }
    for (const sql::Case::Branch& branch : node.branches) {
      const ExpressionPtr when = Analyze(*branch.when, site_);
      tests.push_back(node.operand ? when : CoerceToBoolean(when, "CASE WHEN clause", branch.when->position));
      results.push_back(Analyze(*branch.then, site_));
    }
    results.push_back(node.otherwise ? Analyze(*node.otherwise, site_) : MakeNull());
    Unify(results, "CASE results", position_);

    const auto make_case = [&](const ExpressionPtr& value) {
      Expressions operands;
      for (size_t i = 0; i < node.branches.size(); ++i) {
        operands.push_back(value ? MakeComparison(Comparison::kEqual, value, tests[i + 1]) : tests[i]);
        operands.push_back(results[i]);
      }
      operands.push_back(results.back());
      return MakeCase(std::move(operands));
    };
    if (!node.operand) {
      return make_case(nullptr);
    }
    UnifyForComparison(tests, Comparison::kEqual, context_.facts(), position_);
    return Reuse(tests.front(), context_, make_case);
  }

  ExpressionPtr operator()(const sql::Lambda& /*node*/) const {
    Fail(ErrorKind::kTypeMismatch, position_, "Lambda expression should always be used inside a function");
  }

  ExpressionPtr operator()(const sql::Subquery& node) const { return AnalyzeSubquery(node, position_, site_); }

  ExpressionPtr operator()(const sql::JsonCall& node) const { return AnalyzeJsonCall(node, position_, site_); }

 private:
  static Type TargetOf(const sql::Cast& cast) {
    try {
      return ResolveType(cast.type);
    } catch (const Error& error) {
      // Trino reports a cast to an unknown type as a mismatch.
      const bool unknown = error.kind() == ErrorKind::kTypeNotFound;
      throw Error(unknown ? ErrorKind::kTypeMismatch : error.kind(), error.what(), error.position());
    }
  }

  ExpressionPtr Operate(const sql::Operation& node, Expressions operands) const {
    switch (node.op) {
      case Operator::kPlus:
        return Plus(operands[0]);
      case Operator::kNegate:
        return Bind("$negate", operands);
      case Operator::kAdd:
        return Bind("$add", operands);
      case Operator::kSubtract:
        return Bind("$subtract", operands);
      case Operator::kMultiply:
        return Bind("$multiply", operands);
      case Operator::kDivide:
        return Bind("$divide", operands);
      case Operator::kModulus:
        return Bind("$modulus", operands);
      case Operator::kLike:
        return Bind("$like", operands);
      case Operator::kNot:
        return Logic(Form::Kind::kNot, node, std::move(operands));
      case Operator::kAnd:
        return Logic(Form::Kind::kAnd, node, std::move(operands));
      case Operator::kOr:
        return Logic(Form::Kind::kOr, node, std::move(operands));
      case Operator::kIsNull:
        return MakeTest(Form::Kind::kIsNull, std::move(operands));
      case Operator::kBetween:
        return Between(std::move(operands));
      case Operator::kIn:
        UnifyForComparison(operands, Comparison::kEqual, context_.facts(), position_);
        return MakeTest(Form::Kind::kIn, std::move(operands));
      case Operator::kSubscript:
        return operands[0]->type.kind == TypeKind::kRow ? RowSubscript(operands[0], *operands[1])
                                                        : Bind("$subscript", operands);
      case Operator::kAtTimeZone:
        return AtTimeZone(operands);
      case Operator::kArray:
        return ArrayOf(std::move(operands));
      case Operator::kRow:
        return MakeRow(std::move(operands));
      default:
        UnifyForComparison(operands, ComparisonOf(node.op), context_.facts(), position_);
        return MakeComparison(ComparisonOf(node.op), operands[0], operands[1]);
    }
  }

  ExpressionPtr Bind(std::string_view name, const Expressions& operands) const {
    return BindCall(context_.functions(), name, operands, position_);
  }

  ExpressionPtr Plus(const ExpressionPtr& operand) const {
    if (!IsNumber(operand->type)) {
      Fail(ErrorKind::kTypeMismatch, position_, "Unary '+' cannot be applied to {}", operand->type.ToString());
    }
    return operand;
  }

  static ExpressionPtr Logic(Form::Kind kind, const sql::Operation& node, Expressions operands) {
    for (size_t i = 0; i < operands.size(); ++i) {
      operands[i] = CoerceToBoolean(operands[i], "Logical expression term", node.operands[i]->position);
    }
    return MakeTest(kind, std::move(operands));
  }

  ExpressionPtr Between(Expressions operands) const {
    UnifyForComparison(operands, Comparison::kLessOrEqual, context_.facts(), position_);
    return Reuse(operands[0], context_, [&](const ExpressionPtr& value) {
      return MakeTest(Form::Kind::kAnd, {MakeComparison(Comparison::kGreaterOrEqual, value, operands[1]),
                                         MakeComparison(Comparison::kLessOrEqual, value, operands[2])});
    });
  }

  ExpressionPtr RowSubscript(const ExpressionPtr& row, const Expression& index) const {
    const Value* number = LiteralValue(index);
    if (number == nullptr || number->is_null() || !IsInteger(index.type)) {
      Fail(ErrorKind::kExpressionNotConstant, position_, "Subscript expression on ROW requires a constant index");
    }
    if (number->integer() < 1 || std::cmp_greater(number->integer(), row->type.children.size())) {
      Fail(ErrorKind::kInvalidFunctionArgument, position_, "Subscript index out of bounds: {}, must be from 1 to {}",
           number->integer(), row->type.children.size());
    }
    return MakeField(row, number->integer() - 1);
  }

  ExpressionPtr AtTimeZone(const Expressions& operands) const {
    const Type& type = operands[0]->type;
    if (type.kind == TypeKind::kDate || !(HasDate(type) || IsTimeOfDay(type))) {
      Fail(ErrorKind::kTypeMismatch, position_, "AT TIME ZONE takes a time or timestamp, not {}", type.ToString());
    }
    return Bind("$at_time_zone", operands);
  }

  ExpressionPtr ArrayOf(Expressions elements) const {
    Type element = Unify(elements, "ARRAY elements", position_);
    return MakeExpression(Type::Array(std::move(element)), Form{Form::Kind::kArray, std::move(elements)});
  }

  const Site& site_;
  Context& context_;
  Position position_;
};

/// A chain of queries can wrap or double a type at each step, so that it grows far past the text that makes it.
void CheckTypeSize(const Type& type, Position position, int depth, int& parts) {
  constexpr int kMaxParts = 20'000;
  if (depth > sql::kMaxDepth) {
    Fail(ErrorKind::kStackOverflow, position, "This type is nested deeper than the limit of {} levels", sql::kMaxDepth);
  }
  if (++parts > kMaxParts) {
    Fail(ErrorKind::kQueryTextTooLarge, position, "This type has more than the limit of {} parts", kMaxParts);
  }
  for (const Type& child : type.children) {
    CheckTypeSize(child, position, depth + 1, parts);
  }
}

}  // namespace

ExpressionPtr Analyze(const sql::Expression& expression, const Site& site) {
  const Context::Nesting nesting(site.context, expression.position);
  ExpressionPtr analyzed = std::visit(NodeAnalyzer(site, expression.position), expression.node);
  int parts = 0;
  CheckTypeSize(analyzed->type, expression.position, 0, parts);
  return analyzed;
}

Expressions AnalyzeAll(const std::vector<sql::ExpressionPtr>& expressions, const Site& site) {
  Expressions analyzed;
  analyzed.reserve(expressions.size());
  for (const sql::ExpressionPtr& expression : expressions) {
    analyzed.push_back(Analyze(*expression, site));
  }
  return analyzed;
}

ExpressionPtr AnalyzeCondition(const sql::ExpressionPtr& condition, const Site& site) {
  return condition ? JoinOnEquality(CoerceToBoolean(Analyze(*condition, site), site.clause, condition->position))
                   : nullptr;
}

ExpressionPtr AnalyzeConstant(const sql::Expression& expression, Context& context, std::string_view what) {
  const Scope nothing;
  return Analyze(expression, {.context = context, .scope = &nothing, .clause = what, .constant = true});
}

Comparison ComparisonOf(Operator op) {
  static_assert(std::to_underlying(Operator::kIsDistinctFrom) - std::to_underlying(Operator::kEqual) ==
                std::to_underlying(Comparison::kDistinct));
  return static_cast<Comparison>(std::to_underlying(op) - std::to_underlying(Operator::kEqual));
}

SortKey MakeSortKey(ExpressionPtr key, const sql::SortItem& item) {
  if (!IsOrderable(key->type)) {
    Fail(ErrorKind::kTypeMismatch, item.key->position,
         "Type {} is not orderable, and therefore cannot be used in ORDER BY", key->type.ToString());
  }
  return {std::move(key), item.descending, item.nulls_first};
}

ExpressionPtr Reuse(const ExpressionPtr& value, Context& context,
                    const std::function<ExpressionPtr(const ExpressionPtr&)>& body) {
  // Copies are what the optimizer understands best, but copies of copies would grow exponentially.
  constexpr int kMaxCopiedNodes = 32;
  int nodes = 0;
  const auto is_too_much = [&](const Expression& part) {
    return ++nodes > kMaxCopiedNodes || std::holds_alternative<Lambda>(part.node) ||
           std::holds_alternative<Let>(part.node);
  };
  if (!Contains(*value, is_too_much) && IsDeterministic(*value)) {
    return body(value);
  }
  const Column name = context.NewColumn(value->type);
  const ExpressionPtr result = body(MakeReference(name));
  return MakeExpression(result->type, Let{name.id, value, result});
}

}  // namespace varve::analyzer
