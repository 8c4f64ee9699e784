#pragma once

#include <map>

#include "base/error.h"
#include "iceberg/file_filter.h"
#include "iceberg/table_metadata.h"

namespace varve::table {

/// A predicate on rows, ready to judge the manifests and files of each of a table's partition specs. Immutable.
class TableFilter {
 public:
  TableFilter(const iceberg::TableMetadata& table, const iceberg::Predicate& rows) {
    for (const iceberg::PartitionSpec& spec : table.specs) {
      filters_.try_emplace(spec.id, rows, spec);
    }
  }

  const iceberg::FileFilter& For(int spec_id) const {
    const auto found = filters_.find(spec_id);
    if (found == filters_.end()) {
      Fail(ErrorKind::kIcebergInvalidMetadata, "A manifest has partition spec {}, which its table lacks", spec_id);
    }
    return found->second;
  }

  bool MayMatch(const iceberg::ManifestFile& manifest) const { return For(manifest.spec_id).MayMatch(manifest); }

 private:
  std::map<int, iceberg::FileFilter> filters_;
};

}  // namespace varve::table
