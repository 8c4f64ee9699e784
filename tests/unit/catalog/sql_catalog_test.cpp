#include "catalog/sql_catalog.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <thread>

#include "base/ids.h"
#include "storage/local_file_system.h"
#include "support/fails_with.h"

namespace varve::catalog {
namespace {

using iceberg::TableMetadataPtr;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using testing::SizeIs;

/// The local disk, with a hook that runs before each reading, writing and syncing.
class HookedFiles final : public storage::FileSystem {
 public:
  std::string Normalize(std::string_view location) const override { return disk_->Normalize(location); }
  std::string Read(std::string_view location) override { return Hooked("read").Read(location); }
  std::unique_ptr<storage::ReadableFile> Open(std::string_view location) override { return disk_->Open(location); }
  std::unique_ptr<storage::WritableFile> Create(std::string_view location) override {
    return Hooked("write").Create(location);
  }
  std::vector<storage::FileInfo> List(std::string_view folder) override { return disk_->List(folder); }
  void Remove(std::span<const std::string> locations) override { Hooked("remove").Remove(locations); }
  void MakeDurable(std::span<const std::string> locations) override { Hooked("sync").MakeDurable(locations); }

  std::function<void(std::string_view call)> hook = [](std::string_view /*call*/) {};

 private:
  FileSystem& Hooked(std::string_view call) {
    hook(call);
    return *disk_;
  }

  std::shared_ptr<FileSystem> disk_ = storage::MakeLocalFileSystem();
};

class SqlCatalogTest : public testing::Test {
 protected:
  SqlCatalogTest() { catalog_->CreateNamespace("s", {}); }
  ~SqlCatalogTest() override { std::filesystem::remove_all(folder_); }

  /// With a connection and a cache of its own, as another process has.
  std::shared_ptr<Catalog> Open(std::shared_ptr<storage::FileSystem> files = storage::MakeLocalFileSystem(),
                                const std::string& name = "c") {
    return MakeSqlCatalog(OpenCatalogDatabase(folder_ / "catalog.db"), name, folder_ / name, std::move(files));
  }

  TableMetadataPtr Create(const TableName& name) {
    const TableCommit commit{name, iceberg::CreateTableChange(catalog_->NewLocation(name), schema_, {}, {},
                                                              {{"n", "0"},
                                                               {"write.metadata.delete-after-commit.enabled", "true"},
                                                               {"write.metadata.previous-versions-max", "1"}})};
    return catalog_->Commit({&commit, 1}, {})[0];
  }

  static TableCommit Increment(Catalog& catalog, const TableName& name) {
    const TableMetadataPtr table = catalog.LoadTable(name);
    return {name,
            {{iceberg::AssertMetadataLocation{table->metadata_location}},
             {iceberg::SetProperties{{{"n", std::to_string(table->IntegerProperty("n", 0) + 1)}}}}}};
  }

  static void IncrementAll(Catalog& catalog, std::initializer_list<TableName> names) {
    std::vector<TableCommit> commits;
    for (const TableName& name : names) {
      commits.push_back(Increment(catalog, name));
    }
    catalog.Commit(commits, {});
  }

  int64_t Count(const TableName& name) { return Open()->LoadTable(name)->IntegerProperty("n", -1); }
  std::vector<storage::FileInfo> FilesOf(const TableName& name) {
    return files_->List(Open()->LoadTable(name)->location);
  }

