#pragma once

#include "analyzer/context.h"
#include "analyzer/scope.h"
#include "sql/query.h"

namespace varve::analyzer {

/// `outer` has the columns that it may be correlated with, and may be null.
Source AnalyzeFrom(const sql::Relation& relation, Context& context, const Scope* outer);

/// `source` under another table name and, if any are given, other column names.
Source Rename(Source source, const sql::Identifier& alias, const std::vector<sql::Identifier>& columns);

}  // namespace varve::analyzer
