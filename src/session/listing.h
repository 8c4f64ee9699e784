#pragma once

// What a user may see of a catalog. SQL's listings and the REST catalog's are made from these.

#include <functional>
#include <string>
#include <vector>

#include "access/guard.h"
#include "session/names.h"
#include "table/table_version.h"

namespace varve::session {

access::Object AccessObject(const SchemaName& schema);
access::Object AccessObject(const table::Table& table);
/// Reads its UUID from the catalog. It has none if it does not exist or cannot be read.
access::Object AccessObject(const ObjectName& object);
/// Fails if the metadata cannot be read, for a grant that was changed without the UUID would have no effect.
access::Object ReadAccessObject(const ObjectName& object);

/// The tables and views on which the user has any privilege.
std::vector<catalog::Entry> VisibleEntries(const access::Guard& guard, const SchemaName& schema);

/// Whether the user has any privilege on the schema or on something in it.
bool IsVisible(const access::Guard& guard, const SchemaName& schema);
std::vector<std::string> VisibleSchemas(const access::Guard& guard, const std::shared_ptr<catalog::Catalog>& catalog);

access::Object AccessObject(const catalog::Catalog& catalog, const catalog::DroppedTable& dropped);
std::vector<catalog::DroppedTable> VisibleDroppedTables(const access::Guard& guard, const SchemaName& schema);

/// Whether a table of the catalog has this UUID, and so the grants that go by it. It reads every table's metadata.
bool IsUuidInUse(const std::shared_ptr<catalog::Catalog>& catalog, const std::string& uuid);

/// These throw the error for a name that was not found, which says what has it instead or what is near.
[[noreturn]] void FailMissing(const access::Guard& guard, const SchemaName& schema);
[[noreturn]] void FailMissing(const access::Guard& guard, const ObjectName& object, catalog::EntryKind kind);

/// Runs `read`, and ignores that a table is missing or damaged: one such must not spoil a listing of the rest.
void UnlessUnreadable(const std::function<void()>& read);

}  // namespace varve::session
