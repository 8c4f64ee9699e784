#include "table/transaction.h"

#include <algorithm>
#include <chrono>
#include <ranges>
#include <thread>

#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/parallel.h"
#include "iceberg/locations.h"
#include "table/activity.h"
#include "table/commit_times.h"
#include "table/registration.h"

namespace varve::table {
namespace {

using iceberg::TableMetadata;
using iceberg::TableMetadataPtr;

/// A writer tries for as long as others make progress, and for this long if it loses although nobody wins.
constexpr std::chrono::minutes kRetryPeriod{2};
constexpr int64_t kFirstPauseMicros = 1'000;
constexpr int kMaxPauseDoublings = 6;
/// Another engine's orphan removal is unlikely to take younger files.
constexpr std::chrono::seconds kTrustedAge{10};
constexpr size_t kLooksAtOnce = 32;

/// For writers that do not share a queue. The first loss mostly means that the table moved while the query ran, and the
/// second that a commit was under way when this one's turn came, so they earn no pause.
void BackOff(int losses) {
  if (losses > 2) {
    const int64_t limit = kFirstPauseMicros << std::min(losses - 2, kMaxPauseDoublings);
    std::this_thread::sleep_for(std::chrono::microseconds(RandomId() % limit));
  }
}

/// Commit times strictly increase, so commits within one millisecond would run ahead of the clock, and travelling to
/// the time of one would read the head. A clock that is far behind has jumped, and is not waited for.
void AwaitClock(int64_t commit_time_ms) {
  const int64_t micros_ahead = commit_time_ms * 1000 - NowMicros();
  if (micros_ahead > 0 && micros_ahead <= 2000) {
    std::this_thread::sleep_for(std::chrono::microseconds(micros_ahead));
  }
}

bool SameLayout(const TableMetadata& left, const TableMetadata& right) {
  const auto layout = [](const TableMetadata& table) {
    return std::tuple(table.current_schema_id, table.last_column_id, table.schemas.size(), table.default_spec_id,
                      table.specs.size(), table.default_sort_order_id, table.sort_orders.size());
  };
  return layout(left) == layout(right);
}

/// A read of `ref` in this version of a table, which is null if it is new, or a write on it.
Access AccessTo(const std::string& uuid, std::string_view ref, const TableMetadataPtr& version, bool writes) {
  const iceberg::SnapshotPtr head = version && !writes ? version->HeadOf(ref) : nullptr;
  return {NumberFor(uuid), NumberFor(uuid, ref), version ? version->last_updated_ms : 0, head ? head->id : 0, writes};
}

/// The refs that the updates change, and for each, whether they do more than add snapshots on top of it.
std::map<std::string, bool> RefsChanged(const TableMetadataPtr& base,
                                        const std::vector<iceberg::TableUpdate>& updates) {
  std::map<std::string, bool> refs;
  std::set<int64_t> added;
  for (const iceberg::TableUpdate& update : updates) {
    if (const auto* add = std::get_if<iceberg::AddSnapshot>(&update)) {
      added.insert(add->snapshot->id);
    } else if (const auto* set = std::get_if<iceberg::SetSnapshotRef>(&update)) {
      refs[set->name] |= !added.contains(set->ref.snapshot_id) && base && base->FindRef(set->name) != nullptr;
    } else if (const auto* remove = std::get_if<iceberg::RemoveSnapshotRef>(&update)) {
      refs[remove->name] = true;
    }
  }
  return refs;
}

}  // namespace

void Draft::Apply(std::vector<iceberg::TableUpdate> updates) {
  iceberg::TableChange change{.updates = std::move(updates)};
  const TableMetadata* base = table_.metadata.get();
  table_.metadata =
      std::make_shared<const TableMetadata>(iceberg::ApplyChange(base, change, iceberg::NextCommitTime(base, change)));
  std::ranges::move(change.updates, std::back_inserter(updates_));
}

std::string Draft::NewMetadataFile(std::string_view name) {
  return files_.emplace_back(
      transaction_->Own(fmt::format("{}/{}", metadata().MetadataFolder(), transaction_->activity_->Sign(name))));
}

void Draft::Refer(std::string location) { files_.push_back(std::move(location)); }

Transaction::Transaction(std::shared_ptr<catalog::Catalog> catalog, std::shared_ptr<FileCache> cache,
                         std::shared_ptr<Activity> activity)
    : catalog_(std::move(catalog)),
      cache_(std::move(cache)),
      activity_(activity ? std::move(activity) : std::make_shared<Activity>()),
      doubts_files_from_(std::chrono::steady_clock::now() + kTrustedAge) {}

Transaction::~Transaction() { RemoveUncommittedFiles(); }

void Transaction::FixMoment() {
  FixMomentIfAny();
  if (!moment_) {
    first_seen_.emplace();
  }
}

void Transaction::RequireMoment(const Table& table) {
  if (late_.contains(table.name)) {
    FailToStartOver(table, "removed the version that this one should see");
  }
}

void Transaction::ConfirmVersions(bool will_write) {
  const bool reads = std::ranges::any_of(tables_, [](const auto& table) { return !table.second.noted.empty(); });
  const bool became_load = will_write && reads && activity_->order().BecomeLoad();
  const bool may_span_moments = reads && tables_.size() > 1 && !moment_ && !first_seen_;
  if (!activity_->order().SawExpiry() && !became_load && !may_span_moments) {
    return;
  }
  // If none has changed from its own loading until now, all were current when the last was loaded.
  for (const auto& [name, pinned] : tables_) {
    const TableMetadataPtr current = pinned.base ? catalog_->FindTable(name) : nullptr;
    if (pinned.base && (!current || current->metadata_location != pinned.base->metadata_location)) {
      FailToStartOver(pinned.draft.table(), "changed it");
    }
  }
}

void Transaction::ConfirmReads(bool is_last) {
  if (!activity_->order().EnterQuery(Accesses(false), is_last)) {
    FailWithoutOrder();
  }
}

std::optional<Table> Transaction::Find(const catalog::TableName& name) {
  if (const auto pinned = tables_.find(name); pinned != tables_.end()) {
    return pinned->second.draft.table();
  }
  TableMetadataPtr metadata = FindCommitted(name);
  if (!metadata) {
    return std::nullopt;
  }
  return Pin(Describe(name, std::move(metadata))).draft.table();
}

Table Transaction::Load(const catalog::TableName& name) {
  if (std::optional<Table> table = Find(name)) {
    return *std::move(table);
  }
  Fail(ErrorKind::kTableNotFound, "Table '{}' does not exist", Describe(name, nullptr).FullName());
}

std::vector<Table> Transaction::LoadAll(const std::string& schema) {
  for (const catalog::Entry& entry : catalog_->List(schema)) {
    if (entry.kind == catalog::EntryKind::kTable) {
      Find({schema, entry.name});
    }
  }
  std::vector<Table> tables;
  for (const auto& [name, pinned] : tables_) {
    if (name.schema == schema) {
      tables.push_back(pinned.draft.table());
    }
  }
  return tables;
}

std::string Transaction::NewDataFile(const Table& table, std::string_view partition_path, std::string_view extension) {
  const std::string name = activity_->Sign(fmt::format("{}.{}", RandomUuid(), extension));
  return Own(iceberg::DataLocation(*table.metadata, partition_path, name));
}

Table Transaction::Create(const catalog::TableName& name, iceberg::TableChange creation) {
  Draft draft(*this, Describe(name, nullptr));
  if (!catalog_->FindNamespace(name.schema)) {
    Fail(ErrorKind::kSchemaNotFound, "Schema '{}.{}' does not exist", catalog_->name(), name.schema);
  }
  const std::optional<catalog::EntryKind> taken = catalog_->KindOf(name);
  if (taken || tables_.contains(name)) {
    Fail(ErrorKind::kTableAlreadyExists, "{} '{}' already exists",
         taken == catalog::EntryKind::kView ? "View" : "Table", draft.table().FullName());
  }
  const iceberg::TableChange change = catalog_->StageTable(name, std::move(creation));
  draft.table_.metadata =
      std::make_shared<const TableMetadata>(iceberg::ApplyChange(nullptr, change, iceberg::NextCommitTime(nullptr)));
  draft.updates_ = change.updates;
  return tables_.emplace(name, Pinned{nullptr, std::move(draft)}).first->second.draft.table();
}

void Transaction::Stage(const Table& table, Operation operation) {
  Pinned& pinned = Pin(table);
  const Step& step = pinned.steps.emplace_back(std::move(operation), summary_, check_);
  try {
    try {
      Draft draft = pinned.draft;
      Run(step, draft);
      pinned.draft = std::move(draft);
    } catch (const Error& error) {
      // The pinned version may have expired since it was loaded.
      if (error.kind() != ErrorKind::kFileNotFound || !Rebase(pinned)) {
        throw;
      }
    }
  } catch (...) {
    pinned.steps.pop_back();
    throw;
  }
}

void Transaction::DependOn(const TableVersion& version, ReadSet read) {
  if (version.branch) {
    DependOn(version, *version.branch, std::move(read));
  }
}

void Transaction::DependOn(const Table& table, std::string ref, ReadSet read) {
  Pin(table).reads.emplace_back(std::move(ref), std::move(read));
}

void Transaction::NoteRead(const Table& table, std::string ref, iceberg::Predicate rows) {
  Pin(table).noted.emplace_back(std::move(ref), ReadSet{.rows = std::move(rows)});
}

void Transaction::DependOnNoted(const TableVersion& version) {
  Pinned& pinned = Pin(version);
  const auto elsewhere = [&](const Read& read) { return read.branch != version.branch; };
  const auto here = std::ranges::partition(pinned.noted, elsewhere);
  std::ranges::move(here, std::back_inserter(pinned.reads));
  pinned.noted.erase(here.begin(), here.end());
}

void Transaction::ForgetNoted() {
  for (auto& [name, pinned] : tables_) {
    pinned.noted.clear();
  }
}

void Transaction::Commit(const std::function<void()>& check_canceled) {
  Check(!std::exchange(ended_, true), "A transaction commits once");
  std::vector<std::string> uuids;
  for (const auto& [name, pinned] : tables_) {
    if (pinned.takes_part()) {
      uuids.push_back(pinned.draft.metadata().uuid);
    }
  }
  Turn turn(*activity_, uuids);
  if (std::ranges::any_of(tables_, [](const auto& table) { return !table.second.draft.updates_.empty(); }) &&
      turn.OthersWait()) {
    turn.Await(check_canceled);
    RebaseAll();
  }
  auto last_progress = std::chrono::steady_clock::now();
  for (int losses = 1; !TryCommit(); ++losses) {
    if (check_canceled) {
      check_canceled();
    }
    turn.Await(check_canceled);
    BackOff(losses);
    if (RebaseAll()) {
      last_progress = std::chrono::steady_clock::now();
    } else if (std::chrono::steady_clock::now() > last_progress + kRetryPeriod) {
      Fail(ErrorKind::kTransactionConflict,
           "Cannot commit: the catalog refused {} times, although no table changed. Nothing was changed; run it again",
           losses);
    }
  }
  RemoveUncommittedFiles();
}

Table Transaction::Describe(const catalog::TableName& name, TableMetadataPtr metadata) const {
  return FollowCopy({catalog_, name, catalog_->files(), cache_, std::move(metadata)});
}

TableMetadataPtr Transaction::FindAndRecheck(const catalog::TableName& name) {
  const auto location_of = [](const TableMetadataPtr& table) { return table ? table->metadata_location : ""; };
  TableMetadataPtr found = catalog_->FindTable(name);
  // If none has changed from its own loading until now, all were current when this one was loaded.
  for (const auto& [earlier, location] : *first_seen_) {
    if (location != location_of(earlier == name ? found : catalog_->FindTable(earlier))) {
      FailToStartOver(Describe(earlier, nullptr),
                      fmt::format("changed it before this one came to '{}', and the catalog cannot show both as of one "
                                  "moment",
                                  name.ToString()));
    }
  }
  first_seen_->emplace(name, location_of(found));
  return found;
}

TableMetadataPtr Transaction::FindCommitted(const catalog::TableName& name) {
  if (first_seen_) {
    return FindAndRecheck(name);
  }
  if (moment_ && !moment_->contains(name)) {
    return nullptr;
  }
  TableMetadataPtr current = catalog_->FindTable(name);
  if (!moment_ || (current && current->metadata_location == moment_->at(name))) {
    return current;
  }
  try {
    TableMetadataPtr earlier = iceberg::ReadTableMetadata(*catalog_->files(), moment_->at(name));
    const iceberg::SnapshotPtr head = earlier->current_snapshot();
    if (!current || current->uuid != earlier->uuid || !head || current->snapshots.Find(head->id)) {
      return earlier;
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kFileNotFound) {
      throw;
    }
  }
  if (!current) {
    FailToStartOver(Describe(name, nullptr), "removed the version that this one should see");
  }
  // The moment can move on if that changes nothing that the transaction has met.
  auto now = catalog_->MetadataLocations();
  const auto location_in = [](const auto& locations, const catalog::TableName& table) {
    return locations.contains(table) ? locations.at(table) : "";
  };
  if (late_.empty() && location_in(now.value(), name) != moment_->at(name) &&
      std::ranges::all_of(std::views::keys(tables_), [&](const catalog::TableName& met) {
        return location_in(*now, met) == location_in(*moment_, met);
      })) {
    moment_ = std::move(now);
    return FindCommitted(name);
  }
  late_.insert(name);
  return current;
}

Transaction::Pinned& Transaction::Pin(const Table& table) {
  Check(!ended_ && table.catalog->name() == catalog_->name(), "A transaction is open, and on one catalog");
  return tables_.try_emplace(table.name, table.metadata, Draft(*this, table)).first->second;
}

std::string Transaction::Own(std::string location) {
  const std::scoped_lock lock(uncommitted_mutex_);
  uncommitted_files_.insert(location);
  return location;
}

void Transaction::Run(const Step& step, Draft& draft) {
  draft.summary_ = step.summary;
  NoteClock(draft.metadata(), draft.summary_);
  const size_t earlier = draft.updates_.size();
  step.operation(draft);
  for (size_t i = earlier; step.check && i < draft.updates_.size(); ++i) {
    step.check(draft.table(), draft.updates_[i]);
  }
}

iceberg::TableChange Transaction::ChangeOf(const Pinned& pinned) {
  iceberg::TableChange change{.updates = pinned.draft.updates_};
  if (pinned.base) {
    // Operations check more than the protocol's other requirements can say, such as other refs and their retention.
    change.requirements.emplace_back(iceberg::AssertMetadataLocation{pinned.base->metadata_location});
  } else {
    change.requirements.emplace_back(iceberg::AssertCreate{});
  }
  return change;
}

bool Transaction::Rebase(Pinned& pinned) {
  const catalog::TableName name = pinned.draft.table().name;
  if (!pinned.base) {
    if (catalog_->KindOf(name)) {
      Fail(ErrorKind::kTableAlreadyExists, "Table '{}' already exists", pinned.draft.table().FullName());
    }
    return false;
  }
  TableMetadataPtr current = catalog_->FindTable(name);
  while (true) {
    if (!current || (!pinned.base->uuid.empty() && current->uuid != pinned.base->uuid)) {
      FailWithConflict(pinned.draft.table(), "dropped or renamed it");
    }
    if (current->metadata_location == pinned.base->metadata_location) {
      return false;
    }
    try {
      Replay(pinned, Describe(name, current));
      return true;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kFileNotFound) {
        throw;
      }
      // If the table has moved on again, an expiry took the file.
      const TableMetadataPtr tried = std::exchange(current, catalog_->FindTable(name));
      if (current && current->metadata_location == tried->metadata_location) {
        throw;
      }
    }
  }
}

