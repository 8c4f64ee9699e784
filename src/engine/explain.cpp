#include "engine/explain.h"

#include <duckdb/execution/physical_plan_generator.hpp>
#include <duckdb/main/profiler/profiling_node.hpp>
#include <duckdb/main/query_profiler.hpp>
#include <duckdb/optimizer/optimizer.hpp>
#include <duckdb/parser/statement/explain_statement.hpp>
#include <duckdb/planner/planner.hpp>

#include "base/text.h"
#include "engine/lower/expressions.h"
#include "engine/state.h"
#include "engine/write/our_errors.h"

namespace varve::engine {
namespace {

using Details = duckdb::InsertionOrderPreservingMap<std::string>;
using Operator = duckdb::PhysicalOperatorType;

/// Nothing for an operator that only moves columns about.
std::string_view NameOf(Operator type) {
  switch (type) {
    case Operator::TABLE_SCAN:
      return "Scan";
    case Operator::DUMMY_SCAN:
    case Operator::EXPRESSION_SCAN:
    case Operator::COLUMN_DATA_SCAN:
    case Operator::CHUNK_SCAN:
      return "Values";
    case Operator::EMPTY_RESULT:
      return "NoRows";
    case Operator::FILTER:
      return "Filter";
    case Operator::UNGROUPED_AGGREGATE:
    case Operator::HASH_GROUP_BY:
    case Operator::PERFECT_HASH_GROUP_BY:
    case Operator::PARTITIONED_AGGREGATE:
      return "Aggregate";
    case Operator::HASH_JOIN:
      return "HashJoin";
    case Operator::PIECEWISE_MERGE_JOIN:
    case Operator::IE_JOIN:
      return "RangeJoin";
    case Operator::NESTED_LOOP_JOIN:
    case Operator::BLOCKWISE_NL_JOIN:
      return "NestedLoopJoin";
    case Operator::CROSS_PRODUCT:
      return "CrossJoin";
    case Operator::LEFT_DELIM_JOIN:
    case Operator::RIGHT_DELIM_JOIN:
      return "CorrelatedJoin";
    case Operator::DELIM_SCAN:
      return "CorrelatedValues";
    case Operator::ORDER_BY:
      return "Sort";
    case Operator::TOP_N:
      return "TopN";
    case Operator::LIMIT:
    case Operator::STREAMING_LIMIT:
      return "Limit";
    case Operator::WINDOW:
    case Operator::STREAMING_WINDOW:
      return "Window";
    case Operator::UNNEST:
      return "Unnest";
    case Operator::UNION:
      return "Union";
    case Operator::CTE:
    case Operator::RECURSIVE_CTE:
      return "With";
    case Operator::CTE_SCAN:
    case Operator::RECURSIVE_CTE_SCAN:
      return "WithScan";
    default:
      return {};
  }
}

/// The label of a detail that speaks of the query. The others name columns by position, or the executor's functions.
std::string_view LabelOf(Operator type, std::string_view key) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 12> kLabels{
      {{"Table", "table"},
       {"Snapshot", "snapshot"},
       {"Files", "files"},
       {"Files read", "files read"},
       {"Row groups read", "row groups read"},
       {"Filters", "filter"},
       {"Expression", "condition"},
       {"__expression__", "condition"},
       {"Join Type", "type"},
       {"Conditions", "condition"},
       {"Condition", "condition"},
       {"Top", "rows"}}};
  if (key == "Projections") {
    return type == Operator::TABLE_SCAN ? "columns" : "";
  }
  const auto* entry = std::ranges::find(kLabels, key, &std::pair<std::string_view, std::string_view>::first);
  return entry == kLabels.end() ? "" : entry->second;
}

/// A detail on one line, with the names that the user knows.
std::string InPlainWords(std::string_view label, const std::string& detail) {
  std::vector<std::string> lines = duckdb::StringUtil::Split(detail, '\n');
  std::string text = fmt::format("{}", fmt::join(lines, label == "columns" ? ", " : " AND "));
  for (size_t mark = text.find(kNumberMark); mark != std::string::npos; mark = text.find(kNumberMark, mark)) {
    text.erase(mark, text.find_first_not_of("0123456789", mark + 1) - mark);
  }
  for (const auto& [theirs, ours] :
       {std::pair{"1e1000", "infinity()"}, {"optional: ", ""}, {" #0", " (subquery)"}, {"SUBQUERY", "(subquery)"}}) {
    text = duckdb::StringUtil::Replace(text, theirs, ours);
  }
  return label == "type" ? Lower(duckdb::StringUtil::Replace(text, "_", " ")) : text;
}

std::string CountOfRows(size_t count) { return fmt::format("{} {}", count, count == 1 ? "row" : "rows"); }

/// Writes the operator's lines, and gives the depth of its children.
size_t Describe(Operator type, const Details& details, std::string_view figures, size_t depth, std::string& out) {
  const std::string_view name = NameOf(type);
  if (name.empty()) {
    return depth;
  }
  const std::string indent(2 * depth, ' ');
  out += fmt::format("{}{}{}  ({})", out.empty() ? "" : "\n", indent, name, figures);
  for (const auto& [key, value] : details) {
    if (const std::string_view label = LabelOf(type, key); !label.empty() && !value.empty()) {
      out += fmt::format("\n{}  | {}: {}", indent, label, InPlainWords(label, value));
    }
  }
  return depth + 1;
}

void DescribePlan(const duckdb::PhysicalOperator& node, size_t depth, std::string& out) {
  depth = Describe(node.type, node.ParamsToString(), "about " + CountOfRows(node.estimated_cardinality), depth, out);
  for (const duckdb::PhysicalOperator& child : node.GetChildren()) {
    DescribePlan(child, depth, out);
  }
}

void DescribeProfile(duckdb::ProfilingNode& node, size_t depth, std::string& out) {
  const duckdb::OperatorMetrics& metrics = node.GetOperatorMetrics();
  const std::string figures = fmt::format("{}, {:.2f} ms", CountOfRows(metrics.elements_returned), metrics.time * 1000);
  depth = Describe(metrics.operator_type, metrics.GetExtraInfo(), figures, depth, out);
  for (size_t i = 0; i < node.GetChildCount(); ++i) {
    DescribeProfile(*node.GetChild(i), depth, out);
  }
}

void VisitPlan(Connection::State& connection, const analyzer::Relation& relation,
               const std::function<void(const duckdb::PhysicalOperator&)>& visit) {
  auto statement = ToStatement(connection.Lower(relation));
  duckdb::ClientContext& client = connection.client();
  client.RunFunctionInTransaction([&] {
    duckdb::Planner planner(client);
    planner.CreatePlan(std::move(statement));
    auto optimized = duckdb::Optimizer(*planner.binder, client).Optimize(std::move(planner.plan));
    duckdb::PhysicalPlanGenerator generator(client);
    visit(generator.Plan(std::move(optimized))->Root());
  });
}

/// Whether anything that it reads has rows.
bool HasInput(const duckdb::PhysicalOperator& node) {
  if (node.type == Operator::EMPTY_RESULT) {
    return false;
  }
  bool has_input = node.estimated_cardinality > 0;
  for (const duckdb::PhysicalOperator& child : node.GetChildren()) {
    has_input = has_input || HasInput(child);
  }
  return has_input;
}

}  // namespace

