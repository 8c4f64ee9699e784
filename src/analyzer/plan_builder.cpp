#include "analyzer/plan_builder.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace varve::analyzer {

ExpressionPtr MakeExpression(Type type, decltype(Expression::node) node) {
  return std::make_shared<const Expression>(std::move(type), std::move(node));
}

ExpressionPtr MakeLiteral(Type type, Value value) { return MakeExpression(std::move(type), Literal{std::move(value)}); }

ExpressionPtr MakeNull(Type type) { return MakeLiteral(std::move(type), {}); }

ExpressionPtr MakeBoolean(bool value) { return MakeLiteral({TypeKind::kBoolean}, value); }

ExpressionPtr MakeBigint(int64_t value) { return MakeLiteral({TypeKind::kBigint}, value); }

ExpressionPtr MakeText(std::string text) { return MakeLiteral(Type::Varchar(), std::move(text)); }

ExpressionPtr MakeReference(const Column& column) { return MakeExpression(column.type, ColumnRef{column.id}); }

Expressions MakeReferences(const std::vector<Column>& columns) {
  Expressions references(columns.size());
  std::ranges::transform(columns, references.begin(), MakeReference);
  return references;
}

ExpressionPtr MakeField(const ExpressionPtr& row, size_t index) {
  return MakeExpression(row->type.children[index], FieldOf{row, index});
}

ExpressionPtr MakeRow(Expressions fields) {
  std::vector<Type> types;
  for (const ExpressionPtr& field : fields) {
    types.push_back(field->type);
  }
  return MakeExpression(Type::Row(std::move(types), {}), Form{Form::Kind::kRow, std::move(fields)});
}

ExpressionPtr MakeLambda(std::vector<Column> parameters, ExpressionPtr body) {
  Type type{TypeKind::kFunction};
  for (const Column& parameter : parameters) {
    type.children.push_back(parameter.type);
  }
  type.children.push_back(body->type);
  return MakeExpression(std::move(type), Lambda{std::move(parameters), std::move(body)});
}

ExpressionPtr MakeComparison(Comparison comparison, ExpressionPtr left, ExpressionPtr right) {
  return MakeExpression({TypeKind::kBoolean}, Compare{comparison, std::move(left), std::move(right)});
}

ExpressionPtr MakeTest(Form::Kind kind, Expressions operands) {
  if ((kind == Form::Kind::kAnd || kind == Form::Kind::kOr) && operands.size() == 1) {
    return operands.front();
  }
  return MakeExpression({TypeKind::kBoolean}, Form{kind, std::move(operands)});
}

ExpressionPtr MakeNot(ExpressionPtr operand) { return MakeTest(Form::Kind::kNot, {std::move(operand)}); }

ExpressionPtr MakeCase(Expressions operands) {
  Type type = operands.back()->type;
  return MakeExpression(std::move(type), Form{Form::Kind::kCase, std::move(operands)});
}

RelationPtr MakeRelation(std::vector<Column> columns, decltype(Relation::node) node) {
  return std::make_shared<const Relation>(std::move(columns), std::move(node));
}

RelationPtr MakeFilter(const RelationPtr& input, ExpressionPtr condition) {
  return condition ? MakeRelation(input->columns, Filter{input, std::move(condition)}) : input;
}

RelationPtr MakeJoin(Join::Kind kind, const RelationPtr& left, const RelationPtr& right, ExpressionPtr condition) {
  return MakeRelation(Concatenate(left->columns, right->columns), Join{kind, left, right, std::move(condition)});
}

RelationPtr Extend(const RelationPtr& input, const std::vector<Column>& columns, const Expressions& expressions) {
  return MakeRelation(Concatenate(input->columns, columns),
                      Project{input, Concatenate(MakeReferences(input->columns), expressions)});
}

RelationPtr Keep(const RelationPtr& input, const std::vector<Column>& columns) {
  if (std::ranges::equal(input->columns, columns, {}, &Column::id, &Column::id)) {
    return input;
  }
  return MakeRelation(columns, Project{input, MakeReferences(columns)});
}

}  // namespace varve::analyzer
