#pragma once

// Short ways to make the nodes of a typed tree. None of them checks or converts types.

#include <string>
#include <vector>

#include "analyzer/plan.h"

namespace varve::analyzer {

using Expressions = std::vector<ExpressionPtr>;

ExpressionPtr MakeExpression(Type type, decltype(Expression::node) node);
ExpressionPtr MakeLiteral(Type type, Value value);
ExpressionPtr MakeNull(Type type = {});
ExpressionPtr MakeBoolean(bool value);
ExpressionPtr MakeBigint(int64_t value);
/// An unbounded varchar.
ExpressionPtr MakeText(std::string text);
ExpressionPtr MakeReference(const Column& column);
Expressions MakeReferences(const std::vector<Column>& columns);
ExpressionPtr MakeField(const ExpressionPtr& row, size_t index);
ExpressionPtr MakeRow(Expressions fields);
ExpressionPtr MakeLambda(std::vector<Column> parameters, ExpressionPtr body);
ExpressionPtr MakeComparison(Comparison comparison, ExpressionPtr left, ExpressionPtr right);
/// A form that gives a boolean. AND and OR of one operand are that operand.
ExpressionPtr MakeTest(Form::Kind kind, Expressions operands);
ExpressionPtr MakeNot(ExpressionPtr operand);
/// Conditions and results in turn, then the result for when none holds.
ExpressionPtr MakeCase(Expressions operands);

RelationPtr MakeRelation(std::vector<Column> columns, decltype(Relation::node) node);
/// `input` itself if `condition` is null.
RelationPtr MakeFilter(const RelationPtr& input, ExpressionPtr condition);
RelationPtr MakeJoin(Join::Kind kind, const RelationPtr& left, const RelationPtr& right, ExpressionPtr condition);
/// The columns of `input`, then `columns` with the values of `expressions`.
RelationPtr Extend(const RelationPtr& input, const std::vector<Column>& columns, const Expressions& expressions);
/// Just these columns of `input`.
RelationPtr Keep(const RelationPtr& input, const std::vector<Column>& columns);

template <typename T>
std::vector<T> Concatenate(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace varve::analyzer
