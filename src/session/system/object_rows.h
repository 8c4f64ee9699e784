#pragma once

#include <memory>
#include <vector>

#include "analyzer/source.h"
#include "session/system/inventory.h"

namespace varve::session {

/// The rows that `rows_about` gives for each object, once it has its details. Tools ask about one table at a time, so
/// metadata is read only for the objects whose catalog, schema and name, the first three columns, a query may want.
std::shared_ptr<const analyzer::RowSource> RowsAboutObjects(std::vector<analyzer::NamedType> columns,
                                                            std::vector<ObjectFacts> objects,
                                                            std::vector<Row> (*rows_about)(const ObjectFacts&));

}  // namespace varve::session
