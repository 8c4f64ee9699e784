#pragma once

// The metadata tables that describe one snapshot's files.

#include "session/metadata/metadata_tables.h"

namespace varve::session {

RowSourcePtr FilesTable(const table::TableVersion& version);
RowSourcePtr ManifestsTable(const table::TableVersion& version);
RowSourcePtr PartitionsTable(const table::TableVersion& version);

}  // namespace varve::session
