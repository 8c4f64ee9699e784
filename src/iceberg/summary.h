#pragma once

#include <functional>
#include <string_view>

#include "iceberg/snapshot.h"

namespace varve::iceberg {

/// Gives `visit` the key and value of each entry of Snapshot::Summary, in order, without making a map of them. It must
/// not read another summary.
void VisitSummary(const Snapshot& snapshot, const std::function<void(std::string_view, std::string_view)>& visit);

}  // namespace varve::iceberg
