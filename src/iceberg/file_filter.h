#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "iceberg/manifest.h"
#include "iceberg/manifest_list.h"
#include "iceberg/predicate.h"

namespace varve::iceberg {

/// How many of a file's rows a predicate matches. kNone and kAll are certain; kSome means that only reading can tell.
enum class Match : uint8_t { kNone, kSome, kAll };

/// Judges the manifests and files of one partition spec against a predicate on rows, by their partitions and metrics.
/// Immutable, and safe to share between threads.
///
/// For a delete file, kNone means that it deletes no matching row. The metrics of an equality delete file count only
/// for its equality fields.
class FileFilter {
 public:
  FileFilter(const Predicate& rows, const PartitionSpec& spec);

  /// False only if the manifest's partition summaries rule out every row.
  bool MayMatch(const ManifestFile& manifest) const;

  /// The verdict on each of the manifest's entries, in order, deleted ones too.
  std::vector<Match> Judge(const Manifest& manifest) const;

  /// The same for just the entries at these indexes.
  std::vector<Match> Judge(const Manifest& manifest, std::span<const uint32_t> indexes) const;

 private:
  struct Tree;

  std::shared_ptr<const Tree> tree_;
};

}  // namespace varve::iceberg
