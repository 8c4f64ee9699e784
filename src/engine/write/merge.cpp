#include "engine/write/merge.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "analyzer/merge.h"
#include "analyzer/plan_builder.h"
#include "engine/scan/deleted_rows.h"
#include "engine/scan/lent_file.h"
#include "engine/scan/table_scan.h"
#include "engine/write/our_errors.h"
#include "engine/write/row_copies.h"
#include "engine/write/sink.h"
#include "table/schema_fit.h"
#include "table/shared_files.h"
#include "table/steps.h"
#include "table/write_modes.h"

namespace varve::engine {
namespace {

using roaring::Roaring;
using table::ScanPlan;

bool RemovesRows(const ScanPlan& difference) {
  return !std::ranges::all_of(difference.differences, &table::TaskDifference::added);
}

/// Chooses rows of the source to insert and rows of the target to delete, and then puts that into files.
class Merger {
 public:
  Merger(Connection& connection, table::Transaction& transaction, const table::Merge& merge,
         analyzer::Environment& environment)
      : connection_(connection),
        transaction_(transaction),
        merge_(merge),
        readable_(table::VersionForReading(merge)),
        context_(environment) {}

  MergedFiles Run() {
    LentFile::Register(connection_.state().client());
    const ScanPlan changes = table::PlanDifference(merge_.target, {merge_.base, merge_.source});
    // By value, rows that the source only added go into any target, whatever is committed to it meanwhile.
    const bool ignores_target = merge_.key.empty() && !RemovesRows(changes);
    result_.write.kind = table::WriteKind::kRowDelta;
    result_.write.filter = ignores_target ? iceberg::Predicate::False() : iceberg::Predicate::True();
    ListCandidates(RemovesRows(changes));
    if (ignores_target || TargetCannotConflict()) {
      ChooseAllOf(changes);
    } else if (!ChooseByComparing()) {
      return std::move(result_);
    }
    // Rows from before a column became NOT NULL are copied, which checks them.
    if (merge_.source && !table::FindMisfit(merge_.target, merge_.source, merge_.target.schema)) {
      Adopt();
    }
    Write();
    return std::move(result_);
  }

 private:
  /// What is inserted is in the source and not the base. What is deleted is in the target and not the source.
  void ListCandidates(bool may_delete) {
    std::array<table::Step, 2> steps;
    steps[analyzer::kBaseToSource] = {merge_.base, merge_.source};
    if (may_delete || merge_.on_conflict == table::OnConflict::kKeepSource) {
      steps[analyzer::kSourceToTarget] = {merge_.source, merge_.target.snapshot};
    }
    const ScanPlan all = table::PlanDifferences(merge_.target, steps);
    candidates_->delete_files = all.delete_files;
    for (size_t i = 0; i < all.tasks.size(); ++i) {
      if (all.differences[i].added) {
        candidates_->tasks.push_back(all.tasks[i]);
        candidates_->differences.push_back(all.differences[i]);
      }
    }
  }

  bool IsInsert(size_t candidate) const { return candidates_->differences[candidate].step == analyzer::kBaseToSource; }

  /// If so, it still has every row that the source removed, in the same place.
  bool TargetCannotConflict() const {
    return merge_.TargetIsBase() || (merge_.key.empty() && !RemovesRows(table::PlanDifference(
                                                               merge_.target, {merge_.base, merge_.target.snapshot})));
  }

  Roaring LiveRows(const ScanPlan& plan, size_t task) const {
    return engine::LiveRows(connection_.state().client(), merge_.target, plan, plan.tasks[task]);
  }

  /// Repeats what the source did, place by place, and reads no row for it.
  void ChooseAllOf(const ScanPlan& changes) {
    if (table::PlanNetDifference(merge_.target, {merge_.base, merge_.source}).tasks.empty()) {
      return;
    }
    std::array<std::unordered_multimap<std::string_view, size_t>, 2> by_path;
    for (size_t i = 0; i < candidates_->tasks.size(); ++i) {
      by_path[IsInsert(i) ? 1 : 0].emplace(candidates_->tasks[i].file.entry().path, i);
    }
    for (size_t i = 0; i < changes.tasks.size(); ++i) {
      connection_.ThrowIfCanceled();
      const auto differing = DifferingRows(connection_.state().client(), merge_.target, changes, i);
      Roaring rows = differing ? *differing : LiveRows(changes, i);
      if (!rows.isEmpty()) {
        const auto candidate =
            by_path[changes.differences[i].added ? 1 : 0].extract(changes.tasks[i].file.entry().path);
        Check(!candidate.empty(), "each row that the source changed is a candidate");
        (changes.differences[i].added ? inserts_ : deletes_)[candidate.mapped()] = std::move(rows);
      }
    }
  }

