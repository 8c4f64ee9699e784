// The table function through which every query reads a table.

#include "engine/scan/table_scan.h"

#include <algorithm>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/main/query_profiler.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <numeric>

#include "analyzer/verbatim.h"
#include "base/parallel.h"
#include "engine/errors.h"
#include "engine/lower/sources.h"
#include "engine/scan/bound_scan.h"
#include "engine/scan/known_aggregates.h"
#include "engine/scan/member_columns.h"
#include "engine/scan/pruning.h"
#include "engine/scan/row_scanner.h"
#include "engine/types.h"

namespace varve::engine {
namespace {

using duckdb::ClientContext;
using duckdb::FunctionData;
using PlanPtr = std::shared_ptr<const table::ScanPlan>;

constexpr const char* kTargetFilesKey = "varve_target_files";

struct TargetPlan final : duckdb::ClientContextState {
  PlanPtr plan;
};

struct GlobalScan final : duckdb::GlobalTableFunctionState {
  GlobalScan(ClientContext& client, const BoundScan& scan, std::vector<ScanColumn> columns)
      : queue(client, scan.version(), scan.Plan(), std::move(columns)) {}

  duckdb::idx_t MaxThreads() const override { return queue.UsefulThreads(); }

  FileQueue queue;
};

struct LocalScan final : duckdb::LocalTableFunctionState {
  LocalScan(ClientContext& client, FileQueue& queue, const duckdb::TableFilterSet* filters, std::vector<size_t> outputs)
      : scanner(client, queue, filters, std::move(outputs)) {}