bool Transaction::RebaseAll() {
  bool moved = false;
  for (auto& [name, pinned] : tables_) {
    moved = (pinned.takes_part() && Rebase(pinned)) || moved;
  }
  return moved;
}

void Transaction::Replay(Pinned& pinned, const Table& current) {
  if (const std::string removed = current.metadata->Property(kRemovedWritesProperty, "");
      removed != pinned.base->Property(kRemovedWritesProperty, "")) {
    if (removed.contains(activity_->signature())) {
      FailWithConflict(current, "removed this one's files as orphans");
    }
    doubts_files_from_ = {};
  }
  if (pinned.read_all) {
    FailWithConflict(current, "changed it");
  }
  // Later steps have written files with the ids that earlier ones assigned, which may now mean something else.
  if (pinned.steps.size() > 1 && !SameLayout(*pinned.base, pinned.draft.metadata()) &&
      !SameLayout(*pinned.base, *current.metadata)) {
    FailWithConflict(current, "changed its columns, partitioning or sort order too");
  }
  for (const Read& read : pinned.reads) {
    CheckUnchanged(*pinned.base, current, read.branch, read.set);
  }
  Draft draft(*this, current);
  for (const Step& step : pinned.steps) {
    Run(step, draft);
  }
  pinned.base = current.metadata;
  pinned.draft = std::move(draft);
}