  /// False if the merge cannot go on.
  bool ChooseByComparing() {
    const analyzer::RelationPtr plan = analyzer::PlanEdits(merge_, candidates_, context_);
    const std::unique_ptr<RowStream> edits = connection_.Run(*plan);
    int64_t missing = 0;
    while (const std::optional<Batch> batch = edits->Next()) {
      for (size_t row = 0; row < batch->rows(); ++row) {
        const auto number = [&](analyzer::EditColumn column) { return batch->Get(row, column).integer(); };
        if (!batch->IsNull(row, analyzer::kEditTask)) {
          const auto task = static_cast<size_t>(number(analyzer::kEditTask));
          (IsInsert(task) ? inserts_ : deletes_)[task].add(static_cast<uint32_t>(number(analyzer::kEditPosition)));
          --missing;
          continue;
        }
        missing += number(analyzer::kEditCount);
        result_.duplicate_keys = number(analyzer::kDuplicateKeyCount);
        if (merge_.on_conflict == table::OnConflict::kFail) {
          result_.unsettled_conflicts = number(analyzer::kConflictCount);
        }
        if (result_.duplicate_keys > 0 || result_.unsettled_conflicts > 0) {
          return false;
        }
      }
    }
    Check(missing == 0, "a merge finds every row that it inserts or deletes");
    return true;
  }

  /// Takes out of `inserts_` the files that the target can list as its own. One that mostly holds other rows, as one
  /// from compaction does, is not worth it.
  void Adopt() {
    std::vector<size_t> worthwhile;
    std::vector<table::FileRef> files;
    for (const auto& [task, rows] : inserts_) {
      const table::FileRef& file = candidates_->tasks[task].file;
      if (CopiesOnWrite() ? std::cmp_equal(rows.cardinality(), file.entry().record_count)
                          : 2 * rows.cardinality() >= LiveRows(*candidates_, task).cardinality()) {
        worthwhile.push_back(task);
        files.push_back(file);
      }
    }
    const std::vector<bool> can_adopt = table::CanAdopt(merge_.target, *merge_.source, files);
    // The source's deletes would not apply to a file with a new sequence number, so each gets one of its own.
    ScanPlan adopted;
    DeletedPositions hidden;
    for (size_t i = 0; i < files.size(); ++i) {
      if (!can_adopt[i]) {
        continue;
      }
      Roaring rows = std::move(inserts_.extract(worthwhile[i]).mapped());
      rows.flip(0, static_cast<uint64_t>(files[i].entry().record_count));
      if (!rows.isEmpty()) {
        hidden[adopted.tasks.size()] = std::move(rows);
      }
      adopted.tasks.push_back({files[i]});
      result_.adopted.push_back(files[i]);
      result_.write.added.push_back(files[i].File());
    }
    WriteDeletes(connection_.state(), transaction_, merge_.target, adopted, hidden, false, result_.write);
  }

  bool CopiesOnWrite() const { return table::CopiesOnWrite(*merge_.target.metadata, "merge"); }

  void Write() {
    Connection::State& connection = connection_.state();
    DataWriter writer(connection, transaction_, merge_.target, merge_.target.metadata->has_row_lineage());
    if (!inserts_.empty()) {
      CopyInserts(writer);
    }
    if (CopiesOnWrite()) {
      const ScanPlan whole_files{candidates_->tasks, candidates_->delete_files};
      ReplaceFiles(connection, merge_.target, whole_files, std::move(deletes_), writer, result_.write);
    } else {
      WriteDeletes(connection, transaction_, merge_.target, *candidates_, deletes_, true, result_.write);
    }
    std::ranges::move(writer.Finish(), std::back_inserter(result_.write.added));
  }

  void CopyInserts(DataWriter& writer) {
    const auto chosen = std::make_shared<ScanPlan>();
    chosen->delete_files = candidates_->delete_files;
    for (auto& [task, rows] : inserts_) {
      chosen->tasks.push_back(candidates_->tasks[task]);
      chosen->differences.push_back({.added = true, .positions = std::make_shared<const Roaring>(std::move(rows))});
    }
    analyzer::Change copy = CopyOfTargetFiles(readable_);
    copy.file_column.reset();
    if (copy.lineage_column) {
      // A row keeps its id, but to the target it changes in this commit.
      std::vector<analyzer::Column> columns = copy.rows->columns;
      analyzer::Expressions values = analyzer::MakeReferences(columns);
      values.back() = analyzer::MakeNull(columns.back().type);
      ++columns.back().id;
      copy.rows = analyzer::MakeRelation(std::move(columns), analyzer::Project{copy.rows, std::move(values)});
    }
    const TargetFiles files(connection_.state().client(), chosen);
    Sink(connection_.state(), copy, &writer).Run();
  }

  Connection& connection_;
  table::Transaction& transaction_;
  const table::Merge& merge_;
  table::TableVersion readable_;
  analyzer::Context context_;
  std::shared_ptr<ScanPlan> candidates_ = std::make_shared<ScanPlan>();
  /// Both are by the index of the candidate.
  DeletedPositions inserts_;
  DeletedPositions deletes_;
  MergedFiles result_;
};

}  // namespace

MergedFiles MergeFiles(Connection& connection, table::Transaction& transaction, const table::Merge& merge,
                       analyzer::Environment& environment) {
  MergedFiles files = WithOurErrors([&] { return Merger(connection, transaction, merge, environment).Run(); });
  connection.ThrowIfCanceled();
  return files;
}

}  // namespace varve::engine
