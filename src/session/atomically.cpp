#include "session/atomically.h"

#include "session/warehouse.h"

namespace varve::session {

bool IsEmbedded(Warehouse::State& warehouse, const catalog::Catalog& catalog) {
  return catalog::IsEmbedded(warehouse.DefinitionOf(catalog.name()).value_or(catalog::Definition()));
}

void AtomicallyIfEmbedded(Warehouse::State& warehouse, const catalog::Catalog& catalog,
                          const std::function<void()>& changes) {
  if (IsEmbedded(warehouse, catalog)) {
    warehouse.directory().Transact(changes);
  } else {
    changes();
  }
}

}  // namespace varve::session
