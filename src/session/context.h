#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "access/guard.h"
#include "analyzer/environment.h"
#include "session/names.h"
#include "session/state.h"
#include "sql/query.h"
#include "table/transaction.h"

namespace varve::session {

/// Why a statement names a schema, a table or a view, which decides the privilege that it needs.
enum class Intent : uint8_t {
  /// The caller checks privileges itself.
  kName,
  kRead,
  kCreate,
  /// Moves main to another snapshot.
  kRollBack,
  /// Alters, maintains, renames or drops it.
  kManage,
};

/// One running statement. It alone turns names into catalogs, schemas, tables and views, and it pins each table, so
/// that the whole statement sees one version of it.
class Context final : public analyzer::Environment {
 public:
  Context(Session::State& session, std::string query_id);

  Session::State& session() const { return session_; }
  engine::Connection& connection() const { return session_.connection; }
  const access::Guard& guard() const { return guard_; }
  const std::string& query_id() const { return query_id_; }
  int64_t start_millis() const { return facts_.start_micros / 1000; }

  /// With no name, these are about the session's own. What Open gives exists; what Name gives may not.
  std::shared_ptr<catalog::Catalog> OpenCatalog(const std::optional<std::string>& name) const;
  std::pair<std::string, std::string> SpellSchema(const std::optional<sql::QualifiedName>& name) const;
  SchemaName NameSchema(const std::optional<sql::QualifiedName>& name, Intent intent) const;
  SchemaName OpenSchema(const std::optional<sql::QualifiedName>& name, Intent intent) const;

  /// Takes only a plain name, with no branch or the like. With kCreate, its schema exists.
  ObjectName NameObject(const sql::QualifiedName& name, Intent intent) const;

  /// A table or a view that exists, whatever the user's privileges.
  ObjectName OpenObject(const sql::QualifiedName& name) const;

  /// The request for a table as a statement names it, version clause aside.
  analyzer::TableRequest RequestFor(const sql::TableReference& reference) const;

  /// To change it: the head of the branch that the reference names, or else of the session's, or else of main.
  table::TableVersion OpenBranch(const sql::TableReference& reference, Intent intent);
  /// The head of main, for what concerns a whole table, and so takes no branch.
  table::TableVersion OpenTable(const sql::TableReference& reference, Intent intent);
  /// To change them: all tables of a schema, as they are at one moment. The caller checks privileges.
  std::vector<table::Table> OpenTables(const SchemaName& schema);

  /// What the table's bare name reads: the session's time or branch, if it has one, or else the head of main.
  table::TableVersion DefaultVersion(const table::Table& table);

  table::TableVersion Travel(const table::Table& table, const analyzer::Version& version) const;

  /// Whether the statement has read this view, or the main branch of this table.
  bool HasRead(const ObjectName& object) const {
    return views_read_.contains(object.ToSql()) || tables_read_.contains(object.ToSql());
  }

  /// The name of some registered data that the statement has read.
  const std::optional<std::string>& source_read() const { return source_read_; }

  /// Where the statement stages its changes to the tables of this catalog.
  table::Transaction& Changes(const std::shared_ptr<catalog::Catalog>& catalog);

  /// Makes the user the owner of this new table, unless the statement fails.
  void Own(const ObjectName& table) { created_ = table; }

  void BindParameters(std::vector<sql::ExpressionPtr> values) { parameters_ = std::move(values); }

  /// Commits what was staged, if anything was, unless an open transaction is to do so.
  void Commit();

  /// Call it between analyzing a query and running it, as Changes does for a change. It may fail for StartOver.
  void Settle(bool will_write = false);

  /// Notes a branch that the statement reads other than through Resolve.
  void NoteRead(const table::TableVersion& version);

  /// After an error: whether to run the statement again, on newer versions. If so, all that it did is forgotten.
  bool StartOver();

  /// How other statements see this one. Null until it has named a table.
  const std::shared_ptr<table::Activity>& activity() const { return activity_; }

  const analyzer::FunctionRegistry& functions() const override;
  const analyzer::SessionFacts& facts() const override { return facts_; }
  std::span<const sql::ExpressionPtr> parameters() const override { return parameters_; }
  analyzer::ResolvedTable Resolve(const analyzer::TableRequest& request) override;
  void Narrow(const table::TableVersion& version, const std::function<iceberg::Predicate()>& rows) override;
  std::shared_ptr<const analyzer::FileSource> FindSource(const std::string& name) override;
  std::shared_ptr<const analyzer::FileSource> Inspect(const analyzer::FileRequest& request) override;
  Value Evaluate(const analyzer::Expression& expression) override;

 private:
  struct Read {
    std::shared_ptr<const table::TableVersion> version;
    std::string ref;
    iceberg::Predicate rows;
  };

  void BeginQuery();
  void HandOverReads();
  table::TableVersion Held(table::TableVersion version) const;
  SchemaName Admit(const std::optional<std::string>& catalog, std::string schema, Intent intent) const;
  table::Transaction& TransactionOf(const std::shared_ptr<catalog::Catalog>& catalog);
  void Authorize(const access::Object& object, const analyzer::TableRequest& request, const std::string& branch) const;
  analyzer::ViewDefinition OpenView(const ObjectName& name, const iceberg::ViewMetadata& view,
                                    const analyzer::TableRequest& request);
  table::TableVersion Open(const sql::TableReference& reference, Intent intent,
                           const std::optional<std::string>& default_branch);
  analyzer::TableRequest WithDefaultVersion(analyzer::TableRequest request, const table::Table& table);
  table::Table Load(const ObjectName& object);
  table::TableVersion Pin(const table::Table& table, const TableSpelling& spelling,
                          const analyzer::TableRequest& request) const;

  Session::State& session_;
  std::string query_id_;
  access::Guard guard_;
  analyzer::SessionFacts facts_;
  std::shared_ptr<table::Activity> activity_;
  std::map<std::string, table::Transaction> transactions_;
  /// Those that no transaction has been told of yet.
  std::vector<Read> reads_;
  bool has_target_ = false;
  /// Whether its query has, and so may have used up registered data.
  bool has_run_ = false;
  int restarts_ = 0;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  table::Transaction* changes_ = nullptr;
  /// Both are by their names in SQL.
  std::set<std::string> tables_read_;
  std::set<std::string> views_read_;
  /// For each `owner` that the analyzer was given with a view, the views whose owners must all be able to lend a table.
  std::map<std::string, std::vector<access::Object>> lenders_;
  /// The session's as_of, once it is needed.
  std::optional<analyzer::Version> as_of_;
  std::optional<std::string> source_read_;
  std::optional<ObjectName> created_;
  std::vector<sql::ExpressionPtr> parameters_;
};

}  // namespace varve::session
