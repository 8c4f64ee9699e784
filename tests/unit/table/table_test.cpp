#include <chrono>
#include <thread>

#include "base/clock.h"
#include "table/cleanup.h"
#include "table/evolution.h"
#include "table/refs.h"
#include "unit/table/fixture.h"

namespace varve::table {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;

constexpr ErrorKind kConflict = ErrorKind::kTransactionConflict;
constexpr auto kSucceeds = std::nullopt;

/// Starts with a file of key 1 and one of key 2.
class CommitTest : public TableTest {
 protected:
  CommitTest() {
    Commit(Insert(1));
    Commit(Insert(2));
  }

  Change Alter(const ColumnChange& change) const {
    return [=, this](Transaction& transaction) { ChangeColumn(transaction, transaction.Load(name_), change); };
  }
  Change RollBackTo(int64_t id) const {
    return [=, this](Transaction& transaction) { Rollback(transaction, AtSnapshot(transaction.Load(name_), id)); };
  }
  Change Create(const RefDefinition& ref) const {
    return [=, this](Transaction& transaction) { CreateRef(transaction, Head(transaction.Load(name_)), ref); };
  }
  Change DropBranch(const std::string& name) const {
    return [=, this](Transaction& transaction) {
      DropRef(transaction, transaction.Load(name_), iceberg::RefKind::kBranch, name);
    };
  }
  Change ExpireAll() const {
    return [this](Transaction&) { ExpireSnapshots(Load(), {}, {.older_than_ms = INT64_MAX}); };
  }
  int64_t HeadId() const { return Load().metadata->current_snapshot()->id; }
};

TEST_F(CommitTest, InsertFollowsAnyChangeOfRows) {
  EXPECT_EQ(Race(Insert(3), {Insert(3), DeleteAll(1), Compact(2), ExpireAll()}), kSucceeds);
  EXPECT_THAT(Keys(), ElementsAre(2, 3, 3));
  EXPECT_EQ(FilesOnDisk(), FilesReached());
}

TEST_F(CommitTest, ChangeFollowsChangesOfOtherRows) {
  EXPECT_EQ(Race(Update(1), {Insert(3), Update(2), Compact(2), DeleteAll(3)}), kSucceeds);
  EXPECT_THAT(Keys(), ElementsAre(1, 1, 2));
  EXPECT_EQ(FilesOnDisk(), FilesReached());
}

TEST_F(CommitTest, ChangesOfTheSameRowsConflict) {
  for (const Change& ours : {Update(1), DeleteSome(1), DeleteAll(1)}) {
    for (const Change& theirs : {Insert(1), Update(1), DeleteSome(1), Compact(1), DeleteAll(1)}) {
      EXPECT_EQ(Race(ours, {theirs}), kConflict);
      EXPECT_EQ(FilesOnDisk(), FilesReached());
      Commit(Insert(1));
    }
  }
}

TEST_F(CommitTest, WriteSkewConflicts) {
  // Each finds the other's key absent, and so inserts its own.
  const auto insert_unless = [&](int64_t key, int64_t absent) -> Change {
    return [=, this](Transaction& transaction) {
      transaction.DependOn(Head(transaction.Load(name_)), {.rows = HasKey(absent)});
      Insert(key)(transaction);
    };
  };
  EXPECT_EQ(Race(insert_unless(3, 4), {insert_unless(4, 3)}), kConflict);
  // Compaction changes no row, but must not hide a delete either.
  EXPECT_EQ(Race(insert_unless(5, 1), {Compact(1)}), kSucceeds);
  EXPECT_EQ(Race(insert_unless(6, 1), {DeleteSome(1), Compact(1)}), kConflict);
  EXPECT_EQ(Race(insert_unless(6, 1), {Compact(1), DeleteSome(1), Compact(1)}), kConflict);
}

TEST_F(CommitTest, CompactionFollowsInsertsButNeverRevivesRows) {
  EXPECT_EQ(Race(Compact(1), {Insert(1), DeleteSome(2)}), kSucceeds);
  EXPECT_EQ(Race(Compact(1), {DeleteSome(1)}), kConflict);
  EXPECT_EQ(Race(Compact(1), {Compact(1)}), kConflict);
  EXPECT_EQ(Race(Compact(1), {DeleteAll(1)}), kConflict);
  EXPECT_THAT(Keys(), ElementsAre(2));
}

TEST_F(CommitTest, ChangeConflictsIfItsHistoryIsGone) {
  const int64_t earlier = HeadId();
  Commit(Insert(3));
  EXPECT_EQ(Race(Update(1), {RollBackTo(earlier)}), kConflict);
  EXPECT_EQ(Race(Update(1), {Insert(1), Insert(4), ExpireAll()}), kConflict);
}

TEST_F(CommitTest, BranchesDoNotConflictAndAWriteNeverRevivesOne) {
  Commit(Create({.name = "side"}));
  EXPECT_EQ(Race(Update(1), {Insert(1, "side")}), kSucceeds);
  EXPECT_EQ(Race(Insert(3, "side"), {DropBranch("side")}), kConflict);
  EXPECT_EQ(Race(Create({.name = "side"}), {Create({.name = "side"})}), ErrorKind::kAlreadyExists);
}

TEST_F(CommitTest, RetentionThatHasLapsedIsRefused) {
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_EQ(FailureOf([&] { Commit(Create({.name = "brief", .max_ref_age_ms = 1})); }), ErrorKind::kInvalidArguments);
  EXPECT_EQ(Load().metadata->FindRef("brief"), nullptr);
}

TEST_F(CommitTest, CommitKeepsRetentionThatWasSetMeanwhile) {
  EXPECT_EQ(Race(Insert(3), {Create({.name = "main", .if_exists = IfExists::kReplace, .min_snapshots_to_keep = 7})}),
            kSucceeds);
  EXPECT_EQ(Load().metadata->FindRef("main")->min_snapshots_to_keep, 7);
}

TEST_F(CommitTest, WriteFollowsChangesOfColumnsButReplacementDoesNot) {
  const Change replace = [&](Transaction& transaction) { CreateTable(transaction, name_, definition_, true); };
  EXPECT_EQ(Race(replace, {Alter(RenameColumn{{"note"}, "remark"})}), kConflict);
  EXPECT_EQ(Race(Update(1), {Alter(DropColumn{{"remark"}})}), kSucceeds);
}

TEST_F(CommitTest, WriteNeverReachesAnotherTableOfTheSameName) {
  const Change recreate = [&](Transaction& transaction) {
    catalog_->DropTable(name_);
    CreateTable(transaction, name_, definition_);
  };
  EXPECT_EQ(Race(Insert(3), {recreate}), kConflict);
  EXPECT_THAT(Keys(), IsEmpty());
}

TEST_F(CommitTest, AnyFailedWriteLeavesTheOldTableOrTheNew) {
  for (const bool persists : {false, true}) {
    bool met_fault = true;
    for (int fault = 1; met_fault; ++fault) {
      const size_t before = Keys().size();
      int calls = 0;
      files_->before_change = [&] {
        ++calls;
        if (calls == fault || (persists && calls > fault)) {
          Fail(ErrorKind::kIcebergFilesystemError, "The disk is full");
        }
      };
      const bool failed = FailureOf([&] { Commit(Insert(3)); }).has_value();
      files_->before_change = [] {};
      met_fault = calls >= fault;
      EXPECT_EQ(Keys().size(), before + (failed ? 0 : 1));
      EXPECT_THAT(FilesOnDisk(), IsSupersetOf(FilesReached()));
    }
  }
  RemoveOrphanFiles(Load(), {}, INT64_MAX, false);
  EXPECT_EQ(FilesOnDisk(), FilesReached());
}

TEST_F(CommitTest, ManifestsStayFew) {
  for (int key = 3; key <= 100; ++key) {
    Commit(Insert(key));
  }
  const TableVersion head = Head(Load());
  EXPECT_LT(LoadManifestList(head, head.snapshot)->size(), 32U);
  EXPECT_EQ(Keys().size(), 100U);
}

using CleanupTest = CommitTest;

TEST_F(CleanupTest, RollbackFailsIfExpiryCameFirst) {
  const int64_t earlier = HeadId();
  Commit(DeleteAll(1));
  EXPECT_EQ(Race(RollBackTo(earlier), {ExpireAll()}), ErrorKind::kInvalidArguments);
  EXPECT_EQ(FilesOnDisk(), FilesReached());
}

TEST_F(CleanupTest, ExpirySparesWhatARollbackMeanwhileBroughtBack) {
  const int64_t earlier = HeadId();
  Commit(DeleteAll(1));
  const Table stale = Load();
  Commit(RollBackTo(earlier));
  ExpireSnapshots(stale, {}, {.older_than_ms = INT64_MAX});
  EXPECT_THAT(Keys(), ElementsAre(1, 2));
  EXPECT_EQ(FilesOnDisk(), FilesReached());
}

TEST_F(CleanupTest, ExpiryDropsLapsedRefs) {
  Commit([&](Transaction& transaction) {
    transaction.Stage(transaction.Load(name_), [id = HeadId()](Draft& draft) {
      draft.Apply({iceberg::SetSnapshotRef{"lapsed", {id, iceberg::RefKind::kTag, {}, {}, 1}},
                   iceberg::SetSnapshotRef{"alive", {id, iceberg::RefKind::kTag, {}, {}, 3'600'000}}});
    });
  });
  Commit(Insert(3));
  Commit(Insert(4));
  const Expiry expiry = ExpireSnapshots(Load(), {}, {.older_than_ms = 0});
  EXPECT_THAT(expiry.dropped_refs, ElementsAre("lapsed"));
  EXPECT_THAT(expiry.snapshot_ids, IsEmpty());
  EXPECT_EQ(Load().metadata->refs.size(), 2U);
}

TEST_F(CleanupTest, NothingIsDeletedIfASurvivingManifestIsUnreadable) {
  Commit(DeleteAll(1));
  files_->Remove({{Load().metadata->current_snapshot()->manifest_list}});
  const std::set<std::string> before = FilesOnDisk();
  EXPECT_EQ(FailureOf([&] { RemoveOrphanFiles(Load(), {}, INT64_MAX, false); }), ErrorKind::kFileNotFound);
  EXPECT_EQ(FailureOf([&] { Commit(ExpireAll()); }), ErrorKind::kFileNotFound);
  EXPECT_THAT(FilesOnDisk(), IsSupersetOf(before));
}

TEST_F(CleanupTest, FilesOfARegisteredCopyAreSpared) {
  const std::set<std::string> shared = FilesReached();
  catalog_->RegisterTable({"s", "copy"}, Load().metadata->metadata_location);
  Commit(DeleteAll(1));
  Commit(ExpireAll());
  EXPECT_THAT(RemoveOrphanFiles(Load(), {}, INT64_MAX, false).files, IsEmpty());
  PurgeDroppedTables(catalog_, {}, cache_, {catalog_->DropTable(name_)}, false);
  catalog_->Rename(catalog::EntryKind::kTable, {"s", "copy"}, name_);
  EXPECT_EQ(FilesOnDisk(), shared);
}

TEST_F(CleanupTest, OnePurgeOfTwinsLeavesNothingOnDiskOrInTheCache) {
  const std::string location = Load().metadata->location;
  catalog_->RegisterTable({"s", "copy"}, Load().metadata->metadata_location);
  const auto deleted =
      PurgeDroppedTables(catalog_, {}, cache_, {catalog_->DropTable({"s", "copy"}), catalog_->DropTable(name_)}, false);
  EXPECT_EQ(deleted[0].total(), 0);
  EXPECT_THAT(files_->List(location), IsEmpty());
  EXPECT_EQ(cache_->size(), 0);
}

TEST_F(CleanupTest, OrphanRemovalSparesTablesThatNoCatalogLists) {
  const std::string location = Load().metadata->location;
  for (const std::string& place : {location, location + "/data/inner"}) {
    TableDefinition other = definition_;
    other.location = place;
    Commit([&](Transaction& transaction) { CreateTable(transaction, {"s", "other"}, other); });
    catalog_->ForgetDroppedTable(catalog_->DropTable({"s", "other"}).id);
  }
  files_->Write(location + "/notes.txt", "");
  const std::set<std::string> before = FilesOnDisk();
  files_->Write(location + "/data/stray", "");
  EXPECT_THAT(RemoveOrphanFiles(Load(), {}, NowMillis() - 60'000, false).files, IsEmpty());
  EXPECT_EQ(RemoveOrphanFiles(Load(), {}, INT64_MAX, false).files.size(), 1U);
  EXPECT_EQ(FilesOnDisk(), before);
}

}  // namespace
}  // namespace varve::table
