#pragma once

#include <deque>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/statement/select_statement.hpp>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "analyzer/plan.h"
#include "engine/functions/term.h"
#include "engine/lower/embedding.h"

namespace varve::engine {

/// Stands between a name's stem, which EXPLAIN shows, and the number that makes it unique.
inline constexpr char kNumberMark = '\x1F';

/// What to call the value of `item`: what it or the column that it reads was called before.
std::string_view StemOf(const duckdb::ParsedExpression& item);

/// How a column is spelled in the SELECT that is being built.
struct Spelling {
  /// Null for a column of a subquery that nothing has read yet. The first reader adds `inner` to the select list of
  /// `subquery`, so that a subquery passes on only the columns that are used.
  Parsed expression;
  duckdb::SelectNode* subquery = nullptr;
  Spelling* inner = nullptr;
};

/// Lowers the expressions of one query, and knows what each column is called meanwhile.
class ExpressionLowering : public Builder {
 public:
  using Builder::Builder;

  Term Lower(const analyzer::Expression& expression);
  Terms LowerEach(std::span<const analyzer::ExpressionPtr> expressions);

  /// These are for where false and NULL are alike. The first is the whole of a WHERE or an ON, which the optimizer
  /// takes apart; the second is any other, such as a WHEN.
  Term LowerFilter(const analyzer::Expression& condition);
  Term LowerCondition(const analyzer::Expression& condition);

  /// A term whose value is something that DuckDB's binder resolves.
  Term Input(const analyzer::Type& type, Parsed expression);
  Term Read(const analyzer::Column& column);
  Parsed Embed(Term term);

  /// A name that nothing else in the query has.
  duckdb::Identifier NewName(std::string_view stem);

  Spelling* NewSpelling(Spelling spelling) { return &spellings_.emplace_back(std::move(spelling)); }
  void Define(analyzer::ColumnId id, Spelling* spelling) { columns_[id] = spelling; }
  void Define(analyzer::ColumnId id, Parsed expression) { Define(id, NewSpelling({std::move(expression)})); }
  Spelling* SpellingOf(analyzer::ColumnId id) const;
  Parsed Spell(Spelling& spelling);

  /// What the columns of each WITH query are called.
  std::unordered_map<int, std::vector<std::string>> with_stems;

 private:
  Term Lower(const analyzer::Form& form, const analyzer::Type& type);
  Term Lower(const analyzer::Subquery& subquery, const analyzer::Type& type);
  Term LowerLogic(const analyzer::Expression& expression, bool null_is_false);
  Term LowerCase(std::span<const analyzer::ExpressionPtr> operands);
  Term LowerLambda(std::span<const analyzer::Column> parameters, const analyzer::Expression& body);
  Term LowerLet(const analyzer::Let& let);
  Term ShortCircuit(Term logic);

  std::deque<Spelling> spellings_;
  std::unordered_map<analyzer::ColumnId, Spelling*> columns_;
  /// What the terms' placeholders stand for. Null for a lambda's parameter.
  std::vector<Parsed> inputs_;
  std::unordered_map<analyzer::ColumnId, Term> parameters_;
  int names_ = 0;
};

duckdb::unique_ptr<duckdb::SelectStatement> ToStatement(duckdb::unique_ptr<duckdb::QueryNode> query);

/// A call of DuckDB's function, for its binder to resolve.
Parsed ParsedCall(std::string_view name, Parsed argument);

}  // namespace varve::engine
