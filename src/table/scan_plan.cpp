#include "table/scan_plan.h"

#include <algorithm>
#include <iterator>

#include "iceberg/values.h"
#include "table/candidates.h"
#include "table/delete_index.h"
#include "table/table_filter.h"

namespace varve::table {
namespace {

using iceberg::ManifestContent;
using iceberg::ManifestFile;
using iceberg::Match;

std::vector<ScanTask> TasksOf(const ManifestPtr& manifest, std::span<const uint32_t> candidates,
                              const TableFilter& filter, const DeleteIndex& deletes) {
  const std::vector<Match> matches = filter.For(manifest->spec_id()).Judge(*manifest, candidates);
  std::vector<ScanTask> tasks;
  for (size_t i = 0; i < matches.size(); ++i) {
    if (matches[i] != Match::kNone) {
      ScanTask& task = tasks.emplace_back(FileRef{manifest, candidates[i]}, matches[i] == Match::kAll);
      task.deletes = deletes.For(task.file);
    }
  }
  return tasks;
}

/// Widens the summary's bounds to take in those of one file. False if that file's are unknown.
bool Widen(ColumnSummary& summary, const iceberg::Type& type, const iceberg::MetricsView& metrics) {
  if (!metrics.lower_bound || !metrics.upper_bound || (type.is_floating() && metrics.nan_count != 0)) {
    return false;
  }
  Value lower = iceberg::FromBytes(type, *metrics.lower_bound);
  Value upper = iceberg::FromBytes(type, *metrics.upper_bound);
  if (lower.is_null() || upper.is_null() || iceberg::IsNan(lower) || iceberg::IsNan(upper)) {
    return false;
  }
  if (summary.lower.is_null() || iceberg::CompareValues(lower, summary.lower) < 0) {
    summary.lower = std::move(lower);
  }
  if (iceberg::CompareValues(upper, summary.upper) > 0) {
    summary.upper = std::move(upper);
  }
  return true;
}

}  // namespace

ScanPlan PlanScan(const TableVersion& version, const iceberg::Predicate& predicate) {
  if (predicate.is_false()) {
    return {};
  }
  const TableFilter filter(*version.metadata, predicate);
  const ManifestListPtr manifests = LoadManifestList(version, version.snapshot);

  // An equality delete of an unpartitioned spec is never pruned here, and any other applies within its partition.
  ScanPlan plan;
  plan.delete_files = LiveFiles(version, *manifests, [&](const ManifestFile& file) {
    return file.content == ManifestContent::kDeletes && filter.MayMatch(file);
  });
  const DeleteIndex deletes(*version.metadata, plan.delete_files);

  std::vector<const ManifestFile*> chosen;
  for (const ManifestFile& file : *manifests) {
    if (file.content == ManifestContent::kData && file.live_files() > 0 && filter.MayMatch(file)) {
      chosen.push_back(&file);
    }
  }
  std::vector<std::vector<ScanTask>> parts(chosen.size());
  VisitCandidates(version, chosen, predicate,
                  [&](size_t i, const ManifestPtr& manifest, std::span<const uint32_t> candidates) {
                    parts[i] = TasksOf(manifest, candidates, filter, deletes);
                  });

  size_t count = 0;
  for (const auto& part : parts) {
    count += part.size();
  }
  plan.tasks.reserve(count);
  for (auto& part : parts) {
    std::ranges::move(part, std::back_inserter(plan.tasks));
  }
  return plan;
}

Totals CountFiles(const TableVersion& version) {
  Totals totals;
  const ManifestListPtr manifests = LoadManifestList(version, version.snapshot);
  for (const ManifestFile& file : *manifests) {
    const bool is_data = file.content == ManifestContent::kData;
    (is_data ? totals.data_files : totals.delete_files) += file.live_files();
    (is_data ? totals.records : totals.delete_records) += file.added.rows + file.existing.rows;
  }
  return totals;
}

ColumnSummary SummarizeColumn(std::span<const ScanTask> tasks, const iceberg::Field& field) {
  ColumnSummary summary{.null_count = 0};
  bool bounded = field.type.id != iceberg::TypeId::kUuid;  // Writers disagree on the order of UUIDs.
  const iceberg::Manifest* manifest = nullptr;
  std::span<const iceberg::MetricsView> column;
  for (const ScanTask& task : tasks) {
    if (task.file.manifest.get() != manifest) {
      manifest = task.file.manifest.get();
      column = manifest->Metrics(field.id);
    }
    const iceberg::MetricsView& metrics = column[task.file.index];
    if (metrics.null_count < 0) {
      summary.null_count.reset();
    } else if (summary.null_count) {
      *summary.null_count += metrics.null_count;
    }
    const bool all_null = metrics.null_count == task.file.entry().record_count;
    bounded = bounded && (all_null || Widen(summary, field.type, metrics));
  }
  if (!bounded) {
    summary.lower = summary.upper = Value();
  }
  return summary;
}

}  // namespace varve::table