  const TableName a_{"s", "a"};
  const TableName b_{"s", "b"};
  const iceberg::Schema schema_{{{1, "id", {iceberg::TypeId::kLong}}}};
  const std::filesystem::path folder_ = std::filesystem::path(testing::TempDir()) / RandomUuid();
  const std::shared_ptr<HookedFiles> files_ = std::make_shared<HookedFiles>();
  const std::shared_ptr<Catalog> catalog_ = Open(files_);
};

TEST_F(SqlCatalogTest, KeepsNamespacesAndTheirProperties) {
  catalog_->CreateNamespace("x.y", {{"k", "v"}, {"gone", ""}});
  catalog_->UpdateNamespace("x.y", {{"k", "w"}}, std::vector<std::string>{"gone", "exists"});
  EXPECT_THAT(*catalog_->FindNamespace("x.y"), ElementsAre(Pair("k", "w")));
  EXPECT_THAT(catalog_->ListNamespaces(), ElementsAre("s", "x", "x.y"));
  EXPECT_THAT(Open(files_, "other")->ListNamespaces(), IsEmpty());
  EXPECT_THAT([&] { catalog_->CreateNamespace("s", {}); }, FailsWith(ErrorKind::kSchemaAlreadyExists));
  EXPECT_THAT([&] { catalog_->DropNamespace("x"); }, FailsWith(ErrorKind::kSchemaNotEmpty));
  catalog_->DropNamespace("x.y");
  EXPECT_THAT([&] { catalog_->List("x"); }, FailsWith(ErrorKind::kSchemaNotFound));
}

TEST_F(SqlCatalogTest, PutsNewTablesInTheirNamespacesFolder) {
  EXPECT_THAT(catalog_->NewLocation({"s", "../t"}), testing::StartsWith("file://" + (folder_ / "c/s/").string()));
  EXPECT_THAT(catalog_->NewLocation({"s", "../t"}), testing::Not(testing::HasSubstr("../")));
  catalog_->UpdateNamespace("s", {{"location", "/elsewhere/"}}, {});
  EXPECT_THAT(catalog_->NewLocation(a_), testing::StartsWith("file:///elsewhere/a-"));
}

TEST_F(SqlCatalogTest, TablesAndViewsShareNames) {
  Create(a_);
  const iceberg::ViewDefinition definition{schema_, {{"trino", "SELECT 1"}}};
  const std::string uuid = catalog_->CreateView(b_, definition, {}, false)->uuid;
  EXPECT_THAT(catalog_->List("s"), ElementsAre(Entry{"a", EntryKind::kTable}, Entry{"b", EntryKind::kView}));
  EXPECT_THAT([&] { Create(b_); }, FailsWith(ErrorKind::kTableAlreadyExists));
  EXPECT_THAT([&] { catalog_->CreateView(a_, definition, {}, true); }, FailsWith(ErrorKind::kTableAlreadyExists));
  EXPECT_THAT([&] { catalog_->Rename(EntryKind::kTable, a_, b_); }, FailsWith(ErrorKind::kTableAlreadyExists));
  EXPECT_THAT([&] { catalog_->DropTable(b_); }, FailsWith(ErrorKind::kTableNotFound));
  EXPECT_THAT([&] { catalog_->DropView(a_); }, FailsWith(ErrorKind::kTableNotFound));
  EXPECT_THAT([&] { catalog_->DropNamespace("s"); }, FailsWith(ErrorKind::kSchemaNotEmpty));
  catalog_->CreateView(b_, definition, {}, true);
  EXPECT_EQ(Open()->FindView(b_)->uuid, uuid);
  EXPECT_EQ(Open()->FindView(b_)->current_version_id, 2);
}

TEST_F(SqlCatalogTest, ReadsAFileOnlyWhenTheTableHasChanged) {
  const TableMetadataPtr created = Create(a_);
  EXPECT_EQ(catalog_->FindTable(a_), created);
  IncrementAll(*Open(), {a_});
  EXPECT_THAT(catalog_->FindTable(a_)->metadata_location, testing::HasSubstr("/metadata/00001-"));
}

TEST_F(SqlCatalogTest, ARaceLostOnOneTableChangesNone) {
  Create(a_);
  Create(b_);
  files_->hook = [&](std::string_view call) {
    if (call == "sync") {
      IncrementAll(*Open(), {b_});
    }
  };
  EXPECT_THAT([&] { IncrementAll(*catalog_, {a_, b_}); }, FailsWith(ErrorKind::kCommitLostRace));
  EXPECT_EQ(Count(a_), 0);
  EXPECT_THAT(FilesOf(a_), SizeIs(1));

  const std::vector<TableCommit> only_reads_b = {Increment(*catalog_, a_), {b_, {}}};
  EXPECT_THAT([&] { catalog_->Commit(only_reads_b, {}); }, FailsWith(ErrorKind::kCommitLostRace));
  EXPECT_EQ(Count(a_), 0);
}

TEST_F(SqlCatalogTest, ACommitIsWholeWhicheverCallFails) {
  Create(a_);
  Create(b_);
  IncrementAll(*catalog_, {a_, b_});
  int64_t expected = 1;
  int failing = 0;
  for (int calls = 0; calls >= failing;) {
    calls = 0;
    ++failing;
    files_->hook = [&](std::string_view /*call*/) {
      if (++calls == failing) {
        Fail(ErrorKind::kIcebergFilesystemError, "The disk failed");
      }
    };
    try {
      IncrementAll(*catalog_, {a_, b_});
      ++expected;
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::kIcebergFilesystemError);
    }
    EXPECT_EQ(Count(a_), expected);
    EXPECT_EQ(Count(b_), expected);
  }
  EXPECT_GT(expected, 2) << "A failure to remove old files does not fail the commit";
  EXPECT_EQ(Open()->LoadTable(a_)->last_updated_ms, Open()->LoadTable(b_)->last_updated_ms);
}

TEST_F(SqlCatalogTest, DeletesOldMetadataUnlessAnotherNameNeedsIt) {
  catalog_->RegisterTable(b_, Create(a_)->metadata_location);
  for (int i = 0; i < 5; ++i) {
    IncrementAll(*catalog_, {a_});
  }
  EXPECT_THAT(FilesOf(a_), SizeIs(3));
  EXPECT_EQ(Count(b_), 0);
}

TEST_F(SqlCatalogTest, AReaderWhoseFileHasGoneReloads) {
  Create(a_);
  IncrementAll(*Open(), {a_});
  int commits = 0;
  files_->hook = [&](std::string_view /*call*/) {
    for (; commits < 3; ++commits) {
      IncrementAll(*Open(), {a_});
    }
  };
  EXPECT_EQ(catalog_->LoadTable(a_)->IntegerProperty("n", 0), 4);
}

TEST_F(SqlCatalogTest, ConcurrentWritersLoseNoCommit) {
  Create(a_);
  const auto write = [&](const std::shared_ptr<Catalog>& catalog) {
    for (int done = 0; done < 10;) {
      try {
        IncrementAll(*catalog, {a_});
        ++done;
      } catch (const Error& error) {
        ASSERT_EQ(error.kind(), ErrorKind::kCommitLostRace) << error.what();
      }
    }
  };
  {
    const std::array writers = {std::jthread(write, catalog_), std::jthread(write, catalog_),
                                std::jthread(write, Open()), std::jthread(write, Open())};
  }
  EXPECT_EQ(Count(a_), 40);
  EXPECT_THAT(FilesOf(a_), SizeIs(2));
}

TEST_F(SqlCatalogTest, RestoresADroppedTableOnce) {
  const TableMetadataPtr first = Create(a_);
  const DroppedTable dropped = catalog_->DropTable(a_);
  EXPECT_EQ(dropped.uuid, first->uuid);
  files_->Remove(std::vector{Create(a_)->metadata_location});
  EXPECT_THAT([&] { catalog_->RestoreTable(dropped.id, a_); }, FailsWith(ErrorKind::kTableAlreadyExists));
  const DroppedTable unreadable = Open()->DropTable(a_);
  EXPECT_EQ(unreadable.uuid, "");
  EXPECT_GT(unreadable.id, dropped.id);
  catalog_->RestoreTable(dropped.id, b_);
  EXPECT_EQ(catalog_->LoadTable(b_)->uuid, first->uuid);
  EXPECT_THAT([&] { catalog_->ForgetDroppedTable(dropped.id); }, FailsWith(ErrorKind::kTableNotFound));
  catalog_->ForgetDroppedTable(unreadable.id);
  EXPECT_THAT(catalog_->ListDroppedTables(), IsEmpty());
}

TEST_F(SqlCatalogTest, AdoptsAnOlderLayoutAndRefusesANewerOne) {
  Sqlite database(folder_ / "catalog.db");
  Create(a_);
  database.Execute("ALTER TABLE iceberg_tables DROP COLUMN iceberg_type");
  database.Execute("PRAGMA user_version = 0");
  EXPECT_EQ(Count(a_), 0);
  database.Execute("PRAGMA user_version = 99");
  EXPECT_THAT([&] { Open(); }, FailsWith(ErrorKind::kNotSupported, "newer"));
}

TEST_F(SqlCatalogTest, AFailedPartOfATransactionLeavesTheRest) {
  Sqlite database(folder_ / "other.db");
  database.Execute("CREATE TABLE t (v UNIQUE)");
  const auto insert = [&](const Value& value) { database.Execute("INSERT INTO t VALUES (?)", {value}); };
  const auto insert_twice = [&] { database.Transact([&] { insert(0.5), insert(0.5); }); };
  EXPECT_THAT(insert_twice, FailsWith(ErrorKind::kIcebergCatalogError, "other.db"));
  const std::string text("a\0b", 3);
  database.Transact([&] {
    insert(text);
    EXPECT_THAT(insert_twice, FailsWith(ErrorKind::kIcebergCatalogError));
  });
  const std::vector<Sqlite::Row> rows = database.Query("SELECT v FROM t");
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0][0].bytes(), text);
}

}  // namespace
}  // namespace varve::catalog
