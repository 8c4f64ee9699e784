#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "analyzer/source.h"
#include "base/time_zone.h"
#include "table/table_version.h"

namespace varve::session {

using RowSourcePtr = std::shared_ptr<const analyzer::RowSource>;

bool IsMetadataKind(std::string_view kind);

/// The table "t$kind". `is_versioned` says that a branch or version was asked for, which only some kinds have.
RowSourcePtr OpenMetadataTable(std::string_view kind, const table::TableVersion& version, bool is_versioned,
                               TimeZone zone);

/// Oldest first.
std::vector<iceberg::SnapshotPtr> SnapshotsByTime(const iceberg::TableMetadata& table);

}  // namespace varve::session
