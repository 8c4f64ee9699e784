// Creating, dropping, renaming and commenting on catalogs, schemas, tables and views.

#include <algorithm>

#include "analyzer/analyzer.h"
#include "base/text.h"
#include "engine/write/write.h"
#include "iceberg/provenance.h"
#include "session/atomically.h"
#include "session/cluster/handoff.h"
#include "session/listing.h"
#include "session/procedures/call.h"
#include "session/restrictions.h"
#include "session/statements/columns.h"
#include "session/statements/properties.h"
#include "session/statements/statements.h"
#include "session/views.h"
#include "table/activity.h"
#include "table/create_table.h"
#include "table/evolution.h"
#include "table/layout.h"
#include "table/lineage.h"
#include "table/row_key.h"

namespace varve::session {
namespace {

using catalog::EntryKind;
using sql::ObjectKind;
using sql::OnExisting;

EntryKind EntryKindOf(ObjectKind kind) { return kind == ObjectKind::kView ? EntryKind::kView : EntryKind::kTable; }

/// Whether a CREATE has anything to do.
bool ShouldCreate(const Context& context, const ObjectName& object, EntryKind kind, OnExisting on_existing,
                  Position position) {
  const std::optional<EntryKind> found = object.catalog->KindOf(object.name);
  if (!found) {
    return true;
  }
  if (found == kind && on_existing == OnExisting::kReplace) {
    context.guard().RequireControl(AccessObject(object));
    return true;
  }
  if (on_existing != OnExisting::kIgnore) {
    Fail(ErrorKind::kTableAlreadyExists, position, "{} '{}' already exists",
         found == EntryKind::kView ? "View" : "Table", object.ToString());
  }
  return false;
}

/// Whether there is something to drop or rename.
bool ShouldChange(const Context& context, const ObjectName& object, EntryKind kind, bool if_exists) {
  const bool exists = Exists(object, kind);
  if (!exists && !if_exists) {
    FailMissing(context.guard(), object, kind);
  }
  return exists;
}

void AddColumn(table::TableDefinition& definition, iceberg::Field field, Position position) {
  constexpr size_t kMaxColumns = 20'000;
  if (definition.columns.size() == kMaxColumns) {
    Fail(ErrorKind::kNotSupported, position, "The table has more than the limit of {} columns", kMaxColumns);
  }
  for (const iceberg::Field& earlier : definition.columns) {
    if (EqualsIgnoreCase(earlier.name, field.name)) {
      Fail(ErrorKind::kDuplicateColumnName, position, "Column '{}' is given more than once", field.name);
    }
  }
  definition.columns.push_back(std::move(field));
}

void CopyDefinition(Context& context, const sql::LikeTable& like, table::TableDefinition& definition) {
  const table::TableVersion model = context.OpenTable({like.name}, Intent::kRead);
  for (iceberg::Field field : model.schema.fields()) {
    field.initial_default.clear();
    AddColumn(definition, std::move(field), like.name.position());
  }
  if (like.including_properties) {
    definition.partitioning = table::DescribePartitioning(model.schema, model.metadata->spec());
    definition.sorted_by = table::DescribeSortOrder(model.schema, model.metadata->sort_order());
    definition.identifier_fields = table::IdentifierNames(model.schema);
    definition.properties = model.metadata->properties;
    // These describe that one table: its folders, its field ids, its comment and its history.
    std::erase_if(definition.properties, [](const auto& entry) {
      return entry.first.ends_with(".path") || entry.first == "schema.name-mapping.default" ||
             entry.first == kCommentProperty || entry.first == table::kExpiredLinksProperty ||
             entry.first == table::kRemovedWritesProperty || entry.first.starts_with(iceberg::kProvenancePrefix);
    });
  }
}

/// The format version is known first, for it decides how columns are stored. A table that is replaced, or that lends
/// its columns, sets the least.
int FormatVersionOf(Context& context, const sql::CreateTable& statement, const ObjectName& object,
                    std::optional<int> given) {
  int version = iceberg::kDefaultFormatVersion;
  for (const auto& element : statement.elements) {
    if (const auto* like = std::get_if<sql::LikeTable>(&element); like != nullptr && !given) {
      version = std::max(version, context.OpenTable({like->name}, Intent::kRead).metadata->format_version);
    }
  }
  const std::optional<table::Table> replaced =
      statement.on_existing == OnExisting::kReplace ? context.Changes(object.catalog).Find(object.name) : std::nullopt;
  const int least = replaced ? replaced->metadata->format_version : 1;
  if (given && *given < least) {
    Fail(ErrorKind::kNotSupported,
         "Replacing table '{}' keeps its history, so its format version cannot go back from {}", object.ToString(),
         least);
  }
  return given.value_or(std::max(version, least));
}

table::TableDefinition DefinitionOf(Context& context, const sql::CreateTable& statement, const ObjectName& object) {
  TableProperties given = EvaluateTableProperties(context, statement.properties);
  table::TableDefinition definition{.format_version =
                                        FormatVersionOf(context, statement, object, given.format_version)};
  for (const auto& element : statement.elements) {
    if (const auto* column = std::get_if<sql::ColumnDefinition>(&element)) {
      if (column->name.parts.size() > 1) {
        Fail(ErrorKind::kSyntaxError, column->name.position(), "A column name with a dot needs double quotes");
      }
      AddColumn(definition, StoredField(context, *column, definition.format_version), column->name.position());
    } else {
      CopyDefinition(context, std::get<sql::LikeTable>(element), definition);
    }
  }
  definition.partitioning = given.partitioning.value_or(definition.partitioning);
  definition.sorted_by = given.sorted_by.value_or(definition.sorted_by);
  definition.identifier_fields = given.identifier_fields.value_or(definition.identifier_fields);
  definition.location = given.location;
  for (const std::string& key : given.removals) {
    definition.properties.erase(key);
  }
  if (statement.comment) {
    given.updates[std::string(kCommentProperty)] = *statement.comment;
  }
  given.updates.merge(definition.properties);
  definition.properties = std::move(given.updates);
  return definition;
}

/// Returns how many rows it stored.
int64_t CreateTable(Context& context, const sql::CreateTable& statement) {
  const ObjectName object = context.NameObject(statement.name, Intent::kCreate);
  if (!ShouldCreate(context, object, EntryKind::kTable, statement.on_existing, statement.name.position())) {
    return 0;
  }
  table::TableDefinition definition = DefinitionOf(context, statement, object);
  analyzer::Query query;
  if (statement.query) {
    query = analyzer::AnalyzeStoredQuery(*statement.query, statement.column_aliases, context);
    for (size_t i = 0; i < query.names.size(); ++i) {
      AddColumn(definition,
                {.name = Lower(query.names[i]),
                 .type = StoredType(query.relation->columns[i].type, definition.format_version)},
                statement.query->position);
    }
  }
  const bool replace = statement.on_existing == OnExisting::kReplace;
  if (statement.query && statement.with_data) {
    if (const std::optional<int64_t> rows = CreateOnCluster(context, object, definition, *statement.query, replace)) {
      return *rows;
    }
  }
  table::Transaction& changes = context.Changes(object.catalog);
  if (const std::optional<table::Table> existing = changes.Find(object.name); !existing) {
    context.Own(object);
  } else if (replace) {
    // Another user may have made it since ShouldCreate looked.
    context.guard().RequireControl(AccessObject(*existing));
  }
  int64_t rows = 0;
  if (statement.query && statement.with_data) {
    // Replacing a table with what was read from it must not lose what others commit meanwhile.
    if (context.HasRead(object)) {
      changes.DependOn(table::Head(changes.Load(object.name)), {.rows = iceberg::Predicate::True()});
    }
    auto target = std::make_shared<const table::TableVersion>(BeginTable(changes, object.name, definition, replace));
    rows = engine::ApplyChange(context.connection(), changes, StoreQuery(query, std::move(target)));
  } else {
    table::CreateTable(changes, object.name, definition, replace);
  }
  context.Commit();
  return rows;
}

void DropCatalog(Context& context, const sql::Drop& statement) {
  context.guard().RequireAdmin("drop a catalog");
  const std::string name = statement.name.ToString();
  if (statement.cascade) {
    Fail(ErrorKind::kNotSupported, "DROP CATALOG only takes the catalog off the list, so it has no CASCADE");
  }
  // One that can no longer be opened can still be dropped.
  if (!context.session().warehouse.DropCatalog(name) && !statement.if_exists) {
    context.OpenCatalog(name);
  }
}

void DropSchema(Context& context, const sql::Drop& statement) {
  const SchemaName schema = context.NameSchema(statement.name, Intent::kManage);
  catalog::Catalog& catalog = *schema.catalog;
  if (!catalog.FindNamespace(schema.name)) {
    if (!statement.if_exists) {
      FailMissing(context.guard(), schema);
    }
    return;
  }
  // A schema with another inside it cannot be dropped, and so must not be emptied.
  const auto is_inside = [&](const std::string& other) { return other.starts_with(schema.name + "."); };
  const bool empties = statement.cascade && std::ranges::none_of(catalog.ListNamespaces(), is_inside);
  Warehouse::State& warehouse = context.session().warehouse;
  const bool is_embedded = IsEmbedded(warehouse, catalog);
  int64_t dropped = 0;
  try {
    AtomicallyIfEmbedded(warehouse, catalog, [&] {
      for (const catalog::Entry& entry : empties ? catalog.List(schema.name) : std::vector<catalog::Entry>()) {
        if (entry.kind == EntryKind::kView) {
          catalog.DropView({schema.name, entry.name});
        } else {
          table::Uncache(*warehouse.engine().cache(), catalog.DropTable({schema.name, entry.name}));
        }
        ++dropped;
      }
      warehouse.DropSchema(schema);
    });
  } catch (const Error& error) {
    if (dropped == 0 || is_embedded) {
      throw;
    }
    Fail(error.kind(), "Of the schema's tables and views, {} were dropped, but the schema was not. {}", dropped,
         error.what());
  }
}

/// Another's server knows nothing of which files must stay.
bool OwnsAllFiles(const ObjectName& object) {
  bool owns = true;
  UnlessUnreadable([&] {
    const iceberg::TableMetadataPtr table = object.catalog->LoadTable(object.name);
    owns = iceberg::OwnsFiles(*table) && !iceberg::HasAddedFiles(*table);
  });
  return owns;
}

void DropObject(Context& context, const sql::Drop& statement) {
  const ObjectName object = context.NameObject(statement.name, Intent::kManage);
  if (!ShouldChange(context, object, EntryKindOf(statement.kind), statement.if_exists)) {
    return;
  }
  if (statement.kind == ObjectKind::kView) {
    object.catalog->DropView(object.name);
    return;
  }
  if (statement.purge && OwnsAllFiles(object) && object.catalog->DropAndPurgeTable(object.name)) {
    return;
  }
  const catalog::DroppedTable dropped = object.catalog->DropTable(object.name);
  table::Uncache(*context.session().warehouse.engine().cache(), dropped);
  if (!statement.purge) {
    return;
  }
  try {
    context.session().warehouse.Purge(object.catalog, {dropped}, false);
  } catch (const Error& error) {
    Fail(error.kind(), "The table was dropped, but its purge did not finish. {}", error.what());
  }
}

void CommentOnView(const ObjectName& object, const std::optional<std::string>& column,
                   const std::optional<std::string>& text) {
  const iceberg::ViewMetadataPtr view = LoadView(object);
  iceberg::ViewDefinition definition = view->definition();
  iceberg::Properties properties = view->properties;
  if (column) {
    const iceberg::Field* found = definition.schema.FindColumn(*column);
    if (found == nullptr) {
      Fail(ErrorKind::kColumnNotFound, "View '{}' has no column '{}'", object.ToString(), *column);
    }
    std::vector<iceberg::Field> fields = definition.schema.fields();
    std::ranges::find(fields, found->id, &iceberg::Field::id)->doc = text.value_or("");
    definition.schema = iceberg::Schema(std::move(fields));
  } else if (text) {
    properties[std::string(kCommentProperty)] = *text;
  } else {
    properties.erase(std::string(kCommentProperty));
  }
  object.catalog->CreateView(object.name, std::move(definition), std::move(properties), true);
}

}  // namespace

Result Run(Context& context, const sql::CreateSchema& statement) {
  const SchemaName schema = context.NameSchema(statement.name, Intent::kCreate);
  const iceberg::Properties properties = EvaluateSchemaProperties(context, *schema.catalog, statement.properties);
  try {
    context.session().warehouse.CreateSchema(schema, properties);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kSchemaAlreadyExists || statement.on_existing == OnExisting::kFail) {
      throw;
    }
  }
  return {.update_type = "CREATE SCHEMA"};
}

