#include "engine/scan/file_queue.h"

#include "analyzer/plan.h"
#include "analyzer/verbatim.h"
#include "engine/scan/column_source.h"
#include "engine/scan/excerpts.h"
#include "engine/scan/lineage.h"
#include "engine/scan/pruning.h"
#include "table/difference.h"
#include "table/file_cache.h"

namespace varve::engine {
namespace {

using analyzer::TableScan;

/// With less work than this for it, another thread costs more than it saves.
constexpr int64_t kRowsPerThread = 100'000;
constexpr size_t kFilesPerThread = 32;

constexpr size_t kSmallRowGroup = 4 * Selection::kCapacity;
/// Each part of a row group decodes the dictionaries, and pages at its ends, anew.
constexpr size_t kSlicesPerPart = 8;

constexpr size_t kMaxBytesAhead = 64 << 20;

iceberg::Predicate PredicateOf(std::span<const ScanColumn> columns) {
  std::vector<iceberg::Predicate> tests;
  for (const ScanColumn& column : columns) {
    if (column.filter != nullptr) {
      tests.push_back(ToPredicate(*column.filter->expr, [&](const duckdb::Expression&) { return column.field; }));
    }
  }
  return iceberg::Predicate::And(std::move(tests));
}

/// About the least that a row takes in the cache.
size_t DecodedWidth(std::span<const ScanColumn> columns) {
  constexpr size_t kPackedWidth = 2;
  size_t width = 0;
  for (const ScanColumn& column : columns) {
    if (column.field != nullptr) {
      const duckdb::PhysicalType held = column.type.InternalType();
      const bool may_pack = IsPackable(column.type) || held == duckdb::PhysicalType::VARCHAR;
      width += may_pack ? kPackedWidth : duckdb::GetTypeIdSize(held);
    }
  }
  return width;
}

table::RemoteFile::Fetch PrefetchUnlessDecoded(const OpenFile& file, size_t row_group) {
  std::vector<size_t> missing;
  for (const StoredColumn& column : file.stored) {
    if (!ColumnSource::IsCached(file.parquet, row_group, column, 0)) {
      missing.push_back(column.column);
    }
  }
  return missing.empty() ? table::RemoteFile::Fetch() : file.parquet.Prefetch(row_group, missing);
}

/// Notes that a scan goes through these columns, and says whether others have.
bool WereScanned(const RowGroup& group, std::span<const StoredColumn> columns) {
  uint64_t bits = 0;
  for (const StoredColumn& column : columns) {
    bits |= uint64_t{1} << (column.column % 64);
  }
  return (group.scanned_columns.fetch_or(bits) & bits) == bits;
}

duckdb::Value PathValue(const table::ScanTask& task) { return duckdb::Value(std::string(task.file.entry().path)); }

}  // namespace

size_t OpenFile::CountWanted(const RowGroup& group) const {
  return wanted ? roaring::api::roaring_bitmap_range_cardinality(&wanted->roaring, group.first_row,
                                                                 uint64_t{group.first_row} + group.row_count)
                : group.row_count;
}

FileQueue::FileQueue(duckdb::ClientContext& client, const table::Table& table,
                     std::shared_ptr<const table::ScanPlan> plan, std::vector<ScanColumn> columns)
    : client_(client),
      table_(table),
      plan_(std::move(plan)),
      columns_(std::move(columns)),
      mapping_(NameMappingOf(*table.metadata)),
      tasks_(MatchingTasks(*table.metadata, plan_->tasks, PredicateOf(columns_))),
      footers_(table, *plan_),
      window_(std::min(table.cache->capacity() / 4, kMaxBytesAhead)) {
  for (const uint32_t index : tasks_) {
    total_rows_ += table::EstimateRows(*plan_, index);
  }
  const size_t share = table.cache->capacity() / 4 * 3;
  if (static_cast<size_t>(total_rows_) * DecodedWidth(columns_) <= share) {
    cache_budget_ = share;
  }
}

std::optional<FileQueue::Work> FileQueue::Take() {
  while (std::optional<Work> work = TakeFetched()) {
    const bool starts_group = work->first_slice == 0;
    if (starts_group) {
      rows_taken_ +=
          static_cast<int64_t>(work->file->CountWanted(work->file->parquet.footer->row_groups[work->row_group]));
    }
    if (MayMatch(*work)) {
      row_groups_read_ += starts_group ? 1 : 0;
      return work;
    }
  }
  return std::nullopt;
}

/// While row groups need bytes from afar, it asks for those of the next ones too.
std::optional<FileQueue::Work> FileQueue::TakeFetched() {
  while (true) {
    if (window_.HasRoom()) {
      std::optional<Work> work = TakeAny();
      if (!work) {
        return window_.Pop();
      }
      if (work->file->parquet.remote && MayMatch(*work)) {
        work->fetch = PrefetchUnlessDecoded(*work->file, work->row_group);
      }
      if (work->fetch.requested_bytes() == 0) {
        return work;
      }
      window_.Push(*std::move(work));
    } else if (std::optional<Work> work = window_.Pop()) {
      return work;
    }
  }
}

std::optional<FileQueue::Work> FileQueue::TakeAny() {
  std::unique_lock lock(mutex_);
  while (ready_.empty()) {
    if (next_task_ == tasks_.size()) {
      if (opening_ == 0) {
        return std::nullopt;
      }
      // The file that another thread is opening may have row groups for this one too.
      opened_.wait(lock);
      continue;
    }
    const size_t next = next_task_++;
    ++opening_;
    lock.unlock();
    std::shared_ptr<const OpenFile> file;
    std::exception_ptr failure;
    try {
      footers_.Reach(tasks_, next);
      file = Open(tasks_[next]);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    --opening_;
    opened_.notify_all();
    if (failure) {
      std::rethrow_exception(failure);
    }
    if (file) {
      AddWork(file);
    }
  }
  Work work = std::move(ready_.front());
  ready_.pop_front();
  return work;
}

void FileQueue::AddWork(const std::shared_ptr<const OpenFile>& file) {
  const std::vector<RowGroup>& groups = file->parquet.footer->row_groups;
  for (size_t i = 0; i < groups.size(); ++i) {
    const size_t slices = groups[i].CountSlices();
    const auto decodes_slices = [&](const StoredColumn& column) {
      return ColumnSource::DecodesSlices(file->parquet, i, column);
    };
    const bool is_shared =
        slices > kSlicesPerPart && !file->parquet.remote && std::ranges::all_of(file->stored, decodes_slices);
    const size_t step = is_shared ? kSlicesPerPart : slices;
    const bool worth_keeping =
        groups[i].row_count <= kSmallRowGroup || (!file->wanted && WereScanned(groups[i], file->stored));
    for (size_t first = 0; first < slices; first += step) {
      ready_.push_back({file, i, first, std::min(first + step, slices), worth_keeping});
    }
  }
}

std::shared_ptr<const OpenFile> FileQueue::Open(uint32_t task_index) {
  client_.InterruptCheck();
  const table::ScanTask& task = plan_->tasks[task_index];
  const bool may_match = MayMatch(task);
  auto wanted = may_match ? DifferingRows(client_, table_, *plan_, task_index) : nullptr;
  if (!may_match || (wanted && wanted->isEmpty())) {
    rows_taken_ += table::EstimateRows(*plan_, task_index);
    return nullptr;
  }
  ++files_read_;
  auto excerpt = wanted ? TakeExcerpt(table_, task.file, *wanted) : nullptr;
  auto file = std::make_shared<OpenFile>(ParquetFile(client_, table_, task.file, std::move(excerpt)));
  file->bindings.reserve(columns_.size());
  for (const ScanColumn& column : columns_) {
    if (!column.path.empty()) {
      file->bindings.push_back(BindMember(file->parquet, column.path, mapping_));
    } else if (column.field != nullptr) {
      file->bindings.push_back(BindField(file->parquet, *column.field, column.type, mapping_));
      if (analyzer::VerbatimFieldId(column.id)) {
        file->bindings.back().KeepVariantsVerbatim();
      }
    } else if (IsLineage(column.id)) {
      file->bindings.push_back(BindLineage(file->parquet, column.id, mapping_));
    } else if (column.id == TableScan::kPath) {
      file->bindings.push_back(FieldBinding::Constant(PathValue(task)));
    } else if (column.id == TableScan::kFile) {
      file->bindings.push_back(FieldBinding::Constant(duckdb::Value::BIGINT(task_index)));
    } else if (column.id == TableScan::kSign || column.id == TableScan::kStep) {
      const table::TaskDifference& difference = plan_->differences[task_index];
      const int64_t sign = difference.added ? 1 : -1;
      file->bindings.push_back(
          FieldBinding::Constant(duckdb::Value::BIGINT(column.id == TableScan::kSign ? sign : difference.step)));
    } else {
      file->bindings.push_back(FieldBinding::Constant(duckdb::Value(column.type)));
    }
    if (file->bindings.back().source) {
      file->stored.push_back(file->bindings.back().Stored());
    }
  }
  file->deleted = wanted ? nullptr : DeletedRows(client_, table_, *plan_, task);
  file->wanted = file->parquet.excerpt ? nullptr : std::move(wanted);
  return file;
}

/// Judges by what no predicate could say at the start: the path, and the bound that a top-N has reached by now.
bool FileQueue::MayMatch(const table::ScanTask& task) const {
  return std::ranges::all_of(columns_, [&](const ScanColumn& column) {
    if (column.filter == nullptr) {
      return true;
    }
    if (column.id == TableScan::kPath) {
      return column.filter->expr->CanThrow() || column.filter->EvaluateWithConstant(client_, PathValue(task));
    }
    return column.field == nullptr || !column.path.empty() ||
           !duckdb::ExpressionFilter::GetOptionalDynamicFilterData(*column.filter) ||
           !RulesOut(client_, *column.filter, ColumnStatistics({&task, 1}, *column.field, column.type).get());
  });
}

bool FileQueue::MayMatch(const Work& work) const {
  const std::vector<RowGroup>& groups = work.file->parquet.footer->row_groups;
  if (work.file->CountWanted(groups[work.row_group]) == 0) {
    return false;
  }
  // The manifest has already said all that is known of a lone row group.
  for (size_t i = 0; i < columns_.size() && groups.size() > 1; ++i) {
    const FieldBinding& binding = work.file->bindings[i];
    // Parquet's bounds leave NaN out.
    if (columns_[i].filter == nullptr || !binding.exact || !binding.members.empty() || binding.type.IsNested() ||
        binding.type.IsFloating()) {
      continue;
    }
    const auto statistics =
        groups[work.row_group].statistics->GetColumnStatistics(duckdb::StorageIndex(*binding.source));
    if (RulesOut(client_, *columns_[i].filter, statistics.get())) {
      return false;
    }
  }
  return true;
}

size_t FileQueue::UsefulThreads() const {
  // A difference may have to decode far more rows than it returns.
  int64_t rows = 0;
  for (const uint32_t index : tasks_) {
    rows += plan_->tasks[index].file.entry().record_count;
  }
  return 1 + static_cast<size_t>(rows / kRowsPerThread) + (tasks_.size() / kFilesPerThread);
}

double FileQueue::Progress() const {
  return total_rows_ > rows_taken_ ? static_cast<double>(rows_taken_) / static_cast<double>(total_rows_) : 1;
}

}  // namespace varve::engine