std::vector<Access> Transaction::Accesses(bool with_writes) const {
  std::set<Access> accesses;
  for (const auto& [name, pinned] : tables_) {
    const std::string& uuid = pinned.draft.metadata().uuid;
    std::set<std::string> checked;
    for (const Read& read : pinned.reads) {
      checked.insert(read.branch);
    }
    // That an operation found nothing to do may rest on any ref.
    if (pinned.read_all || (!pinned.steps.empty() && pinned.draft.updates_.empty())) {
      std::ranges::copy(std::views::keys(pinned.draft.metadata().refs), std::inserter(checked, checked.end()));
    }
    if (with_writes) {
      for (const auto& [ref, is_replaced] : RefsChanged(pinned.base, pinned.draft.updates_)) {
        accesses.insert(AccessTo(uuid, ref, pinned.base, true));
        // Unlike appends, it does not commute with the writes before it.
        if (is_replaced) {
          checked.insert(ref);
        }
      }
    }
    for (const std::string& ref : checked) {
      accesses.insert(AccessTo(uuid, ref, pinned.base, false));
    }
    for (const Read& read : pinned.noted) {
      accesses.insert(AccessTo(uuid, read.branch, pinned.first, false));
    }
  }
  return {accesses.begin(), accesses.end()};
}

void Transaction::FailToStartOver(const Table& table, std::string_view cause) {
  may_start_over_ = true;
  FailWithConflict(table, cause);
}

