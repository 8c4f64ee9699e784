#pragma once

#include <functional>
#include <vector>

#include "analyzer/context.h"
#include "analyzer/plan.h"
#include "analyzer/scope.h"
#include "sql/query.h"

namespace varve::analyzer {

/// `outer` has the columns that it may be correlated with, and may be null. A column without a name has an empty one.
Query Analyze(const sql::Query& query, Context& context, const Scope* outer);

/// A relation of new columns that `map` makes from each row of `input`, which it replaces. Where the row's values are
/// literals, as those of VALUES mostly are, `map` gets to see them.
RelationPtr MapRows(const RelationPtr& input, Context& context,
                    const std::function<std::vector<ExpressionPtr>(const std::vector<ExpressionPtr>&)>& map);

/// `input` with its columns cast to `types`.
RelationPtr CoerceColumns(const RelationPtr& input, const std::vector<Type>& types, Context& context);

/// Types as a list for a message.
std::string ListTypes(const std::vector<Type>& types);
std::vector<Type> TypesOf(const Relation& relation);

}  // namespace varve::analyzer
