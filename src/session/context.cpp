#include "session/context.h"

#include <algorithm>
#include <thread>

#include "analyzer/analyzer.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "engine/files/files.h"
#include "session/listing.h"
#include "session/metadata/metadata_tables.h"
#include "session/open_transaction.h"
#include "session/restrictions.h"
#include "session/settings.h"
#include "session/system/system_tables.h"
#include "session/views.h"
#include "table/activity.h"

namespace varve::session {
namespace {

using access::Privilege;
using analyzer::TableRequest;
using catalog::EntryKind;

/// A statement that has run for longer is not run again unasked.
constexpr std::chrono::seconds kRestartPeriod{30};
/// On a catalog that has no single moment, busy tables may never hold still together.
constexpr int kMaxConfirmations = 8;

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

/// The one branch that a request reads or writes; empty if it looks beyond any.
std::string BranchOf(const TableSpelling& spelling, const TableRequest& request) {
  if (spelling.metadata || spelling.snapshot_id) {
    return "";
  }
  if (request.version) {
    const auto* ref = std::get_if<analyzer::Version::Ref>(&request.version->point);
    return ref != nullptr && !request.version->before ? ref->name : "";
  }
  return spelling.branch.value_or(request.branch.value_or(std::string(iceberg::kMainBranch)));
}

/// The branch or tag that may show other rows later; nothing for a version that is fixed.
std::optional<std::string> RefRead(const table::TableVersion& version, const TableRequest& request,
                                   int64_t now_micros) {
  if (version.branch || !request.version) {
    return version.branch;
  }
  if (const auto* ref = std::get_if<analyzer::Version::Ref>(&request.version->point)) {
    return ref->name;
  }
  const auto* time = std::get_if<analyzer::Version::Time>(&request.version->point);
  return time != nullptr && time->micros / 1000 >= now_micros / 1000 ? std::optional(std::string(iceberg::kMainBranch))
                                                                     : std::nullopt;
}

[[noreturn]] void FailNotPlain(const sql::Identifier& name) {
  Fail(ErrorKind::kNotSupported, name.position,
       "This statement takes a plain name, but '{}' stands for a branch, a snapshot or a metadata table", name.text);
}

}  // namespace

Context::Context(Session::State& session, std::string query_id)
    : session_(session),
      query_id_(std::move(query_id)),
      guard_(session.warehouse.directory(), {session.options.user, session.options.local}, session.options.role),
      facts_{session.options.user, session.options.catalog, session.options.schema, session.options.time_zone,
             NowMicros()} {
  BeginQuery();
}

void Context::BeginQuery() {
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
  if (intent == Intent::kCreate && (schema == kSystemCatalog || schema == kInformationSchema)) {
    Fail(ErrorKind::kNotSupported, "The schema name '{}' is reserved", schema);
  }
  return {OpenCatalog(catalog), std::move(schema)};
}

std::pair<std::string, std::string> Context::SpellSchema(const std::optional<sql::QualifiedName>& name) const {
  const sql::QualifiedName given = name.value_or(sql::QualifiedName());
  CheckLength(given, 2, "catalog.schema");
  return {CatalogOrDefault(PartBefore(given, 1), session_.options),
          SchemaOrDefault(PartBefore(given, 0), session_.options)};
}

SchemaName Context::NameSchema(const std::optional<sql::QualifiedName>& name, Intent intent) const {
  const auto [catalog, spelled] = SpellSchema(name);
  SchemaName schema = Admit(catalog, spelled, intent);
  if (intent == Intent::kCreate) {
    guard_.RequireAdmin("create a schema");
  } else if (intent == Intent::kManage) {
    guard_.Require(Privilege::kAdmin, AccessObject(schema));
  }
  return schema;
}

SchemaName Context::OpenSchema(const std::optional<sql::QualifiedName>& name, Intent intent) const {
  SchemaName schema = NameSchema(name, intent);
  if (!schema.catalog->FindNamespace(schema.name)) {
    FailMissing(guard_, schema);
  }
  if (intent == Intent::kRead && !IsVisible(guard_, schema)) {
    guard_.Require(Privilege::kConnect, AccessObject(schema));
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
  ObjectName object{schema.catalog, {schema.name, spelling.table}};
  if (intent == Intent::kCreate) {
    if (!schema.catalog->FindNamespace(schema.name)) {
      FailMissing(guard_, schema);
    }
    guard_.Require(Privilege::kCreate, AccessObject(schema));
  } else if (intent != Intent::kName && object.catalog->KindOf(object.name)) {
    guard_.Require(intent == Intent::kRead ? Privilege::kSelect : Privilege::kOwnership, AccessObject(object));
  }
  return object;
}

ObjectName Context::OpenObject(const sql::QualifiedName& name) const {
  ObjectName object = NameObject(name, Intent::kName);
  if (!object.catalog->KindOf(object.name)) {
    FailMissing(guard_, object, EntryKind::kTable);
  }
  return object;
}

table::TableVersion Context::Open(const sql::TableReference& reference, Intent intent,
                                  const std::optional<std::string>& default_branch) {
  try {
    TableRequest request = RequestFor(reference);
    const TableSpelling spelling = ParseTableSpelling(request.table.text);
    if (spelling.metadata || spelling.snapshot_id) {
      FailNotPlain(request.table);
    }
    const SchemaName schema = Admit(request.catalog, request.schema, intent);
    const table::Table table = Load({schema.catalog, {schema.name, spelling.table}});
    if (CountSelectors(spelling, request) == 0) {
      request.branch = default_branch;
    }
    // The error for a missing branch names others, and would come before the caller's own check.
    if (intent == Intent::kRead || (intent == Intent::kName && CountSelectors(spelling, request) > 0)) {
      guard_.Require(Privilege::kSelect, AccessObject(table));
    } else if (intent == Intent::kRollBack) {
      guard_.RequireMove(AccessObject(table), iceberg::kMainBranch);
    } else if (intent == Intent::kManage) {
      guard_.RequireControl(AccessObject(table));
    }
    // What such a statement does may rest on anything in the table's metadata.
    if (intent != Intent::kRead && session_.options.transaction) {
      TransactionOf(table.catalog).DependOnAll(table);
    }
    return Pin(table, spelling, request);
  } catch (const Error& error) {
    throw error.At(reference.name.position());
  }
}

table::TableVersion Context::OpenBranch(const sql::TableReference& reference, Intent intent) {
  return Open(reference, intent, SessionBranch(session_.options));
}

table::TableVersion Context::OpenTable(const sql::TableReference& reference, Intent intent) {
  table::TableVersion version = Open(reference, intent, std::nullopt);
  if (version.branch != iceberg::kMainBranch) {
    Fail(ErrorKind::kNotSupported, reference.name.position(),
         "This statement concerns all of table '{}', so it cannot be given a branch", version.FullName());
  }
  return version;
}

std::vector<table::Table> Context::OpenTables(const SchemaName& schema) {
  table::Transaction& transaction = TransactionOf(schema.catalog);
  if (!session_.options.transaction) {
    transaction.FixMoment();
    return transaction.LoadAll(schema.name);
  }
  std::vector<table::Table> tables = transaction.LoadAll(schema.name);
  for (const table::Table& table : tables) {
    transaction.DependOnAll(table);
  }
  return tables;
}

TableRequest Context::WithDefaultVersion(TableRequest request, const table::Table& table) {
  // A table that lacks the branch is read from main, and cannot be written.
  if (const std::optional<std::string> branch = SessionBranch(session_.options);
      branch && (request.access.writes() || table.metadata->FindRef(*branch) != nullptr)) {
    request.branch = branch;
  } else if (const std::optional<std::string> time = Chosen(session_.options, kAsOf)) {
    if (!as_of_) {
      as_of_ = analyzer::EvaluateVersion(
          {.kind = sql::VersionClause::Kind::kTimestamp,
           .value = sql::MakeExpression({}, sql::Literal{sql::Literal::Kind::kString, *time})},
          *this);
    }
    request.version = as_of_;
  }
  return request;
}

table::TableVersion Context::DefaultVersion(const table::Table& table) {
  return Pin(table, {}, WithDefaultVersion({}, table));
}

void Context::Authorize(const access::Object& object, const TableRequest& request, const std::string& branch) const {
  const analyzer::Access& wanted = request.access;
  if (!wanted.writes() && !wanted.select) {
    guard_.RequireAny(object);
  }
  for (const auto& [needed, privilege] : {std::pair(wanted.insert, Privilege::kInsert),
                                          {wanted.update, Privilege::kUpdate},
                                          {wanted.remove, Privilege::kDelete}}) {
    if (needed) {
      guard_.Require(privilege, object, branch);
    }
  }
  const auto lends = [&](const access::Object& view) { return guard_.ViewLends(view, object, branch); };
  if (wanted.select && !guard_.Has(Privilege::kSelect, object, branch) &&
      !(request.view_owner && std::ranges::all_of(lenders_.at(*request.view_owner), lends))) {
    guard_.Require(Privilege::kSelect, object, branch);
  }
}

analyzer::ViewDefinition Context::OpenView(const ObjectName& name, const iceberg::ViewMetadata& view,
                                           const TableRequest& request) {
  const access::Object object{name.catalog->name(), name.name.schema, name.name.name, view.uuid};
  Authorize(object, request, "");
  views_read_.insert(name.ToSql());
  analyzer::ViewDefinition definition = ReadView(name, view);
  // The owner that a view's properties name is anybody's to write, so the view itself stands for its definer.
  const bool runs_as_owner = std::exchange(definition.owner, std::nullopt).has_value();
  const bool needs_no_loan =
      guard_.is_admin() ||
      (!request.view_owner && (!runs_as_owner || session_.warehouse.directory().OwnerOf(object) == guard_.user()));
  if (!needs_no_loan) {
    // Whoever writes an invoker's view must not gain the privileges of another view that reads it.
    std::vector<access::Object> lenders =
        runs_as_owner ? std::vector<access::Object>() : lenders_.at(*request.view_owner);
    lenders.push_back(object);
    definition.owner = std::to_string(lenders_.size());
    lenders_[*definition.owner] = std::move(lenders);
  }
  return definition;
}

analyzer::ResolvedTable Context::Resolve(const TableRequest& request) {
  if (IsSystemSchema(request.catalog, request.schema)) {
    if (request.version || request.branch) {
      Fail(ErrorKind::kNotSupported, "'{}' is not an Iceberg table, and has no versions", request.table.text);
    }
    return ReadSystemTable(*this, request.catalog, request.schema, request.table.Folded());
  }
  const TableSpelling spelling = ParseTableSpelling(request.table.text);
  const SchemaName schema = Admit(request.catalog, request.schema, Intent::kName);
  const ObjectName object{schema.catalog, {schema.name, spelling.table}};
  const bool is_versioned = CountSelectors(spelling, request) > 0;
  if (!is_versioned && !spelling.metadata && !TransactionOf(object.catalog).Find(object.name)) {
    if (const iceberg::ViewMetadataPtr view = object.catalog->FindView(object.name)) {
      return OpenView(object, *view, request);
    }
  }
  const table::Table table = Load(object);
  const TableRequest meant = is_versioned ? request : WithDefaultVersion(request, table);
  Authorize(AccessObject(table), meant, BranchOf(spelling, meant));
  if (!request.access.writes()) {
    TransactionOf(object.catalog).RequireMoment(table);
  }
  table::TableVersion version = Pin(table, spelling, meant);
  if (version.branch && Chosen(session_.options, kAsOf)) {
    Fail(ErrorKind::kNotSupported,
         "Branch '{}' of table '{}' is read as it is now, but the session has set as_of. Run RESET SESSION as_of first",
         *version.branch, table.FullName());
  }
  if (spelling.metadata) {
    return OpenMetadataTable(*spelling.metadata, version, is_versioned, TimeZone::Named(facts_.time_zone));
  }
  if (request.access.writes()) {
    table::CheckWritable(version);
    CheckMayMove(session_.options, table, version.branch.value());
    has_target_ = true;
  }
  if (version.branch == iceberg::kMainBranch) {
    tables_read_.insert(object.ToSql());
  }
  auto resolved = std::make_shared<const table::TableVersion>(std::move(version));
  if (auto ref = request.access.writes() ? std::nullopt : RefRead(*resolved, meant, facts_.start_micros)) {
    reads_.push_back({resolved, *std::move(ref)});
  }
  return resolved;
}

void Context::Narrow(const table::TableVersion& version, const std::function<iceberg::Predicate()>& rows) {
  // Nothing checks a lone query's rows again.
  if (!has_target_ && !session_.options.transaction) {
    return;
  }
  const auto read = std::ranges::find(reads_, &version, [](const Read& each) { return each.version.get(); });
  if (read != reads_.end()) {
    read->rows = rows();
  }
}

void Context::NoteRead(const table::TableVersion& version) {
  if (version.branch) {
    reads_.push_back({std::make_shared<const table::TableVersion>(Held(version)), *version.branch});
  }
}

void Context::HandOverReads() {
  for (Read& read : std::exchange(reads_, {})) {
    table::Transaction& transaction = TransactionOf(read.version->catalog);
    if (session_.options.transaction) {
      transaction.DependOn(*read.version, std::move(read.ref), {.rows = std::move(read.rows)});
    } else {
      transaction.NoteRead(*read.version, std::move(read.ref), std::move(read.rows));
    }
  }
}

void Context::Settle(bool will_write) {
  HandOverReads();
  if (const auto& open = session_.options.transaction; open && open->tables && !will_write) {
    open->tables->ConfirmReads(false);
  }
  for (auto& [catalog, transaction] : transactions_) {
    if (restarts_ < kMaxConfirmations) {
      transaction.ConfirmVersions(will_write);
    }
    if (!will_write) {
      transaction.ConfirmReads(true);
    }
  }
}

bool Context::StartOver() {
  if (std::ranges::none_of(transactions_, [](const auto& each) { return each.second.may_start_over(); }) ||
      (source_read_ && has_run_) || std::chrono::steady_clock::now() > began_ + kRestartPeriod) {
    return false;
  }
  // What it met may be a commit that is still under way.
  std::this_thread::sleep_for(std::chrono::microseconds(RandomId() % (1 + (1000 * std::min(restarts_++, 50)))));
  connection().ThrowIfCanceled();
  BeginQuery();
  changes_ = nullptr;
  transactions_.clear();
  reads_.clear();
  created_.reset();
  parameters_.clear();
  has_run_ = false;
  return true;
}

table::TableVersion Context::Held(table::TableVersion version) const {
  if (activity_) {
    activity_->Hold(version);
  }
  return version;
}

table::Table Context::Load(const ObjectName& object) {
  std::optional<table::Table> table = TransactionOf(object.catalog).Find(object.name);
  if (!table) {
    if (object.catalog->KindOf(object.name) == EntryKind::kView) {
      Fail(ErrorKind::kNotSupported, "'{}' is a view, not an Iceberg table", object.ToString());
    }
    FailMissing(guard_, object, EntryKind::kTable);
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
    return Held(table::AtSnapshot(table, *spelling.snapshot_id));
  }
  const std::optional<std::string>& branch = spelling.branch ? spelling.branch : request.branch;
  return Held(branch ? table::AtBranch(table, *branch) : table::Head(table));
}

table::TableVersion Context::Travel(const table::Table& table, const analyzer::Version& version) const {
  using analyzer::Version;
  const table::Travel travel = version.before ? table::Travel::kBefore : table::Travel::kAsOf;
  return Held(std::visit(
      Overloaded{
          [&](const Version::SnapshotId& point) { return table::AtSnapshot(table, point.id, travel); },
          [&](const Version::Ref& point) { return table::AtRef(table, point.name, travel); },
          [&](const Version::Time& point) { return table::AtTime(table, point.micros, travel, facts_.start_micros); },
      },
      version.point));
}

table::Transaction& Context::TransactionOf(const std::shared_ptr<catalog::Catalog>& catalog) {
  const std::shared_ptr<table::FileCache>& cache = session_.warehouse.engine().cache();
  if (!session_.options.transaction) {
    if (!activity_) {
      activity_ = std::make_shared<table::Activity>(session_.warehouse.folder());
    }
    const auto [place, is_new] = transactions_.try_emplace(catalog->name(), catalog, cache, activity_);
    // This lists all tables, so it is only for a statement whose own did not hold still.
    if (is_new && restarts_ > 0) {
      place->second.FixMomentIfAny();
    }
    return place->second;
  }
  std::optional<table::Transaction>& tables = session_.options.transaction->tables;
  if (!tables) {
    tables.emplace(catalog, cache, std::make_shared<table::Activity>(session_.warehouse.folder())).FixMoment();
  }
  activity_ = tables->activity();
  if (tables->catalog().name() != catalog->name()) {
    Fail(ErrorKind::kNotSupported, "A transaction uses one catalog, and this one has begun in '{}'",
         tables->catalog().name());
  }
  return *tables;
}

table::Transaction& Context::Changes(const std::shared_ptr<catalog::Catalog>& catalog) {
  CheckMayChange(session_.options);
  table::Transaction& transaction = TransactionOf(catalog);
  Check(changes_ == nullptr || changes_ == &transaction, "a statement changes one catalog");
  Settle(true);
  iceberg::Properties summary{{std::string(kQueryIdEntry), query_id_}, {std::string(kUserEntry), facts_.user}};
  if (const std::optional<std::string> message = Chosen(session_.options, kCommitMessage)) {
    summary.emplace(kMessageEntry, *message);
  }
  transaction.SetSummary(std::move(summary));
  transaction.SetCheck(UpdateCheckOf(session_.options));
  changes_ = &transaction;
  return transaction;
}

void Context::Commit() {
  HandOverReads();
  if (table::Transaction* const changes = std::exchange(changes_, nullptr)) {
    connection().ThrowIfCanceled();
    // This goes by the table's UUID, so it gives nothing if the commit fails. An admin has no need to own.
    if (created_ && guard_.user() != access::kAdmin) {
      guard_.TakeOwnership(AccessObject(Load(*created_)));
    }
    if (!session_.options.transaction) {
      has_run_ = true;
      changes->Commit([this] { connection().ThrowIfCanceled(); });
    }
  }
}

const analyzer::FunctionRegistry& Context::functions() const { return engine::Functions(); }

std::shared_ptr<const analyzer::FileSource> Context::FindSource(const std::string& name) {
  const auto found = session_.options.sources.find(name);
  if (found == session_.options.sources.end()) {
    return nullptr;
  }
  source_read_ = name;
  return found->second;
}

std::shared_ptr<const analyzer::FileSource> Context::Inspect(const analyzer::FileRequest& request) {
  guard_.RequireAdmin("read the server's files");
  return engine::InspectFiles(connection(), request);
}

Value Context::Evaluate(const analyzer::Expression& expression) { return connection().Evaluate(expression); }

}  // namespace varve::session
