#include "analyzer/retype.h"

namespace varve::analyzer {
namespace {

Type Mapped(Type type, const std::function<Type(const Type&)>& leaf) {
  for (Type& child : type.children) {
    child = Mapped(child, leaf);
  }
  return type.children.empty() ? leaf(type) : type;
}

}  // namespace

Query Retype(const Query& query, const std::function<Type(const Type&)>& leaf) {
  std::vector<Column> columns;
  Project project{query.relation};
  for (const Column& column : query.relation->columns) {
    // The ids that analysis gives are never negative.
    columns.push_back({-1 - static_cast<int>(columns.size()), Mapped(column.type, leaf)});
    const auto value = std::make_shared<const Expression>(column.type, ColumnRef{column.id});
    project.expressions.push_back(columns.back().type == column.type
                                      ? value
                                      : std::make_shared<const Expression>(columns.back().type, Cast{value}));
  }
  return {std::make_shared<const Relation>(std::move(columns), std::move(project)), query.names};
}

}  // namespace varve::analyzer