void Transaction::FailWithoutOrder() {
  may_start_over_ = true;
  Fail(ErrorKind::kTransactionConflict,
       "This transaction would have to come both before and after others that ran meanwhile: it read a table that "
       "they changed, and they read one that it uses. Nothing was changed; run it again");
}

/// On the local disk, making a file durable shows that it is there.
void Transaction::CheckFilesRemain(const std::vector<std::string>& files) {
  if (!moment_ && !first_seen_ && std::chrono::steady_clock::now() < doubts_files_from_) {
    return;
  }
  storage::FileSystem& storage = *catalog_->files();
  std::vector<std::string> remote = files;
  std::erase_if(remote, [&](const std::string& file) { return !storage.IsRemote(file); });
  ParallelFor(remote.size(), [&](size_t i) { storage.Open(remote[i])->size(); }, std::min(remote.size(), kLooksAtOnce));
}

bool Transaction::TryCommit() {
  std::vector<catalog::TableCommit> commits;
  std::vector<std::string> files;
  bool has_updates = false;
  for (const auto& [name, pinned] : tables_) {
    const bool updated = !pinned.draft.updates_.empty();
    if (pinned.takes_part()) {
      commits.emplace_back(name, ChangeOf(pinned));
      files.insert(files.end(), pinned.draft.files_.begin(), pinned.draft.files_.end());
    }
    if (updated && pinned.base) {
      activity_->AnnounceCommit(*pinned.base);
    }
    has_updates = has_updates || updated;
  }
  // One that saw a table late has no moment but that of its commit.
  if (!has_updates && (late_.empty() || commits.empty())) {
    ConfirmReads(true);
    return true;
  }
  CheckFilesRemain(files);
  SerialOrder& order = activity_->order();
  if (!order.Propose(Accesses(true))) {
    // On newer versions of its own tables, it may have a place after all.
    if (std::ranges::all_of(tables_, [&](const auto& table) {
          const Pinned& pinned = table.second;
          const TableMetadataPtr current =
              pinned.takes_part() && pinned.base ? catalog_->FindTable(table.first) : nullptr;
          return !current || current->metadata_location == pinned.base->metadata_location;
        })) {
      FailWithoutOrder();
    }
    return false;
  }

  // From here on no file may be removed, until the catalog has said what became of the commit.
  std::set<std::string> uncommitted = std::exchange(uncommitted_files_, {});
  std::vector<TableMetadataPtr> committed;
  try {
    committed = catalog_->Commit(commits, files);
    order.Conclude(true);
  } catch (const Error& error) {
    order.Conclude(error.kind() == ErrorKind::kCommitStateUnknown);
    if (error.kind() != ErrorKind::kCommitStateUnknown) {
      uncommitted_files_ = std::move(uncommitted);
    }
    if (error.kind() != ErrorKind::kCommitLostRace) {
      throw;
    }
    return false;
  }
  for (const std::string& file : files) {
    uncommitted.erase(file);
  }
  uncommitted_files_ = std::move(uncommitted);
  for (const TableMetadataPtr& table : committed) {
    AwaitClock(table->last_updated_ms);
  }
  return true;
}

void Transaction::RemoveUncommittedFiles() noexcept {
  const std::set<std::string> files = std::exchange(uncommitted_files_, {});
  if (files.empty()) {
    return;
  }
  try {
    catalog_->files()->Remove(std::vector(files.begin(), files.end()));
  } catch (const Error&) {
    return;  // They are orphans now, which does not change the transaction's outcome.
  }
}

}  // namespace varve::table
