#pragma once

#include "analyzer/plan.h"

namespace varve::analyzer {

/// Throws kQueryTextTooLarge if planning `relation` would take too long. A part that it shares counts for each use.
void CheckSize(const Relation& relation);

}  // namespace varve::analyzer
