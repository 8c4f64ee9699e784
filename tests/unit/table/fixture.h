#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/ids.h"
#include "catalog/sql_catalog.h"
#include "iceberg/values.h"
#include "storage/local_file_system.h"
#include "table/create_table.h"
#include "table/file_cache.h"
#include "table/reachable_files.h"
#include "table/scan_plan.h"
#include "table/write.h"

namespace varve::table {

/// The local disk, with a hook that runs before each call that changes it.
class HookedFiles final : public storage::FileSystem {
 public:
  std::function<void()> before_change = [] {};

  std::string Normalize(std::string_view location) const override { return disk_->Normalize(location); }
  std::string Read(std::string_view location) override { return disk_->Read(location); }
  std::unique_ptr<storage::ReadableFile> Open(std::string_view location) override { return disk_->Open(location); }
  std::vector<storage::FileInfo> List(std::string_view folder) override { return disk_->List(folder); }

  std::unique_ptr<storage::WritableFile> Create(std::string_view location) override {
    before_change();
    return disk_->Create(location);
  }
  void Remove(std::span<const std::string> locations) override {
    before_change();
    disk_->Remove(locations);
  }
  void MakeDurable(std::span<const std::string> locations) override {
    before_change();
    disk_->MakeDurable(locations);
  }

 private:
  std::shared_ptr<storage::FileSystem> disk_ = storage::MakeLocalFileSystem();
};

inline std::optional<ErrorKind> FailureOf(const std::function<void()>& action) {
  try {
    action();
    return std::nullopt;
  } catch (const Error& error) {
    return error.kind();
  }
}

/// A table `s.t (key bigint, note varchar)`. Its files are empty, but their metrics say that each has rows of one key.
class TableTest : public testing::Test {
 protected:
  using Change = std::function<void(Transaction&)>;

  TableTest() {
    catalog_->CreateNamespace(name_.schema, {});
    Commit([&](Transaction& transaction) { CreateTable(transaction, name_, definition_); });
  }
  ~TableTest() override { std::filesystem::remove_all(folder_); }

  void Commit(const Change& change) {
    Transaction transaction(catalog_, cache_);
    change(transaction);
    transaction.Commit();
  }

  /// Stages `ours`, lets `theirs` commit, and tells how the commit of `ours` then fails, if it does.
  std::optional<ErrorKind> Race(const Change& ours, const std::vector<Change>& theirs) {
    Transaction transaction(catalog_, cache_);
    ours(transaction);
    for (const Change& change : theirs) {
      Commit(change);
    }
    return FailureOf([&] { transaction.Commit(); });
  }

  /// With an empty cache, so that reading it shows what is on the disk.
  Table Load() const { return Transaction(catalog_, std::make_shared<FileCache>(kCacheBytes)).Load(name_); }

  std::multiset<int64_t> Keys() const {
    std::multiset<int64_t> keys;
    for (const ScanTask& task : PlanScan(Head(Load())).tasks) {
      keys.insert(KeyOf(task.file));
    }
    return keys;
  }

  std::set<std::string> FilesOnDisk() const {
    std::set<std::string> locations;
    for (const storage::FileInfo& file : files_->List(Load().metadata->location)) {
      locations.insert(file.location);
    }
    return locations;
  }

  std::set<std::string> FilesReached() const {
    std::set<std::string> locations;
    for (const auto& [location, kind] : FilesOf(Load(), IfBroken::kFail)) {
      locations.insert(location);
    }
    return locations;
  }

  Change Insert(int64_t key, const std::string& branch = "main") const {
    return [=, this](Transaction& transaction) {
      const TableVersion version = AtBranch(transaction.Load(name_), branch);
      StageWrite(transaction, version, {.added = {NewFile(transaction, version, key)}});
    };
  }

  /// Deletes a position in each file of this key, and writes a file of the same key.
  Change Update(int64_t key) const {
    return Rewriting(WriteKind::kRowDelta, key, /*by_position=*/true, /*adds_rows=*/true);
  }
  Change DeleteSome(int64_t key) const {
    return Rewriting(WriteKind::kRowDelta, key, /*by_position=*/true, /*adds_rows=*/false);
  }
  Change DeleteAll(int64_t key) const {
    return Rewriting(WriteKind::kRowDelta, key, /*by_position=*/false, /*adds_rows=*/false);
  }
  Change Compact(int64_t key) const {
    return Rewriting(WriteKind::kRewrite, key, /*by_position=*/false, /*adds_rows=*/true);
  }

  iceberg::Predicate HasKey(int64_t key) const {
    return iceberg::Predicate::Test(iceberg::Operator::kEqual, definition_.columns.front(), {key});
  }

  static constexpr size_t kCacheBytes = 1 << 24;
  static constexpr iceberg::TypeId kLong = iceberg::TypeId::kLong;

  const catalog::TableName name_{"s", "t"};
  const TableDefinition definition_{.columns = {{1, "key", {kLong}}, {2, "note", {iceberg::TypeId::kString}}}};
  const std::filesystem::path folder_ = std::filesystem::temp_directory_path() / ("varve-test-" + RandomUuid());
  const std::shared_ptr<HookedFiles> files_ = std::make_shared<HookedFiles>();
  const std::shared_ptr<FileCache> cache_ = std::make_shared<FileCache>(kCacheBytes);
  const std::shared_ptr<catalog::Catalog> catalog_ =
      catalog::MakeSqlCatalog(catalog::OpenCatalogDatabase(folder_ / "catalog.db"), "c", folder_ / "c", files_);

 private:
  static int64_t KeyOf(const FileRef& file) {
    return iceberg::FromBytes({kLong}, file.Metrics(1).lower_bound.value()).integer();
  }

  static iceberg::DataFile NewFile(Transaction& transaction, const Table& table, int64_t key) {
    const std::string bound = iceberg::ToBytes({kLong}, key);
    iceberg::DataFile file{
        .path = transaction.NewDataFile(table, ""),
        .record_count = 2,
        .metrics = {{.field_id = 1, .value_count = 2, .null_count = 0, .lower_bound = bound, .upper_bound = bound}}};
    table.files->Write(file.path, "");
    return file;
  }

  Change Rewriting(WriteKind kind, int64_t key, bool by_position, bool adds_rows) const {
    return [=, this](Transaction& transaction) {
      const TableVersion version = Head(transaction.Load(name_));
      Write write{.kind = kind, .filter = HasKey(key)};
      for (const ScanTask& task : PlanScan(version, write.filter).tasks) {
        if (by_position) {
          iceberg::DataFile& deletes = write.added.emplace_back(NewFile(transaction, version, key));
          deletes.content = iceberg::FileContent::kPositionDeletes;
          deletes.metrics.clear();
          deletes.referenced_data_file = task.file.entry().path;
        } else {
          write.removed.push_back(task.file);
        }
      }
      if (adds_rows) {
        write.added.push_back(NewFile(transaction, version, key));
      }
      StageWrite(transaction, version, std::move(write));
    };
  }
};

}  // namespace varve::table
