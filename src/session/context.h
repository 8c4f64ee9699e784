#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "analyzer/environment.h"
#include "session/names.h"
#include "session/state.h"
#include "sql/query.h"
#include "table/transaction.h"

namespace varve::session {

/// Why a statement names a schema, a table or a view.
enum class Intent : uint8_t {
  kRead,
  kCreate,
  /// Changes rows, or moves a branch to other rows, as a rollback does.
  kWrite,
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
  int64_t start_millis() const { return facts_.start_micros / 1000; }

  /// With no name, these are about the session's own. What Open gives exists; what Name gives may not.
  std::shared_ptr<catalog::Catalog> OpenCatalog(const std::optional<std::string>& name) const;
  SchemaName NameSchema(const std::optional<sql::QualifiedName>& name, Intent intent) const;
  SchemaName OpenSchema(const std::optional<sql::QualifiedName>& name, Intent intent) const;

  /// Takes only a plain name, with no branch or the like. With kCreate, its schema exists.
  ObjectName NameObject(const sql::QualifiedName& name, Intent intent) const;

  /// The request for a table as a statement names it, version clause aside.
  analyzer::TableRequest RequestFor(const sql::TableReference& reference) const;

  /// The head of the branch that the reference names, or of main.
  table::TableVersion OpenBranch(const sql::TableReference& reference, Intent intent);
  /// The same, for what concerns a whole table, and so takes no branch.
  table::TableVersion OpenTable(const sql::TableReference& reference, Intent intent);

  table::TableVersion Travel(const table::Table& table, const analyzer::Version& version) const;

  /// Whether the statement has read this view.
  bool HasRead(const ObjectName& view) const { return views_read_.contains(view.ToSql()); }

  /// Where the statement stages its changes to the tables of this catalog.
  table::Transaction& Changes(const std::shared_ptr<catalog::Catalog>& catalog);

  /// Commits what was staged, if anything was.
  void Commit();

  const analyzer::FunctionRegistry& functions() const override;
  const analyzer::SessionFacts& facts() const override { return facts_; }
  std::span<const sql::ExpressionPtr> parameters() const override { return {}; }
  analyzer::ResolvedTable Resolve(const analyzer::TableRequest& request) override;
  std::shared_ptr<const analyzer::FileSource> Inspect(const analyzer::FileRequest& request) override;
  Value Evaluate(const analyzer::Expression& expression) override;

 private:
  SchemaName Admit(const std::optional<std::string>& catalog, std::string schema, Intent intent) const;
  table::Transaction& TransactionOf(const std::shared_ptr<catalog::Catalog>& catalog);
  table::Table Load(const ObjectName& object);
  table::TableVersion Pin(const table::Table& table, const TableSpelling& spelling,
                          const analyzer::TableRequest& request) const;

  Session::State& session_;
  std::string query_id_;
  analyzer::SessionFacts facts_;
  std::map<std::string, table::Transaction> transactions_;
  table::Transaction* changes_ = nullptr;
  std::set<std::string> views_read_;
};

}  // namespace varve::session
