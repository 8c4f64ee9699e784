#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "iceberg/predicate.h"
#include "table/manifests.h"

namespace varve::table {

/// As VisitManifests, for those of some data manifests that may hold a matching row, and with the indexes of the live
/// entries that may. The cache keeps what rules the others out, so that they need not be loaded again.
void VisitCandidates(const Table& table, std::span<const iceberg::ManifestFile* const> files,
                     const iceberg::Predicate& rows,
                     const std::function<void(size_t, const ManifestPtr&, std::span<const uint32_t>)>& visit);

}  // namespace varve::table
