#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "iceberg/table_change.h"
#include "table/conflicts.h"
#include "table/table_version.h"

namespace varve::table {

class Activity;
class Transaction;
struct Access;

/// A table with the changes that a transaction has made to it so far.
class Draft {
 public:
  const Table& table() const { return table_; }
  /// Valid until the next Apply.
  const iceberg::TableMetadata& metadata() const { return *table_.metadata; }

  /// The caller's entries for the summary of any snapshot that the running operation makes.
  const iceberg::Properties& summary() const { return summary_; }

  void Apply(std::vector<iceberg::TableUpdate> updates);

  /// The location for a new file in the metadata folder, which is kept only if this draft is committed.
  std::string NewMetadataFile(std::string_view name);

  /// Notes a new data or delete file that the changes refer to, so that it is made durable and kept.
  void Refer(std::string location);

  /// Gives up a new metadata file that nothing refers to after all, so that it is removed.
  void Discard(const std::string& location) { std::erase(files_, location); }

 private:
  friend class Transaction;

  Draft(Transaction& transaction, Table table) : transaction_(&transaction), table_(std::move(table)) {}

  Transaction* transaction_;
  Table table_;
  iceberg::Properties summary_;
  std::vector<iceberg::TableUpdate> updates_;
  std::vector<std::string> files_;
};

/// A change to one table. It runs when it is staged, and again on the newer table after each lost race, so it must
/// check its preconditions each time, and affect nothing but the draft.
using Operation = std::function<void(Draft&)>;

using UpdateCheck = std::function<void(const Table&, const iceberg::TableUpdate&)>;

/// The one way that tables change: any number of operations on tables of one catalog, committed all or none.
///
/// 1. A table is pinned when it is first loaded or staged on, and from then on shows the transaction's own changes.
/// 2. Commit succeeds only on the very versions that the operations last ran on. After a lost race it reloads, checks
///    that nothing that was read has changed, and runs the operations again.
/// 3. Every file is durable before the commit is visible. A new file that the commit does not need is removed, unless
///    the outcome is unknown.
/// 4. What was only noted as read may have changed by the commit, as long as the SerialOrder has a place for it.
///
/// Destroying it without Commit abandons it. Only NewDataFile is thread-safe.
class Transaction {
 public:
  /// With no `activity`, other statements know nothing of this one.
  Transaction(std::shared_ptr<catalog::Catalog> catalog, std::shared_ptr<FileCache> cache,
              std::shared_ptr<Activity> activity = nullptr);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  catalog::Catalog& catalog() const { return *catalog_; }
  const std::shared_ptr<Activity>& activity() const { return activity_; }

  /// Makes every table show as it is now, however much later it is first loaded. If the catalog has no such moment,
  /// loading a table fails with kTransactionConflict unless those that were loaded earlier are still current.
  void FixMoment();
  /// The same if the catalog has such a moment, and else nothing.
  void FixMomentIfAny() { moment_ = catalog_->MetadataLocations(); }

  /// A table whose version of that moment is gone shows as it is now, which does for changing it. This fails for one.
  void RequireMoment(const Table& table);

  /// For a lone statement, once it has loaded its tables: fails unless they are of one moment, and safe from expiry.
  void ConfirmVersions(bool will_write);

  /// Fails if no serial order has a place for what was read so far. With `is_last`, nothing more will be.
  void ConfirmReads(bool is_last);

  /// Whether it failed for a reason that running the statement again at once is likely to remove.
  bool may_start_over() const { return may_start_over_; }

  /// Nothing if no table has this name; Load fails with kTableNotFound.
  std::optional<Table> Find(const catalog::TableName& name);
  Table Load(const catalog::TableName& name);

  /// The tables of a schema, with those that this transaction has created, by name.
  std::vector<Table> LoadAll(const std::string& schema);

  /// Has `check` see each update that is staged from now on, and refuse it by throwing. It may be empty.
  void SetCheck(UpdateCheck check) { check_ = std::move(check); }

  /// Sets entries, such as the query's id, for the summaries of the snapshots that are staged from now on.
  void SetSummary(iceberg::Properties entries) { summary_ = std::move(entries); }

