#include "analyzer/context.h"

#include <utility>

#include "analyzer/plan_builder.h"
#include "analyzer/plan_walk.h"
#include "sql/parser.h"

namespace varve::analyzer {
namespace {

/// Views and the queries of WITH add to the depth that the parser has seen.
constexpr int kMaxNesting = 2 * sql::kMaxDepth;

}  // namespace

Context::Nesting::Nesting(Context& context, Position position, int levels) : context_(context), levels_(levels) {
  context.depth_ += levels;
  if (context.depth_ > kMaxNesting) {
    Fail(ErrorKind::kStackOverflow, position,
         "Statement is nested more than {} levels deep, counting its views and WITH queries", kMaxNesting);
  }
}

Context::Context(Environment& environment)
    : environment_(environment), names_{environment.facts().catalog, environment.facts().schema} {}

int Context::NewId() {
  if (last_id_ == kMaxIds) {
    Fail(ErrorKind::kQueryTextTooLarge,
         "Statement is too large: with its views and functions expanded, it has over {} parts", kMaxIds);
  }
  return ++last_id_;
}

Column Context::NewColumn(Type type) { return {NewId(), std::move(type)}; }

std::vector<Column> Context::NewColumns(std::vector<Column> columns) {
  for (Column& column : columns) {
    column.id = NewId();
  }
  return columns;
}

std::vector<Column> Context::ColumnsFor(const std::vector<ExpressionPtr>& expressions) {
  std::vector<Column> columns;
  columns.reserve(expressions.size());
  for (const ExpressionPtr& expression : expressions) {
    columns.push_back(NewColumn(expression->type));
  }
  return columns;
}

RelationPtr Context::Compute(const RelationPtr& input, std::vector<ExpressionPtr> expressions) {
  std::vector<Column> columns = ColumnsFor(expressions);
  return MakeRelation(std::move(columns), Project{input, std::move(expressions)});
}

Value Context::Evaluate(const Expression& constant, Position position) const {
  try {
    const Value* literal = LiteralValue(constant);
    return literal != nullptr ? *literal : environment_.Evaluate(constant);
  } catch (const Error& error) {
    throw error.At(position);
  }
}

}  // namespace varve::analyzer
