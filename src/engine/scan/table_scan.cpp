// The table function through which every query reads a table.

#include "engine/scan/table_scan.h"

#include <algorithm>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/main/query_profiler.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <numeric>

#include "analyzer/verbatim.h"
#include "engine/errors.h"
#include "engine/lower/sources.h"
#include "engine/scan/pruning.h"
#include "engine/scan/row_scanner.h"
#include "engine/types.h"
#include "table/difference.h"
#include "table/statistics.h"

namespace varve::engine {
namespace {

using duckdb::ClientContext;
using duckdb::FunctionData;
using PlanPtr = std::shared_ptr<const table::ScanPlan>;

constexpr const char* kTargetFilesKey = "varve_target_files";

struct TargetPlan final : duckdb::ClientContextState {
  PlanPtr plan;
};

struct ScanRequest final : duckdb::TableFunctionInfo {
  std::shared_ptr<const table::TableVersion> version;
  std::vector<ScanColumn> columns;
  /// Set if a write or a comparison has chosen the files.
  PlanPtr plan;
  std::shared_future<void> prefetch;
};

/// A scan as the optimizer sees it. Its files are listed only when they must be, by when its filters are known.
class BoundScan final : public duckdb::TableFunctionData {
 public:
  explicit BoundScan(const ScanRequest& request)
      : version_(request.version),
        columns_(request.columns),
        fixed_plan_(request.plan),
        plan_(request.plan),
        prefetch_(request.prefetch) {}

  duckdb::unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<BoundScan>(*this); }

  const table::TableVersion& version() const { return *version_; }
  const std::vector<ScanColumn>& columns() const { return columns_; }
  bool is_difference() const { return fixed_plan_ && !fixed_plan_->differences.empty(); }

  ScanColumn Column(duckdb::column_t index) const {
    return index < columns_.size() ? columns_[index] : ScanColumn{.type = duckdb::LogicalType::BOOLEAN};
  }

  /// Files that cannot match are left out from now on, even if the optimizer then drops the filter as needless.
  void Restrict(iceberg::Predicate predicate) {
    if (!predicate.is_true() && !fixed_plan_) {
      predicate_ = iceberg::Predicate::And({std::move(predicate_), std::move(predicate)});
      plan_ = nullptr;
      statistics_.clear();
    }
  }

  const PlanPtr& Plan() const {
    if (!plan_) {
      plan_ = std::make_shared<table::ScanPlan>(table::PlanScan(*version_, predicate_));
    }
    return plan_;
  }

  /// The rows of the files to read, and whether none of them is deleted.
  std::pair<int64_t, bool> CountRows() const {
    if (!plan_ && predicate_.is_true()) {
      const table::Totals totals = table::CountFiles(*version_);
      return {totals.records, totals.delete_files == 0};
    }
    if (is_difference()) {
      return {table::EstimateRows(*Plan()), false};
    }
    int64_t rows = 0;
    bool exact = true;
    for (const table::ScanTask& task : Plan()->tasks) {
      rows += task.file.entry().record_count;
      exact &= task.deletes.empty();
    }
    return {rows, exact};
  }

  duckdb::unique_ptr<duckdb::BaseStatistics> Statistics(duckdb::column_t index) const {
    const ScanColumn column = Column(index);
    if (column.field == nullptr) {
      return nullptr;
    }
    const auto [place, is_new] = statistics_.try_emplace(index);
    if (is_new) {
      auto statistics = ColumnStatistics(Plan()->tasks, *column.field, column.type);
      const auto counts = table::LoadDistinctCounts(*version_);
      if (const auto count = counts->find(column.field->id); statistics && count != counts->end()) {
        statistics->SetDistinctCount(count->second);
      }
      place->second.reset(statistics.release());
    }
    return place->second ? place->second->ToUnique() : nullptr;
  }

 private:
  std::shared_ptr<const table::TableVersion> version_;
  std::vector<ScanColumn> columns_;
  PlanPtr fixed_plan_;
  iceberg::Predicate predicate_;
  mutable PlanPtr plan_;
  std::shared_future<void> prefetch_;
  mutable std::map<duckdb::column_t, std::shared_ptr<const duckdb::BaseStatistics>> statistics_;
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

duckdb::unique_ptr<duckdb::GlobalTableFunctionState> StartScan(ClientContext& client,
                                                               duckdb::TableFunctionInitInput& input) {
  const auto& scan = input.bind_data->Cast<BoundScan>();
  std::vector<ScanColumn> columns;
  for (const duckdb::column_t index : input.column_ids) {
    columns.push_back(scan.Column(index));
  }
  if (input.filters) {
    for (auto& entry : *input.filters) {
      columns[entry.GetIndex()].filter = &entry.Filter().Cast<duckdb::ExpressionFilter>();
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
  duckdb::TableFunction function("table_scan", {}, Scan, Bind, StartScan, StartThread);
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
