#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "analyzer/function.h"
#include "analyzer/plan.h"
#include "analyzer/source.h"
#include "analyzer/type.h"
#include "base/value.h"
#include "sql/expression.h"
#include "sql/name.h"

namespace varve::iceberg {
struct Predicate;
}

namespace varve::analyzer {

/// A version clause, evaluated.
struct Version {
  struct SnapshotId {
    int64_t id;
  };
  struct Ref {
    std::string name;
  };
  /// Microseconds since the epoch, in UTC.
  struct Time {
    int64_t micros;
  };

  std::variant<SnapshotId, Ref, Time> point;
  /// BEFORE rather than AS OF.
  bool before = false;
};

/// What a statement does with a table. UPDATE, DELETE and MERGE select from their target as well.
struct Access {
  bool select = false;
  bool insert = false;
  bool update = false;
  bool remove = false;

  bool writes() const { return insert || update || remove; }
};

/// A name in a statement, with the defaults of the session or of the enclosing view filled in.
struct TableRequest {
  /// Both are in lower case.
  std::string catalog;
  std::string schema;
  /// As spelled, since the ref in "t.branch_Name" keeps its case. May end in `$snapshots` or the like.
  sql::Identifier table;
  /// From `t@branch`.
  std::optional<std::string> branch;
  std::optional<Version> version;
  Access access;
  /// Whose privileges apply, inside a view that runs as its owner.
  std::optional<std::string> view_owner;
};

struct ViewDefinition {
  std::string sql;
  /// What unqualified names in `sql` refer to.
  std::optional<std::string> catalog;
  std::optional<std::string> schema;
  /// As they were when the view was made.
  std::vector<NamedType> columns;
  /// Unset for SECURITY INVOKER.
  std::optional<std::string> owner;
};

using ResolvedTable =
    std::variant<std::shared_ptr<const table::TableVersion>, ViewDefinition, std::shared_ptr<const RowSource>>;

/// What a statement may ask about its session.
struct SessionFacts {
  std::string user;
  std::optional<std::string> catalog;
  std::optional<std::string> schema;
  std::string time_zone = "UTC";
  int64_t start_micros = 0;
};

/// All that the analyzer needs from outside a statement. Errors thrown here get their positions from the analyzer.
class Environment {
 public:
  virtual ~Environment() = default;

  virtual const FunctionRegistry& functions() const = 0;
  virtual const SessionFacts& facts() const = 0;
  /// The expressions that stand for the statement's `?`s. One that is missing is analyzed as NULL.
  virtual std::span<const sql::ExpressionPtr> parameters() const = 0;

  /// Finds a table, checks privileges and pins a version, or throws kTableNotFound or the like. The analyzer refuses
  /// to write to anything but a table, and refuses a version clause on a view.
  virtual ResolvedTable Resolve(const TableRequest& request) = 0;

  /// Offers to tell which rows of a version from Resolve can matter to the statement. Without this call, all can.
  virtual void Narrow(const table::TableVersion& /*version*/, const std::function<iceberg::Predicate()>& /*rows*/) {}

  /// Rows that the session's program has given this name, or null. Outside views, they hide a table of that name.
  virtual std::shared_ptr<const FileSource> FindSource(const std::string& name) = 0;

  virtual std::shared_ptr<const FileSource> Inspect(const FileRequest& request) = 0;

  /// The value of an expression that reads no column and no subquery.
  virtual Value Evaluate(const Expression& expression) = 0;
};

}  // namespace varve::analyzer
