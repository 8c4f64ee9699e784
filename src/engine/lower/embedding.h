#pragma once

// Relations reach DuckDB as its parsed tree, so that it plans their joins and subqueries. Expressions are already
// typed, and reach it bound. Each rides in the parsed tree as a call of one function, whose arguments are the
// expression's number and its inputs: the columns, subqueries and aggregates that only DuckDB's binder can resolve.
// Binding the call yields the expression with those put in place.

#include <duckdb/main/database.hpp>
#include <duckdb/parser/parsed_expression.hpp>
#include <vector>

#include "engine/functions/bound.h"

namespace varve::engine {

using Parsed = duckdb::unique_ptr<duckdb::ParsedExpression>;

struct Accumulation;

/// The expressions of one statement.
class BoundObjects {
 public:
  /// `expression` reads `inputs` through BoundReferenceExpressions, each just once.
  Parsed Embed(Bound expression, duckdb::vector<Parsed> inputs);

  const duckdb::Expression& at(size_t number) const { return *expressions_.at(number); }

  std::vector<std::shared_ptr<const Accumulation>> accumulations;

 private:
  std::vector<Bound> expressions_;
};

void RegisterEmbedding(duckdb::DatabaseInstance& database);

}  // namespace varve::engine
