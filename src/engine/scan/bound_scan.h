#pragma once

#include <duckdb/planner/operator/logical_get.hpp>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/scan/file_queue.h"

namespace varve::engine {

/// What the lowering tells the scan function.
struct ScanRequest final : duckdb::TableFunctionInfo {
  std::shared_ptr<const table::TableVersion> version;
  std::vector<ScanColumn> columns;
  /// Set if a write or a comparison has chosen the files.
  std::shared_ptr<const table::ScanPlan> plan;
  std::shared_future<void> prefetch;
};

/// A scan as the optimizer sees it. Its files are listed only when they must be, by when its filters are known.
class BoundScan final : public duckdb::TableFunctionData {
 public:
  static constexpr const char* kFunctionName = "table_scan";

  /// Null unless the node is a scan of a table.
  static BoundScan* Of(duckdb::LogicalOperator& node);

  explicit BoundScan(const ScanRequest& request);

  duckdb::unique_ptr<duckdb::FunctionData> Copy() const override { return duckdb::make_uniq<BoundScan>(*this); }

  const table::TableVersion& version() const { return *version_; }
  bool is_difference() const { return fixed_plan_ && !fixed_plan_->differences.empty(); }

  ScanColumn Column(duckdb::column_t index) const;

  /// Makes a column of a field of the structs in another, if that can be read on its own.
  std::optional<duckdb::column_t> AddMember(duckdb::column_t parent, size_t index);

  /// Files that cannot match are left out from now on, even if the optimizer then drops the filter as needless.
  void Restrict(iceberg::Predicate predicate);

  const std::shared_ptr<const table::ScanPlan>& Plan() const;

  /// The rows of the files to read, and whether none of them is deleted.
  std::pair<int64_t, bool> CountRows() const;

  duckdb::unique_ptr<duckdb::BaseStatistics> Statistics(duckdb::column_t index) const;

 private:
  std::shared_ptr<const table::TableVersion> version_;
  std::vector<ScanColumn> columns_;
  std::shared_ptr<const table::ScanPlan> fixed_plan_;
  iceberg::Predicate predicate_;
  mutable std::shared_ptr<const table::ScanPlan> plan_;
  std::shared_future<void> prefetch_;
  mutable std::map<duckdb::column_t, std::shared_ptr<const duckdb::BaseStatistics>> statistics_;
};

}  // namespace varve::engine
