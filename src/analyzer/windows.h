#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyzer/expressions.h"
#include "analyzer/plan.h"
#include "sql/query.h"

namespace varve::analyzer {

/// Collects the window calls of one SELECT.
class Windows {
 public:
  /// Takes the WINDOW clause.
  void Define(const std::vector<sql::NamedWindow>& definitions, const Site& site);

  /// Adds `function` over the window of `syntax`. Gives a reference to the column that will hold the value.
  ExpressionPtr AddCall(const sql::Call& syntax, AggregateCall function, const Type& type, const Site& site);

  /// One for each call so far.
  const std::vector<Column>& columns() const { return columns_; }

  /// `input` with the calls from `first` up to `last` computed.
  RelationPtr Build(const RelationPtr& input, size_t first, size_t last) const;

 private:
  struct Analyzed {
    /// With only its window filled in.
    WindowCall call;
    bool has_frame = false;
  };

  /// `window` with what it inherits.
  Analyzed Complete(const sql::Window& window, const Site& site) const;

  std::map<std::string, Analyzed> named_;
  std::vector<WindowCall> calls_;
  std::vector<Column> columns_;
};

}  // namespace varve::analyzer
