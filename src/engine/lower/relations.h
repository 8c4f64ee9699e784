#pragma once

#include "analyzer/plan.h"
#include "engine/lower/expressions.h"

namespace varve::engine {

/// What a query selects: the relation's columns, what they are matched or ordered by, or only a constant.
enum class Outputs : uint8_t { kColumns, kKeys, kOrderedKeys, kNone };

/// What either side of IN, ANY or ALL is compared by.
Term QuantifiedKey(Builder& builder, Term term, bool ordered);

duckdb::unique_ptr<duckdb::QueryNode> LowerQuery(ExpressionLowering& expressions, const analyzer::Relation& relation,
                                                 Outputs outputs = Outputs::kColumns);

}  // namespace varve::engine
