#pragma once

#include <functional>

#include "catalog/catalog.h"
#include "session/session.h"

namespace varve::session {

/// Whether the catalog is kept in the warehouse's own database, beside the grants.
bool IsEmbedded(Warehouse::State& warehouse, const catalog::Catalog& catalog);

/// Runs `changes`, of this catalog and of grants, as one transaction if the catalog is embedded. Otherwise each takes
/// effect by itself, since no other writer of the warehouse must have to wait for a server.
void AtomicallyIfEmbedded(Warehouse::State& warehouse, const catalog::Catalog& catalog,
                          const std::function<void()>& changes);

}  // namespace varve::session