uint64_t EstimateRowCount(Connection& connection, const analyzer::Relation& relation) {
  uint64_t rows = 0;
  WithOurErrors([&] {
    VisitPlan(connection.state(), relation, [&](const duckdb::PhysicalOperator& root) {
      // The optimizer rounds a share of few rows down to none.
      rows = HasInput(root) ? std::max<uint64_t>(root.estimated_cardinality, 1) : 0;
    });
  });
  return rows;
}

std::string ExplainPlan(Connection::State& connection, const analyzer::Relation& relation) {
  std::string text;
  VisitPlan(connection, relation, [&](const duckdb::PhysicalOperator& root) { DescribePlan(root, 0, text); });
  return text;
}

std::string ExplainAnalyze(Connection::State& connection, const analyzer::Relation& relation) {
  const auto start = std::chrono::steady_clock::now();
  connection.Execute(duckdb::make_uniq<duckdb::ExplainStatement>(ToStatement(connection.Lower(relation)),
                                                                 duckdb::ExplainType::EXPLAIN_ANALYZE));
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  std::string text = fmt::format("Total time: {:.2f} ms", elapsed.count());
  duckdb::QueryProfiler::Get(connection.client())
      .GetRootUnderLock([&](duckdb::optional_ptr<duckdb::ProfilingNode> root) {
        if (root) {
          DescribeProfile(*root, 0, text);
        }
      });
  return text;
}

}  // namespace varve::engine
