#include "session/listing.h"

#include "base/error.h"
#include "base/text.h"

namespace varve::session {

access::Object AccessObject(const SchemaName& schema) { return {schema.catalog->name(), schema.name}; }

access::Object AccessObject(const table::Table& table) {
  return {table.catalog->name(), table.name.schema, table.name.name, table.metadata->uuid};
}

access::Object ReadAccessObject(const ObjectName& object) {
  access::Object result{object.catalog->name(), object.name.schema, object.name.name};
  if (const iceberg::TableMetadataPtr table = object.catalog->FindTable(object.name)) {
    result.uuid = table->uuid;
  } else if (const iceberg::ViewMetadataPtr view = object.catalog->FindView(object.name)) {
    result.uuid = view->uuid;
  }
  return result;
}

access::Object AccessObject(const ObjectName& object) {
  access::Object result{object.catalog->name(), object.name.schema, object.name.name};
  UnlessUnreadable([&] { result = ReadAccessObject(object); });
  return result;
}

std::vector<catalog::Entry> VisibleEntries(const access::Guard& guard, const SchemaName& schema) {
  std::vector<catalog::Entry> entries = schema.catalog->List(schema.name);
  if (!guard.Has(access::Privilege::kAdmin, AccessObject(schema))) {
    std::erase_if(entries, [&](const catalog::Entry& entry) {
      return !guard.Sees(AccessObject(ObjectName{schema.catalog, {schema.name, entry.name}}));
    });
  }
  return entries;
}

bool IsVisible(const access::Guard& guard, const SchemaName& schema) {
  return guard.Sees(AccessObject(schema)) || !VisibleEntries(guard, schema).empty();
}

std::vector<std::string> VisibleSchemas(const access::Guard& guard, const std::shared_ptr<catalog::Catalog>& catalog) {
  std::vector<std::string> names = catalog->ListNamespaces();
  std::erase_if(names, [&](const std::string& name) { return !IsVisible(guard, {catalog, name}); });
  return names;
}

access::Object AccessObject(const catalog::Catalog& catalog, const catalog::DroppedTable& dropped) {
  return {catalog.name(), dropped.name.schema, dropped.name.name, dropped.uuid};
}

std::vector<catalog::DroppedTable> VisibleDroppedTables(const access::Guard& guard, const SchemaName& schema) {
  std::vector<catalog::DroppedTable> tables = schema.catalog->ListDroppedTables();
  std::erase_if(tables, [&](const catalog::DroppedTable& dropped) {
    return dropped.name.schema != schema.name || !guard.Sees(AccessObject(*schema.catalog, dropped));
  });
  return tables;
}

bool IsUuidInUse(const std::shared_ptr<catalog::Catalog>& catalog, const std::string& uuid) {
  for (const std::string& schema : catalog->ListNamespaces()) {
    for (const catalog::Entry& entry : catalog->List(schema)) {
      if (!uuid.empty() && AccessObject(ObjectName{catalog, {schema, entry.name}}).uuid == uuid) {
        return true;
      }
    }
  }
  return false;
}

void FailMissing(const access::Guard& guard, const SchemaName& schema) {
  Fail(ErrorKind::kSchemaNotFound, "Schema '{}' does not exist{}", schema.ToString(),
       DidYouMean(schema.name, VisibleSchemas(guard, schema.catalog)));
}

void FailMissing(const access::Guard& guard, const ObjectName& object, catalog::EntryKind kind) {
  Exists(object, kind);
  if (!object.catalog->FindNamespace(object.name.schema)) {
    FailMissing(guard, object.schema());
  }
  std::vector<std::string> names;
  for (catalog::Entry& entry : VisibleEntries(guard, object.schema())) {
    names.push_back(std::move(entry.name));
  }
  std::string hint = DidYouMean(object.name.name, names);
  for (const catalog::DroppedTable& dropped : VisibleDroppedTables(guard, object.schema())) {
    if (dropped.name == object.name) {
      hint = ". It was dropped, and UNDROP TABLE brings it back";
    }
  }
  Fail(ErrorKind::kTableNotFound, "{} '{}' does not exist{}", kind == catalog::EntryKind::kView ? "View" : "Table",
       object.ToString(), hint);
}

void UnlessUnreadable(const std::function<void()>& read) {
  try {
    read();
  } catch (const Error& error) {
    if (InfoOf(error.kind()).fault == Fault::kInternal) {
      throw;
    }
  }
}

}  // namespace varve::session
