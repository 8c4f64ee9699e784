#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "iceberg/table_metadata.h"
#include "storage/file_system.h"

namespace varve::table {

class FileCache;

/// A table as it stood when it was loaded, with all that it takes to read its files. Copies are cheap.
struct Table {
  std::shared_ptr<catalog::Catalog> catalog;
  catalog::TableName name;
  std::shared_ptr<storage::FileSystem> files;
  std::shared_ptr<FileCache> cache;
  iceberg::TableMetadataPtr metadata;

  /// `catalog.schema.name`, for messages.
  std::string FullName() const;
};

/// One table, pinned for reading.
struct TableVersion : Table {
  /// Null if the table has no snapshot yet, and so no rows.
  iceberg::SnapshotPtr snapshot;
  /// The current schema for a branch, else the snapshot's.
  iceberg::Schema schema;
  /// The branch that a write would go to. A version from the past has none, and cannot be written.
  std::optional<std::string> branch;
};

enum class Travel : uint8_t { kAsOf, kBefore };

/// The head of main.
TableVersion Head(const Table& table);

/// The head of a branch. Fails with kNotFound if there is none of this name, or if it is a tag.
TableVersion AtBranch(const Table& table, std::string_view branch);

/// A snapshot by its id, or the one that a branch or tag points at; with kBefore, its parent. These and AtTime fail
/// with kInvalidArguments if there is no such snapshot.
TableVersion AtSnapshot(const Table& table, int64_t snapshot_id, Travel travel = Travel::kAsOf);
TableVersion AtRef(const Table& table, std::string_view ref, Travel travel = Travel::kAsOf);

/// What main showed at a time, or just before it. `now_micros` is the statement's current time: that or a later time
/// gives main's head, whatever the clock said when it was committed.
TableVersion AtTime(const Table& table, int64_t micros, Travel travel, int64_t now_micros);

/// Fails with kNotSupported unless rows can be written to this version. Call it before writing any file.
void CheckWritable(const TableVersion& version);

/// `snapshot`, its parent and so on, as far as the table retains them. Empty if `snapshot` is null.
std::vector<iceberg::SnapshotPtr> Ancestors(const iceberg::TableMetadata& table, iceberg::SnapshotPtr snapshot);

/// The snapshots after `ancestor` up to `head`, newest first, or nothing if `head` is not known to descend from it.
/// With no `ancestor`, all back to a snapshot that has no parent.
std::optional<std::vector<iceberg::SnapshotPtr>> SnapshotsSince(const iceberg::TableMetadata& table,
                                                                std::optional<int64_t> ancestor,
                                                                iceberg::SnapshotPtr head);

}  // namespace varve::table
