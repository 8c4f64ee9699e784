#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "analyzer/plan.h"
#include "engine/engine.h"
#include "engine/functions/kernel.h"

namespace duckdb {
class Expression;
}

namespace varve::engine {

/// A lowered expression: a constant, or one of DuckDB's bound expressions. A copy computes its value again.
class Term {
 public:
  Term(analyzer::Type type, Value constant);
  Term(analyzer::Type type, std::unique_ptr<duckdb::Expression> expression);
  Term(const Term& other);
  Term(Term&& other) noexcept;
  Term& operator=(Term other) noexcept;
  ~Term();

  const analyzer::Type& type() const { return type_; }

  /// Null unless the term is a constant. Whatever can be computed without failing already has been.
  const Value* constant() const { return expression_ ? nullptr : &constant_; }

  /// Null if the term is a constant.
  const duckdb::Expression* expression() const { return expression_.get(); }

  std::unique_ptr<duckdb::Expression> Release() &&;

 private:
  analyzer::Type type_;
  Value constant_;
  std::unique_ptr<duckdb::Expression> expression_;
};

using Terms = std::vector<Term>;

/// A list of the terms, which unlike a braced one moves those that can be moved.
template <typename... Each>
Terms TermsOf(Each&&... each) {
  Terms terms;
  (terms.push_back(std::forward<Each>(each)), ...);
  return terms;
}

/// Makes terms from terms, for one statement.
class Builder {
 public:
  explicit Builder(Connection::State& connection) : connection_(connection) {}

  const StatementContext& statement() const;

  /// A call of a kernel. EXPLAIN shows `name`.
  Term Apply(std::string_view name, const Kernel& kernel, const analyzer::Type& result, Terms arguments);

  /// A call of DuckDB's function or operator. Its errors reach users only as a kind with a general message, so use
  /// it where it cannot fail.
  Term Builtin(std::string_view name, const analyzer::Type& result, Terms arguments);

  /// DuckDB's own cast, which its optimizer sees through, and which is nothing at all where both types are held
  /// alike. For casts that cannot fail and are exact.
  Term Convert(Term term, const analyzer::Type& type);

  /// As SQL's, with Trino's meaning.
  Term Compare(analyzer::Comparison comparison, Term left, Term right);
  Term If(Term condition, Term then, Term otherwise);
  Term And(Terms terms);
  Term Or(Terms terms);
  Term Not(Term term);
  Term IsNull(Term term);
  Term Coalesce(Terms terms);
  Term Try(Term term);
  Term Array(const analyzer::Type& type, Terms elements);
  Term Row(const analyzer::Type& type, Terms fields);
  Term Field(Term row, size_t index);

  Connection::State& connection() const { return connection_; }

 private:
  Connection::State& connection_;
};

}  // namespace varve::engine