  RowScanner scanner;
};

duckdb::unique_ptr<FunctionData> Bind(ClientContext& /*client*/, duckdb::TableFunctionBindInput& input,
                                      duckdb::vector<duckdb::LogicalType>& types,
                                      duckdb::vector<duckdb::Identifier>& names) {
  const auto& request = input.ref.bind_info->Cast<ScanRequest>();
  for (const ScanColumn& column : request.columns) {
    types.push_back(column.type);
    names.emplace_back(fmt::format("c{}", names.size()));
  }
  return duckdb::make_uniq<BoundScan>(request);
}

duckdb::virtual_column_map_t VirtualColumns(ClientContext& /*client*/, duckdb::optional_ptr<FunctionData> /*scan*/) {
  return {{duckdb::COLUMN_IDENTIFIER_EMPTY, duckdb::TableColumn("", duckdb::LogicalType::BOOLEAN)}};
}

/// Leaves the conditions where they are, for they must still be applied to the rows.
void NoteConditions(ClientContext& /*client*/, duckdb::LogicalGet& get, FunctionData* data,
                    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& conditions) {
  auto& scan = data->Cast<BoundScan>();
  const FieldFinder find = [&](const duckdb::Expression& reference) -> const iceberg::Field* {
    const auto& column = reference.Cast<duckdb::BoundColumnRefExpression>();
    if (column.Depth() > 0 || column.Binding().table_index != get.table_index) {
      return nullptr;
    }
    return scan.Column(get.GetColumnIndex(column.Binding()).GetPrimaryIndex()).field;
  };
  InCallback([&] {
    for (const auto& condition : conditions) {
      scan.Restrict(ToPredicate(*condition, find));
    }
  });
}

duckdb::unique_ptr<duckdb::NodeStatistics> Cardinality(ClientContext& /*client*/, const FunctionData* scan) {
  const int64_t rows = InCallback([&] { return scan->Cast<BoundScan>().CountRows().first; });
  // Of a difference this is a guess, which must not be taken for a limit.
  return scan->Cast<BoundScan>().is_difference() ? duckdb::make_uniq<duckdb::NodeStatistics>(rows)
                                                 : duckdb::make_uniq<duckdb::NodeStatistics>(rows, rows);
}

duckdb::unique_ptr<duckdb::BaseStatistics> Statistics(ClientContext& /*client*/, const FunctionData* scan,
                                                      duckdb::column_t column) {
  return InCallback([&] { return scan->Cast<BoundScan>().Statistics(column); });
}

/// Lets the optimizer answer a bare count(*).
duckdb::vector<duckdb::PartitionStatistics> ExactCount(ClientContext& /*client*/,
                                                       duckdb::GetPartitionStatsInput& input) {
  const auto [rows, exact] = InCallback([&] { return input.bind_data->Cast<BoundScan>().CountRows(); });
  duckdb::PartitionStatistics whole;
  whole.count = static_cast<duckdb::idx_t>(rows);
  whole.count_type = exact ? duckdb::CountType::COUNT_EXACT : duckdb::CountType::COUNT_APPROXIMATE;
  return {whole};
}

duckdb::InsertionOrderPreservingMap<std::string> Describe(duckdb::TableFunctionToStringInput& input) {
  const auto& scan = input.bind_data->Cast<BoundScan>();
  const table::TableVersion& version = scan.version();
  duckdb::InsertionOrderPreservingMap<std::string> lines;
  InCallback([&] {
    lines["Table"] = version.FullName();
    if (version.snapshot) {
      lines["Snapshot"] = std::to_string(version.snapshot->id);
    }
    const table::ScanPlan& plan = *scan.Plan();
    lines["Files"] = !scan.is_difference()
                         ? fmt::format("{} of {}", plan.tasks.size(), table::CountFiles(version).data_files)
                         : fmt::format("{} that differ", plan.tasks.size());
  });
  return lines;
}

void ReportMetrics(duckdb::TableFunctionGetMetricsInput& input) {
  if (input.global_state) {
    const FileQueue& queue = input.global_state->Cast<GlobalScan>().queue;
    input.operator_metrics.AddExtraInfo("Files read", std::to_string(queue.files_read()));
    input.operator_metrics.AddExtraInfo("Row groups read", std::to_string(queue.row_groups_read()));
  }
}

/// Each thread would try every integer within them, which must cost little beside its share of the rows.
std::optional<Interval> NarrowBounds(const BoundScan& scan, duckdb::column_t index) {
  constexpr uint64_t kWidest = 1 << 22;
  constexpr uint64_t kRowsPerInteger = 4;
  const ScanColumn column = scan.Column(index);
  const bool is_integer = column.type.IsIntegral() || column.type.id() == duckdb::LogicalTypeId::DATE;
  const auto statistics = is_integer && IsPackable(column.type) ? scan.Statistics(index) : nullptr;
  if (!statistics || !duckdb::NumericStats::HasMinMax(*statistics)) {
    return std::nullopt;
  }
  const Interval bounds{FromDuckValue(duckdb::NumericStats::Min(*statistics)).integer(),
                        FromDuckValue(duckdb::NumericStats::Max(*statistics)).integer()};
  const uint64_t affordable = static_cast<uint64_t>(scan.CountRows().first) / kRowsPerInteger / CoreCount();
  const uint64_t span = static_cast<uint64_t>(bounds.greatest) - bounds.least;
  return span < std::min(kWidest, affordable) ? std::optional(bounds) : std::nullopt;
}

duckdb::unique_ptr<duckdb::GlobalTableFunctionState> StartScan(ClientContext& client,
                                                               duckdb::TableFunctionInitInput& input) {
  const auto& scan = input.bind_data->Cast<BoundScan>();
  std::vector<ScanColumn> columns;
  for (const duckdb::column_t index : input.column_ids) {
    columns.push_back(scan.Column(index));
  }
  if (input.filters) {
    for (auto& entry : *input.filters) {
      ScanColumn& column = columns[entry.GetIndex()];
      column.filter = &entry.Filter().Cast<duckdb::ExpressionFilter>();
      column.narrow_bounds = InCallback([&] { return NarrowBounds(scan, input.column_ids[entry.GetIndex()]); });
    }
  }
  return InCallback([&] { return duckdb::make_uniq<GlobalScan>(client, scan, std::move(columns)); });
}

duckdb::unique_ptr<duckdb::LocalTableFunctionState> StartThread(duckdb::ExecutionContext& context,
                                                                duckdb::TableFunctionInitInput& input,
                                                                duckdb::GlobalTableFunctionState* global) {
  std::vector<size_t> outputs(input.projection_ids.begin(), input.projection_ids.end());
  if (outputs.empty()) {
    outputs.resize(input.column_ids.size());
    std::ranges::iota(outputs, size_t{0});
  }
  return duckdb::make_uniq<LocalScan>(context.client, global->Cast<GlobalScan>().queue, input.filters.get(),
                                      std::move(outputs));
}

void Scan(ClientContext& /*client*/, duckdb::TableFunctionInput& input, duckdb::DataChunk& output) {
  InCallback([&] { input.local_state->Cast<LocalScan>().scanner.Next(output); });
}

double Percentage(ClientContext& /*client*/, const FunctionData* /*scan*/,
                  const duckdb::GlobalTableFunctionState* global) {
  return 100 * global->Cast<GlobalScan>().queue.Progress();
}

duckdb::TableFunction MakeScanFunction() {
  duckdb::TableFunction function(BoundScan::kFunctionName, {}, Scan, Bind, StartScan, StartThread);
  function.projection_pushdown = true;
  function.filter_pushdown = true;
  function.filter_prune = true;
  function.order_preservation_type = duckdb::OrderPreservationType::NO_ORDER;
  function.pushdown_expression = [](ClientContext&, const duckdb::LogicalGet&, duckdb::Expression&) { return true; };
  function.is_repeatable = [](duckdb::optional_ptr<const FunctionData>) { return true; };
  function.pushdown_complex_filter = NoteConditions;
  function.get_virtual_columns = VirtualColumns;
  function.cardinality = Cardinality;
  function.statistics = Statistics;
  function.get_partition_stats = ExactCount;
  function.to_string = Describe;
  function.get_metrics = ReportMetrics;
  function.table_scan_progress = Percentage;
  return function;
}

}  // namespace

void RegisterScanRewrites(duckdb::DBConfig& config) {
  using Plan = duckdb::unique_ptr<duckdb::LogicalOperator>;
  duckdb::OptimizerExtension extension;
  extension.pre_optimize_function = [](duckdb::OptimizerExtensionInput& /*input*/, Plan& plan) {
    ScanMembersAsColumns(*plan);
  };
  extension.optimize_function = [](duckdb::OptimizerExtensionInput& input, Plan& plan) {
    InCallback([&] { AnswerKnownAggregates(input.context, plan); });
  };
  duckdb::OptimizerExtension::Register(config, std::move(extension));
}

TargetFiles::TargetFiles(ClientContext& client, PlanPtr plan) : client_(client) {
  client.registered_state->GetOrCreate<TargetPlan>(kTargetFilesKey)->plan = std::move(plan);
}

TargetFiles::~TargetFiles() { client_.registered_state->Remove(kTargetFilesKey); }

duckdb::unique_ptr<duckdb::TableRef> LowerTableScan(Connection::State& connection, const analyzer::TableScan& scan,
                                                    const std::vector<analyzer::Column>& columns) {
  static const duckdb::TableFunction function = MakeScanFunction();
  ClientContext& client = connection.client();
  LentFile::Register(client);

  auto request = duckdb::make_shared_ptr<ScanRequest>();
  request->version = scan.table;
  request->prefetch = PrefetchPlan(scan.table, !columns.empty());
  for (size_t i = 0; i < columns.size(); ++i) {
    const int id = scan.fields[i];
    request->columns.push_back(
        {id, scan.table->schema.FindField(analyzer::VerbatimFieldId(id).value_or(id)), ToLogicalType(columns[i].type)});
  }
  if (columns.empty()) {
    request->columns.push_back({.type = duckdb::LogicalType::BOOLEAN});
  }
  const auto target = client.registered_state->Get<TargetPlan>(kTargetFilesKey);
  if (scan.files) {
    request->plan = scan.files;
  } else if (target && std::ranges::contains(scan.fields, analyzer::TableScan::kFile)) {
    request->plan = target->plan;
  }
  return connection.CallTableFunction(function, std::move(request));
}

}  // namespace varve::engine
