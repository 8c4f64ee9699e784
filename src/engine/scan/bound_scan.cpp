#include "engine/scan/bound_scan.h"

#include <algorithm>

#include "engine/scan/pruning.h"
#include "table/difference.h"
#include "table/statistics.h"

namespace varve::engine {
namespace {

/// Zero if it is unknown.
int64_t DistinctCount(const table::TableVersion& version, const iceberg::Field& field) {
  const auto counts = table::LoadDistinctCounts(version);
  if (const auto count = counts->find(field.id); count != counts->end()) {
    return count->second;
  }
  // A table too small to have been given statistics tends to list names, each once. The optimizer would take a filter
  // on one to keep a fifth of the rows, and then misjudge it beside the tables whose counts it knows.
  constexpr int64_t kSmallTable = 1000;
  const int64_t rows = field.type.id == iceberg::TypeId::kString ? table::CountFiles(version).records : 0;
  return rows < kSmallTable ? rows : 0;
}

}  // namespace

BoundScan* BoundScan::Of(duckdb::LogicalOperator& node) {
  if (node.type != duckdb::LogicalOperatorType::LOGICAL_GET) {
    return nullptr;
  }
  auto& get = node.Cast<duckdb::LogicalGet>();
  return get.function.GetName() == kFunctionName ? &get.bind_data->Cast<BoundScan>() : nullptr;
}

BoundScan::BoundScan(const ScanRequest& request)
    : version_(request.version),
      columns_(request.columns),
      fixed_plan_(request.plan),
      plan_(request.plan),
      prefetch_(request.prefetch) {}

ScanColumn BoundScan::Column(duckdb::column_t index) const {
  return index < columns_.size() ? columns_[index] : ScanColumn{.type = duckdb::LogicalType::BOOLEAN};
}

std::optional<duckdb::column_t> BoundScan::AddMember(duckdb::column_t parent, size_t index) {
  const ScanColumn row = Column(parent);
  if (row.field == nullptr || row.field->id != row.id || row.field->type.id != iceberg::TypeId::kStruct) {
    return std::nullopt;
  }
  const iceberg::Field& field = row.field->type.fields.at(index);
  // A file that lacks the field gives its default, but only in the rows whose struct is not NULL.
  if (!field.initial_default.empty() || !row.field->initial_default.empty()) {
    return std::nullopt;
  }
  columns_.push_back({field.id, &field, ColumnType(field.type), nullptr, version_->schema.PathTo(field.id)});
  return columns_.size() - 1;
}

void BoundScan::Restrict(iceberg::Predicate predicate) {
  if (!predicate.is_true() && !fixed_plan_) {
    predicate_ = iceberg::Predicate::And({std::move(predicate_), std::move(predicate)});
    plan_ = nullptr;
    statistics_.clear();
  }
}

const std::shared_ptr<const table::ScanPlan>& BoundScan::Plan() const {
  if (!plan_) {
    plan_ = std::make_shared<table::ScanPlan>(table::PlanScan(*version_, predicate_));
  }
  return plan_;
}

std::pair<int64_t, bool> BoundScan::CountRows() const {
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

duckdb::unique_ptr<duckdb::BaseStatistics> BoundScan::Statistics(duckdb::column_t index) const {
  // Writers differ on whether a field in a NULL struct counts as NULL.
  if (index >= columns_.size() || columns_[index].field == nullptr || !columns_[index].path.empty()) {
    return nullptr;
  }
  const ScanColumn& column = columns_[index];
  const auto [place, is_new] = statistics_.try_emplace(index);
  if (is_new) {
    auto statistics = ColumnStatistics(Plan()->tasks, *column.field, column.type);
    if (statistics) {
      statistics->SetDistinctCount(DistinctCount(*version_, *column.field));
    }
    place->second.reset(statistics.release());
  }
  return place->second ? place->second->ToUnique() : nullptr;
}

}  // namespace varve::engine