Result Run(Context& context, const sql::CreateTable& statement) {
  int64_t rows = 0;
  try {
    rows = CreateTable(context, statement);
  } catch (const Error& error) {
    // Another writer may have made it since this statement looked.
    if (error.kind() != ErrorKind::kTableAlreadyExists || statement.on_existing != OnExisting::kIgnore) {
      throw;
    }
  }
  return {.update_type = "CREATE TABLE", .update_count = statement.query ? std::optional(rows) : std::nullopt};
}

Result Run(Context& context, const sql::CreateView& statement) {
  const ObjectName object = context.NameObject(statement.name, Intent::kCreate);
  if (ShouldCreate(context, object, EntryKind::kView, statement.on_existing, statement.name.position())) {
    RefuseProcedureQuery(*statement.query, "in a view");
    const analyzer::Query query = analyzer::AnalyzeStoredQuery(*statement.query, {}, context);
    if (context.HasRead(object)) {
      Fail(ErrorKind::kViewIsRecursive, statement.name.position(), "View '{}' would read itself", object.ToString());
    }
    if (const std::optional<std::string>& source = context.source_read()) {
      Fail(ErrorKind::kNotSupported, "A view cannot read '{}', which only this session has. Store it in a table",
           *source);
    }
    const analyzer::SessionFacts& facts = context.facts();
    analyzer::ViewDefinition view{statement.text, facts.catalog, facts.schema};
    for (size_t i = 0; i < query.names.size(); ++i) {
      view.columns.push_back({Lower(query.names[i]), query.relation->columns[i].type});
    }
    if (!statement.run_as_invoker) {
      view.owner = facts.user;
    }
    AtomicallyIfEmbedded(context.session().warehouse, *object.catalog, [&] {
      WriteView(context.guard(), object, view, statement.comment, statement.on_existing == OnExisting::kReplace);
    });
  }
  return {.update_type = "CREATE VIEW"};
}

