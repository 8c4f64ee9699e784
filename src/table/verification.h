#pragma once

#include <cstdint>
#include <functional>

#include "table/manifests.h"
#include "table/table_version.h"

namespace varve::table {

/// What was found sound. A file that several snapshots share counts once.
struct Verified {
  int64_t snapshots = 0;
  int64_t metadata_files = 0;
  int64_t manifest_lists = 0;
  int64_t manifests = 0;
  int64_t data_files = 0;
  int64_t delete_files = 0;
  int64_t statistics_files = 0;
  /// Rows in the data files, deleted ones too.
  int64_t records = 0;
  /// Data and delete files in which a changed byte could have gone unnoticed.
  int64_t files_without_checksums = 0;
};

/// What VerifyTable needs of an executor. Several threads call these at once.
struct Inspector {
  /// Decodes all of a Parquet file, and fails unless it is what its manifest says. False if it has no checksums.
  std::function<bool(const Table&, const FileRef&)> read_parquet;
  std::function<void()> throw_if_canceled;
};

/// Reads every file that the newest version of `table` reaches, from storage and not from any cache, and checks each
/// against what refers to it. Fails with a list of the damaged files and of the versions that need them. Others may
/// commit and expire meanwhile.
Verified VerifyTable(const Table& table, const Inspector& inspector);

}  // namespace varve::table