  /// The location for a new file of data or deletes. `partition_path` may be empty. If the file is written but never
  /// committed, it is removed.
  std::string NewDataFile(const Table& table, std::string_view partition_path, std::string_view extension = "parquet");

  /// Stages a table that does not exist yet. `creation` is from CreateTableChange; with no location, the catalog picks.
  Table Create(const catalog::TableName& name, iceberg::TableChange creation);

  /// Runs the operation and keeps it for Commit. If it fails, nothing is staged. `table`, here and in DependOn, is from
  /// this transaction, or is one that it has not met yet.
  void Stage(const Table& table, Operation operation);

  /// Makes Commit fail if another writer has changed what was read from this branch.
  void DependOn(const TableVersion& version, ReadSet read);
  void DependOn(const Table& table, std::string ref, ReadSet read);

  /// Notes that these rows of a branch or tag were read.
  void NoteRead(const Table& table, std::string ref, iceberg::Predicate rows);
  /// Depends on what was noted of this branch.
  void DependOnNoted(const TableVersion& version);
  void ForgetNoted();

  /// Makes Commit fail if another writer has changed the table in any way.
  void DependOnAll(const Table& table) { Pin(table).read_all = true; }

  /// Ends the transaction. Fails with kTransactionConflict if it cannot follow what others have committed meanwhile.
  /// After any error but kCommitStateUnknown, nothing has changed. It calls `check_canceled` while it waits for others.
  void Commit(const std::function<void()>& check_canceled = {});

 private:
  friend class Draft;

  struct Step {
    Operation operation;
    iceberg::Properties summary;
    UpdateCheck check;
  };
  struct Read {
    std::string branch;
    ReadSet set;
  };
  struct Pinned {
    /// The committed version that the draft starts from; null for a new table.
    iceberg::TableMetadataPtr base;
    Draft draft;
    std::vector<Step> steps;
    std::vector<Read> reads;
    bool read_all = false;
    /// These are about the version that was first pinned.
    std::vector<Read> noted;
    iceberg::TableMetadataPtr first = base;

    bool was_read() const { return read_all || !reads.empty(); }
    bool takes_part() const { return !steps.empty() || was_read() || !base; }
  };

  Table Describe(const catalog::TableName& name, iceberg::TableMetadataPtr metadata) const;
  iceberg::TableMetadataPtr FindCommitted(const catalog::TableName& name);
  iceberg::TableMetadataPtr FindAndRecheck(const catalog::TableName& name);
  Pinned& Pin(const Table& table);
  std::string Own(std::string location);
  static void Run(const Step& step, Draft& draft);
  static iceberg::TableChange ChangeOf(const Pinned& pinned);
  /// Moves the draft onto the newest version of its table. False if it is there already.
  bool Rebase(Pinned& pinned);
  bool RebaseAll();
  void Replay(Pinned& pinned, const Table& current);
  std::vector<Access> Accesses(bool with_writes) const;
  [[noreturn]] void FailToStartOver(const Table& table, std::string_view cause);
  [[noreturn]] void FailWithoutOrder();
  void CheckFilesRemain(const std::vector<std::string>& files);
  bool TryCommit();
  void RemoveUncommittedFiles() noexcept;

  std::shared_ptr<catalog::Catalog> catalog_;
  std::shared_ptr<FileCache> cache_;
  std::shared_ptr<Activity> activity_;
  iceberg::Properties summary_;
  UpdateCheck check_;
  std::map<catalog::TableName, Pinned> tables_;
  std::optional<std::map<catalog::TableName, std::string>> moment_;
  /// In place of a moment: where each table's metadata was when it was first loaded; empty if there was no table.
  std::optional<std::map<catalog::TableName, std::string>> first_seen_;
  /// The tables that could not be shown as of the moment.
  std::set<catalog::TableName> late_;
  /// From when on it is worth a request to see that each of its remote files is still there.
  std::chrono::steady_clock::time_point doubts_files_from_;
  bool may_start_over_ = false;
  bool ended_ = false;

  std::mutex uncommitted_mutex_;
  std::set<std::string> uncommitted_files_;
};

}  // namespace varve::table
