#include "session/context.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "engine/files/files.h"
#include "session/metadata/metadata_tables.h"
#include "session/views.h"

namespace varve::session {
namespace {

using analyzer::TableRequest;
using catalog::EntryKind;

/// The part of a name that has `following` parts after it, if there is one.
std::optional<std::string> PartBefore(const sql::QualifiedName& name, size_t following) {
  if (name.parts.size() <= following) {
    return std::nullopt;
  }
  return name.parts[name.parts.size() - following - 1].Folded();
}

void CheckLength(const sql::QualifiedName& name, size_t longest, std::string_view form) {
  if (name.parts.size() > longest) {
    Fail(ErrorKind::kSyntaxError, name.position(), "Too many dots in '{}': the longest form is {}", name.ToString(),
         form);
  }
}

std::string SchemaOrDefault(const std::optional<std::string>& schema, const SessionOptions& options) {
  if (!schema && !options.schema) {
    Fail(ErrorKind::kMissingSchemaName, "The session has no schema: name one, or choose one with USE");
  }
  return schema ? *schema : *options.schema;
}

std::string CatalogOrDefault(const std::optional<std::string>& catalog, const SessionOptions& options) {
  if (!catalog && !options.catalog) {
    Fail(ErrorKind::kMissingCatalogName, "The session has no catalog: name one, or choose one with USE");
  }
  return catalog ? *catalog : *options.catalog;
}

/// How many ways a name and its clauses choose a version.
int CountSelectors(const TableSpelling& spelling, const TableRequest& request) {
  return static_cast<int>(spelling.branch.has_value()) + static_cast<int>(spelling.snapshot_id.has_value()) +
         static_cast<int>(request.branch.has_value()) + static_cast<int>(request.version.has_value());
}

[[noreturn]] void FailNotPlain(const sql::Identifier& name) {
  Fail(ErrorKind::kNotSupported, name.position,
       "This statement takes a plain name, but '{}' stands for a branch, a snapshot or a metadata table", name.text);
}

}  // namespace

Context::Context(Session::State& session, std::string query_id)
    : session_(session),
      query_id_(std::move(query_id)),
      facts_{session.options.user, session.options.catalog, session.options.schema, session.options.time_zone,
             NowMicros()} {
  connection().Begin({facts_.time_zone, facts_.start_micros, facts_.user, facts_.catalog, facts_.schema});
}

std::shared_ptr<catalog::Catalog> Context::OpenCatalog(const std::optional<std::string>& name) const {
  const std::string wanted = CatalogOrDefault(name, session_.options);
  std::shared_ptr<catalog::Catalog> catalog = session_.warehouse.FindCatalog(wanted);
  if (!catalog) {
    Fail(ErrorKind::kCatalogNotFound, "Catalog '{}' does not exist{}", wanted,
         DidYouMean(wanted, session_.warehouse.CatalogNames()));
  }
  return catalog;
}

SchemaName Context::Admit(const std::optional<std::string>& catalog, std::string schema, Intent intent) const {
  if (intent == Intent::kCreate && (schema == "system" || schema == "information_schema")) {
    Fail(ErrorKind::kNotSupported, "The schema name '{}' is reserved", schema);
  }
  return {OpenCatalog(catalog), std::move(schema)};
}

SchemaName Context::NameSchema(const std::optional<sql::QualifiedName>& name, Intent intent) const {
  const sql::QualifiedName given = name.value_or(sql::QualifiedName());
  CheckLength(given, 2, "catalog.schema");
  return Admit(PartBefore(given, 1), SchemaOrDefault(PartBefore(given, 0), session_.options), intent);
}

SchemaName Context::OpenSchema(const std::optional<sql::QualifiedName>& name, Intent intent) const {
  SchemaName schema = NameSchema(name, intent);
  if (!schema.catalog->FindNamespace(schema.name)) {
    FailMissing(schema);
  }
  return schema;
}

TableRequest Context::RequestFor(const sql::TableReference& reference) const {
  CheckLength(reference.name, 3, "catalog.schema.table");
  return {.catalog = CatalogOrDefault(PartBefore(reference.name, 2), session_.options),
          .schema = SchemaOrDefault(PartBefore(reference.name, 1), session_.options),
          .table = reference.name.parts.back(),
          .branch = reference.branch ? std::optional(reference.branch->text) : std::nullopt};
}

ObjectName Context::NameObject(const sql::QualifiedName& name, Intent intent) const {
  const TableRequest request = RequestFor({name});
  const TableSpelling spelling = ParseTableSpelling(request.table.text);
  if (!spelling.is_plain()) {
    FailNotPlain(request.table);
  }
  const SchemaName schema = Admit(request.catalog, request.schema, intent);
  if (intent == Intent::kCreate && !schema.catalog->FindNamespace(schema.name)) {
    FailMissing(schema);
  }
  return {schema.catalog, {schema.name, spelling.table}};
}

table::TableVersion Context::OpenBranch(const sql::TableReference& reference, Intent intent) {
  try {
    const TableRequest request = RequestFor(reference);
    const TableSpelling spelling = ParseTableSpelling(request.table.text);
    if (spelling.metadata || spelling.snapshot_id) {
      FailNotPlain(request.table);
    }
    const SchemaName schema = Admit(request.catalog, request.schema, intent);
    return Pin(Load({schema.catalog, {schema.name, spelling.table}}), spelling, request);
  } catch (const Error& error) {
    throw error.At(reference.name.position());
  }
}

table::TableVersion Context::OpenTable(const sql::TableReference& reference, Intent intent) {
  table::TableVersion version = OpenBranch(reference, intent);
  if (version.branch != iceberg::kMainBranch) {
    Fail(ErrorKind::kNotSupported, reference.name.position(),
         "This statement concerns all of table '{}', so it cannot be given a branch", version.FullName());
  }
  return version;
}

analyzer::ResolvedTable Context::Resolve(const TableRequest& request) {
  const TableSpelling spelling = ParseTableSpelling(request.table.text);
  const SchemaName schema =
      Admit(request.catalog, request.schema, request.access.writes() ? Intent::kWrite : Intent::kRead);
  const ObjectName object{schema.catalog, {schema.name, spelling.table}};
  const bool is_versioned = CountSelectors(spelling, request) > 0;
  if (!is_versioned && !spelling.metadata && !TransactionOf(object.catalog).Find(object.name)) {
    if (const iceberg::ViewMetadataPtr view = object.catalog->FindView(object.name)) {
      views_read_.insert(object.ToSql());
      return ReadView(object, *view);
    }
  }
  table::TableVersion version = Pin(Load(object), spelling, request);
  if (spelling.metadata) {
    return OpenMetadataTable(*spelling.metadata, version, is_versioned, TimeZone::Named(facts_.time_zone));
  }
  if (request.access.writes()) {
    table::CheckWritable(version);
  }
  return std::make_shared<const table::TableVersion>(std::move(version));
}

table::Table Context::Load(const ObjectName& object) {
  std::optional<table::Table> table = TransactionOf(object.catalog).Find(object.name);
  if (!table) {
    if (object.catalog->KindOf(object.name) == EntryKind::kView) {
      Fail(ErrorKind::kNotSupported, "'{}' is a view, not an Iceberg table", object.ToString());
    }
    FailMissing(object, EntryKind::kTable);
  }
  return std::move(*table);
}

table::TableVersion Context::Pin(const table::Table& table, const TableSpelling& spelling,
                                 const TableRequest& request) const {
  if (CountSelectors(spelling, request) > 1) {
    Fail(ErrorKind::kInvalidArguments, "Table '{}' is given more than one branch or version; keep one",
         table.FullName());
  }
  if (request.version) {
    return Travel(table, *request.version);
  }
  if (spelling.snapshot_id) {
    return table::AtSnapshot(table, *spelling.snapshot_id);
  }
  const std::optional<std::string>& branch = spelling.branch ? spelling.branch : request.branch;
  return branch ? table::AtBranch(table, *branch) : table::Head(table);
}

table::TableVersion Context::Travel(const table::Table& table, const analyzer::Version& version) const {
  using analyzer::Version;
  const table::Travel travel = version.before ? table::Travel::kBefore : table::Travel::kAsOf;
  return std::visit(
      Overloaded{
          [&](const Version::SnapshotId& point) { return table::AtSnapshot(table, point.id, travel); },
          [&](const Version::Ref& point) { return table::AtRef(table, point.name, travel); },
          [&](const Version::Time& point) { return table::AtTime(table, point.micros, travel, facts_.start_micros); },
      },
      version.point);
}

table::Transaction& Context::TransactionOf(const std::shared_ptr<catalog::Catalog>& catalog) {
  return transactions_.try_emplace(catalog->name(), catalog, session_.warehouse.engine().cache()).first->second;
}

table::Transaction& Context::Changes(const std::shared_ptr<catalog::Catalog>& catalog) {
  table::Transaction& transaction = TransactionOf(catalog);
  Check(changes_ == nullptr || changes_ == &transaction, "a statement changes one catalog");
  transaction.SetSummary({{"trino_query_id", query_id_}, {"trino_user", facts_.user}});
  changes_ = &transaction;
  return transaction;
}

void Context::Commit() {
  if (changes_ != nullptr) {
    connection().ThrowIfCanceled();
    changes_->Commit();
  }
}

const analyzer::FunctionRegistry& Context::functions() const { return engine::Functions(); }

std::shared_ptr<const analyzer::FileSource> Context::Inspect(const analyzer::FileRequest& request) {
  return engine::InspectFiles(connection(), request);
}

Value Context::Evaluate(const analyzer::Expression& expression) { return connection().Evaluate(expression); }

}  // namespace varve::session
