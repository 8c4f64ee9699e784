#include "analyzer/plan_size.h"

#include <string_view>

#include "analyzer/plan_walk.h"
#include "base/error.h"

namespace varve::analyzer {
namespace {

class Allowance {
 public:
  Allowance(std::string_view what, size_t most) : what_(what), most_(most) {}

  void Add(size_t count = 1) {
    used_ += count;
    if (used_ > most_) {
      Fail(ErrorKind::kQueryTextTooLarge, "Statement is too large: with its views expanded, it has over {} {}", most_,
           what_);
    }
  }

 private:
  std::string_view what_;
  size_t most_;
  size_t used_ = 0;
};

/// Each overload counts one kind of part, and all that is in it.
class Counter {
 public:
  void Count(const Relation& relation) {
    std::visit([&](const auto& node) { Count(node); }, relation.node);
  }

 private:
  void Count(const RelationPtr& relation) {
    if (relation) {
      Count(*relation);
    }
  }

  void Count(const ExpressionPtr& expression, bool in_values = false) {
    if (!expression) {
      return;
    }
    Contains(*expression, [&](const Expression& part) {
      if (const auto* subquery = std::get_if<Subquery>(&part.node)) {
        joins_.Add();
        Count(subquery->relation);
      } else if (!in_values && LiteralValue(part) == nullptr && !std::holds_alternative<ColumnRef>(part.node)) {
        operations_.Add();
      }
      return false;
    });
  }

  template <typename Part>
  void Count(const std::vector<Part>& parts) {
    for (const Part& part : parts) {
      Count(part);
    }
  }

  template <typename... Parts>
  void CountAll(const Parts&... parts) {
    (Count(parts), ...);
  }

  void Count(const SortKey& key) { Count(key.expression); }
  void Count(const AggregateCall& call) { CountAll(call.call.arguments, call.filter, call.order); }
  void Count(const WindowCall& call) {
    CountAll(call.aggregate, call.partition, call.order, call.frame.start_offset, call.frame.end_offset);
  }

  void Count(const TableScan& /*scan*/) { sources_.Add(); }
  void Count(const FileScan& /*scan*/) { sources_.Add(); }
  void Count(const RowScan& /*scan*/) { sources_.Add(); }
  void Count(const NamedScan& /*scan*/) { sources_.Add(); }
  void Count(const Filter& node) { CountAll(node.input, node.condition); }
  void Count(const Project& node) { CountAll(node.input, node.expressions); }
  void Count(const Unnest& node) { Count(node.collections); }
  void Count(const Aggregate& node) { CountAll(node.input, node.keys, node.calls); }
  void Count(const Window& node) { CountAll(node.input, node.calls); }
  void Count(const Distinct& node) { Count(node.input); }
  void Count(const Sort& node) { CountAll(node.input, node.keys); }
  void Count(const Limit& node) { Count(node.input); }
  void Count(const With& node) { CountAll(node.query, node.step, node.body); }

  /// Rows of data take time only in proportion to their text.
  void Count(const Values& node) {
    sources_.Add();
    for (const std::vector<ExpressionPtr>& row : node.rows) {
      for (const ExpressionPtr& cell : row) {
        Count(cell, true);
      }
    }
  }

  void Count(const Join& node) {
    joins_.Add();
    CountAll(node.left, node.right, node.condition);
  }

  void Count(const SetOperation& node) {
    joins_.Add(node.kind == SetOperation::Kind::kUnion ? 0 : node.inputs.size() - 1);
    Count(node.inputs);
  }

  Allowance joins_{"joins, subqueries, INTERSECTs and EXCEPTs", 150};
  Allowance sources_{"tables and SELECTs without one", 4000};
  Allowance operations_{"operations", 50'000};
};

}  // namespace

void CheckSize(const Relation& relation) { Counter().Count(relation); }

}  // namespace varve::analyzer
