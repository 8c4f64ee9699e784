#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "iceberg/data_file.h"
#include "iceberg/predicate.h"
#include "iceberg/theta_sketch.h"
#include "table/manifests.h"
#include "table/transaction.h"

namespace varve::table {

enum class WriteKind : uint8_t {
  /// Adds rows, whatever is in the table: INSERT.
  kAppend,
  /// Adds and deletes rows, according to rows that it read: UPDATE, DELETE, MERGE and TRUNCATE.
  kRowDelta,
  /// Puts the same rows in other files: compaction. It reads the removed files whole, with their deletes.
  kRewrite,
};

/// What one statement did to a table's files.
struct Write {
  WriteKind kind = WriteKind::kAppend;
  /// Data files and delete files, at locations from Transaction::NewDataFile. A position delete file has the spec and
  /// partition of the files that it is about, and names them by referenced_data_file or by whole bounds on their paths.
  /// A deletion vector holds all of its data file's earlier position deletes too, and takes their place.
  std::vector<iceberg::DataFile> added;
  /// Files of the version that was read. Delete files that then apply to nothing go too, without being listed.
  std::vector<FileRef> removed;
  /// What the scan of the table was planned with. Of a row delta, it must hold for every row that could have changed
  /// the outcome; the narrower it is, the fewer concurrent writes conflict.
  iceberg::Predicate filter;
  /// If not, a row delta conflicts only with changes to the files that it changes itself.
  bool serializable = true;
  /// The greatest first row id among the files whose rows' lineage was copied into the added ones.
  std::optional<int64_t> newest_copied_row_id;
  /// More entries for the snapshot's summary. With any, it is made even if no file changes.
  iceberg::Properties summary;
  /// Of the rows in the added data files. Empty if those are only copies.
  iceberg::ThetaSketches sketches;
};

/// Stages one snapshot on the branch of `version`, which the statement read and whose schema it wrote, and returns it.
/// A write that changes nothing makes no snapshot and returns null, unless it is the table's first.
iceberg::SnapshotPtr StageWrite(Transaction& transaction, const TableVersion& version, Write write);

}  // namespace varve::table
