#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/environment.h"
#include "analyzer/plan.h"
#include "base/error.h"

namespace varve::analyzer {

/// A query of a WITH clause, as those that read it see it.
struct NamedQuery {
  std::string name;
  int id = 0;
  /// Unset while it is being defined and may not yet be read.
  std::optional<Query> query;
  int references = 0;
};

/// A function of WITH FUNCTION.
struct InlineFunction {
  std::string name;
  std::vector<Column> parameters;
  ExpressionPtr body;
};

/// What the names of tables mean: the session's own, or a view's.
struct Namespace {
  std::optional<std::string> catalog;
  std::optional<std::string> schema;
  std::optional<std::string> view_owner;
  /// The innermost is last.
  std::vector<std::shared_ptr<NamedQuery>> named_queries;
  /// The views that are being expanded.
  std::vector<std::string> views;
  std::vector<InlineFunction> functions;
};

/// What lasts through the analysis of one statement. It is of no use after an error.
class Context {
 public:
  /// Counts levels of nesting while it lives, and refuses more than later layers can recurse through.
  class Nesting {
   public:
    Nesting(Context& context, Position position, int levels = 1);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { context_.depth_ -= levels_; }

   private:
    Context& context_;
    int levels_;
  };

  /// Views that read views, and lambdas in lambdas, could otherwise make a short statement take exponential time.
  static constexpr int kMaxIds = 200'000;

  explicit Context(Environment& environment);

  Environment& environment() const { return environment_; }
  const FunctionRegistry& functions() const { return environment_.functions(); }
  const SessionFacts& facts() const { return environment_.facts(); }
  Namespace& names() { return names_; }

  int NewId();
  Column NewColumn(Type type);
  /// Of the same types, under new ids.
  std::vector<Column> NewColumns(std::vector<Column> columns);
  /// One for each of `expressions`, of its type.
  std::vector<Column> ColumnsFor(const std::vector<ExpressionPtr>& expressions);

  /// A relation of new columns with the values of `expressions`.
  RelationPtr Compute(const RelationPtr& input, std::vector<ExpressionPtr> expressions);

  /// As the environment's, but a literal does not go to the engine.
  Value Evaluate(const Expression& constant, Position position) const;

 private:
  Environment& environment_;
  Namespace names_;
  int last_id_ = 0;
  int depth_ = 0;
};

}  // namespace varve::analyzer