Result Run(Context& context, const sql::Drop& statement) {
  if (statement.kind == ObjectKind::kCatalog) {
    DropCatalog(context, statement);
    return {.update_type = "DROP CATALOG"};
  }
  if (statement.kind == ObjectKind::kSchema) {
    DropSchema(context, statement);
    return {.update_type = "DROP SCHEMA"};
  }
  DropObject(context, statement);
  return {.update_type = statement.kind == ObjectKind::kView ? "DROP VIEW" : "DROP TABLE"};
}

Result Run(Context& context, const sql::Undrop& statement) {
  const ObjectName object = context.NameObject(statement.name, Intent::kCreate);
  if (!object.catalog->KeepsDroppedTables()) {
    Fail(ErrorKind::kNotSupported,
         "Catalog '{}' keeps no list of dropped tables. If the files are still there, use system.register_table",
         object.catalog->name());
  }
  std::optional<catalog::DroppedTable> latest;
  std::vector<std::string> others;
  for (const catalog::DroppedTable& dropped : VisibleDroppedTables(context.guard(), object.schema())) {
    if (dropped.name == object.name) {
      latest = dropped;
    } else {
      others.push_back(dropped.name.name);
    }
  }
  if (!latest) {
    Fail(ErrorKind::kTableNotFound, statement.name.position(), "There is no dropped table '{}'{}", object.ToString(),
         DidYouMean(object.name.name, others));
  }
  context.guard().RequireControl(AccessObject(*object.catalog, *latest));
  if (IsUuidInUse(object.catalog, latest->uuid)) {
    Fail(ErrorKind::kTableAlreadyExists, statement.name.position(),
         "Table '{}' has been registered again since it was dropped", object.ToString());
  }
  object.catalog->RestoreTable(latest->id, object.name);
  return {.update_type = "UNDROP TABLE"};
}

