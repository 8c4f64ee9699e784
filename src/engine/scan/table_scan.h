#pragma once

#include <duckdb.hpp>
#include <memory>

#include "table/scan_plan.h"

namespace varve::engine {

/// Adds the steps of the optimizer that spare scans work.
void RegisterScanRewrites(duckdb::DBConfig& config);

/// While it lives, a scan on this client that asks for analyzer::TableScan::kFile reads only files of `plan`, and that
/// column is an index into its tasks.
class TargetFiles {
 public:
  TargetFiles(duckdb::ClientContext& client, std::shared_ptr<const table::ScanPlan> plan);
  TargetFiles(const TargetFiles&) = delete;
  TargetFiles& operator=(const TargetFiles&) = delete;
  ~TargetFiles();

 private:
  duckdb::ClientContext& client_;
};

}  // namespace varve::engine
