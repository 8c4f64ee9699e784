#pragma once

#include <cstdint>
#include <span>

#include "iceberg/manifest.h"
#include "iceberg/manifest_list.h"
#include "iceberg/table_metadata.h"

/// What must hold within and between a table's metadata files, beyond what it takes to decode them. Each function fails
/// with a kIcebergInvalidMetadata that names the file.
namespace varve::table {

void CheckHistory(const iceberg::TableMetadata& table);

/// That the list fits the snapshot, and adds up to the totals in its summary.
void CheckManifestList(const iceberg::TableMetadata& table, const iceberg::Snapshot& snapshot,
                       std::span<const iceberg::ManifestFile> manifests);

/// That the manifest is as its list describes it in `file`.
void CheckManifest(const iceberg::TableMetadata& table, const iceberg::ManifestFile& file,
                   const iceberg::Manifest& manifest);

}  // namespace varve::table
