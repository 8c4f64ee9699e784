#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "session/context.h"
#include "session/rows.h"

namespace varve::session {

/// How a call says which table it is about.
enum Form : uint8_t {
  /// ALTER TABLE t EXECUTE name(...), as in Trino.
  kExecute = 1,
  /// CALL name('schema', 'table', ...), as in Presto.
  kSchemaAndTable = 2,
  /// CALL name('schema.table', ...), as in Spark.
  kDottedTable = 4,
  /// CALL name(...), about no one table or with arguments of its own for it.
  kPlain = 8,
};

/// A call with its arguments evaluated.
struct Invocation {
  Form form = kPlain;
  std::shared_ptr<catalog::Catalog> catalog;
  /// Has no name in the kPlain form.
  sql::TableReference table;
  /// The WHERE of an EXECUTE; may be null.
  sql::ExpressionPtr where;
  /// Those that were given and are not NULL. A time is in microseconds.
  std::map<std::string, Value, std::less<>> arguments;

  /// NULL if it was not given.
  const Value& operator[](std::string_view name) const;
  bool IsTrue(std::string_view name) const { return arguments.contains(name) && (*this)[name].boolean(); }
  std::optional<int64_t> Integer(std::string_view name) const;
};

enum Trait : uint8_t {
  /// It changes nothing but through Context::Changes, so it can run in a transaction, and on a session's branch.
  kStaged = 1,
  kTakesWhere = 2,
};

/// One spelling of a procedure.
struct Procedure {
  std::string_view name;
  /// The Forms that have this list of parameters.
  int forms;
  /// In order, after those that name the table. One in brackets may be left out.
  std::string_view parameters;
  /// Gives no columns if it has nothing to report.
  Rows (*run)(Context&, const Invocation&);
  int traits = 0;
};

/// Denodo's procedure, which can also be called as a query.
inline constexpr std::string_view kRollbackView = "rollback_iceberg_view_to_snapshot";
std::vector<analyzer::NamedType> RollbackViewColumns();

// versions.cpp
/// The version that the call's snapshot_id names, or its argument `other`: a ref, or a time to go back before.
analyzer::Version TargetOf(const Invocation& call, std::string_view other);
Rows SetCurrentSnapshot(Context& context, const Invocation& call);
Rows RollbackView(Context& context, const Invocation& call);
Rows FastForward(Context& context, const Invocation& call);

// merges.cpp
Rows RevertSnapshot(Context& context, const Invocation& call);
Rows CherryPickSnapshot(Context& context, const Invocation& call);

// maintenance.cpp
bool IsStrategy(std::string_view text);
Rows Optimize(Context& context, const Invocation& call);
Rows OptimizeManifests(Context& context, const Invocation& call);
Rows ExpireSnapshots(Context& context, const Invocation& call);
Rows RemoveOrphanFiles(Context& context, const Invocation& call);
Rows PurgeDroppedTables(Context& context, const Invocation& call);
Rows VerifyTable(Context& context, const Invocation& call);

// imports.cpp
Rows RegisterTable(Context& context, const Invocation& call);
Rows UnregisterTable(Context& context, const Invocation& call);

// add_files.cpp
Rows AddFiles(Context& context, const Invocation& call);

// call.cpp
/// Splits one of Spark's strings at each separator that is outside backticks and parentheses.
std::vector<std::string> SplitSparkList(std::string_view text, char separator);

}  // namespace varve::session