Result Run(Context& context, const sql::Rename& statement) {
  if (statement.kind == ObjectKind::kSchema) {
    Fail(ErrorKind::kNotSupported, "A schema cannot be renamed; move its tables with ALTER TABLE ... RENAME TO");
  }
  const EntryKind kind = EntryKindOf(statement.kind);
  const ObjectName from = context.NameObject(statement.name, Intent::kManage);
  if (ShouldChange(context, from, kind, statement.if_exists)) {
    // What the new name leaves out stays as it is.
    sql::QualifiedName new_name = statement.new_name;
    if (new_name.parts.size() == 1) {
      new_name.parts.insert(new_name.parts.begin(), {from.name.schema});
    }
    if (new_name.parts.size() == 2) {
      new_name.parts.insert(new_name.parts.begin(), {from.catalog->name()});
    }
    const ObjectName to = context.NameObject(new_name, Intent::kCreate);
    if (to.catalog != from.catalog) {
      Fail(ErrorKind::kNotSupported, statement.new_name.position(), "A rename cannot move anything to another catalog");
    }
    from.catalog->Rename(kind, from.name, to.name);
  }
  return {.update_type = kind == EntryKind::kView ? "RENAME VIEW" : "RENAME TABLE"};
}

Result Run(Context& context, const sql::Comment& statement) {
  sql::QualifiedName name = statement.name;
  std::optional<std::string> column;
  if (statement.kind == ObjectKind::kColumn) {
    if (name.parts.size() == 1) {
      Fail(ErrorKind::kSyntaxError, name.position(), "Name the column with its table, as table.column");
    }
    column = name.parts.back().Folded();
    name.parts.pop_back();
  }
  const ObjectName object = context.NameObject(name, Intent::kManage);
  if (statement.kind == ObjectKind::kView || (column && object.catalog->KindOf(object.name) == EntryKind::kView)) {
    CheckMayChangeAtOnce(context.session().options, "A comment on a view");
    CommentOnView(object, column, statement.text);
    return {.update_type = "COMMENT"};
  }
  const table::TableVersion table = context.OpenTable({name}, Intent::kManage);
  table::Transaction& changes = context.Changes(table.catalog);
  if (column) {
    table::ChangeColumn(changes, table, table::SetColumnComment{{*column}, statement.text.value_or("")});
  } else if (statement.text) {
    table::ChangeProperties(changes, table, {{std::string(kCommentProperty), *statement.text}});
  } else {
    table::ChangeProperties(changes, table, {}, {std::string(kCommentProperty)});
  }
  return {.update_type = "COMMENT"};
}

}  // namespace varve::session
