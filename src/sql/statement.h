#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "sql/expression.h"
#include "sql/name.h"
#include "sql/query.h"

namespace varve::sql {

struct Statement;
using StatementPtr = std::shared_ptr<const Statement>;

/// `name = value` in WITH (...) or SET PROPERTIES.
struct Property {
  Identifier name;
  /// Null for DEFAULT.
  ExpressionPtr value;
};

/// What a CREATE does when the name is taken: plain, IF NOT EXISTS, OR REPLACE.
enum class OnExisting : uint8_t { kFail, kIgnore, kReplace };

enum class ObjectKind : uint8_t { kCatalog, kSchema, kTable, kView, kColumn };

// Changing rows. A target never has a version clause, and a WHERE or a condition may be null.

struct Insert {
  TableReference target;
  std::vector<Identifier> columns;
  QueryPtr query;
};

struct Assignment {
  Identifier column;
  ExpressionPtr value;
};

struct Update {
  TableReference target;
  std::vector<Assignment> assignments;
  ExpressionPtr where;
};

struct Delete {
  TableReference target;
  ExpressionPtr where;
};

struct MergeCase {
  /// kInsert is WHEN NOT MATCHED; the others are WHEN MATCHED.
  enum class Action : uint8_t { kUpdate, kDelete, kInsert };

  Action action = Action::kUpdate;
  ExpressionPtr condition;
  /// One for each value in an update. An insert may list none.
  std::vector<Identifier> columns;
  std::vector<ExpressionPtr> values;
  Position position;
};

struct Merge {
  TableReference target;
  std::optional<Identifier> alias;
  RelationPtr source;
  ExpressionPtr on;
  std::vector<MergeCase> cases;
};

struct Truncate {
  TableReference target;
};

/// COPY (query) TO 'path'.
struct Copy {
  QueryPtr query;
  std::string path;
  std::vector<Property> properties;
};

// Catalogs, schemas, tables and views.

struct CreateCatalog {
  Identifier name;
  OnExisting on_existing = OnExisting::kFail;
  Identifier connector;
  std::vector<Property> properties;
};

struct CreateSchema {
  QualifiedName name;
  OnExisting on_existing = OnExisting::kFail;
  std::vector<Property> properties;
};

struct ColumnDefinition {
  /// More than one part names a nested field, in ADD COLUMN.
  QualifiedName name;
  TypeName type;
  bool not_null = false;
  std::optional<std::string> comment;
  /// May be null.
  ExpressionPtr default_value;
};

/// LIKE t among the columns of CREATE TABLE.
struct LikeTable {
  QualifiedName name;
  bool including_properties = false;
};

/// Has either elements or, in CREATE TABLE AS, a query.
struct CreateTable {
  QualifiedName name;
  OnExisting on_existing = OnExisting::kFail;
  std::vector<std::variant<ColumnDefinition, LikeTable>> elements;
  std::optional<std::string> comment;
  std::vector<Property> properties;
  std::vector<Identifier> column_aliases;
  QueryPtr query;
  bool with_data = true;
};

struct CreateView {
  QualifiedName name;
  OnExisting on_existing = OnExisting::kFail;
  std::optional<std::string> comment;
  /// SECURITY INVOKER; the default is DEFINER.
  bool run_as_invoker = false;
  QueryPtr query;
  /// The query as it was written.
  std::string text;
};

/// DROP of a catalog, schema, table or view.
struct Drop {
  ObjectKind kind = ObjectKind::kTable;
  QualifiedName name;
  bool if_exists = false;
  bool cascade = false;
  bool purge = false;
};

struct Undrop {
  QualifiedName name;
};

/// ALTER {SCHEMA | TABLE | VIEW} ... RENAME TO.
struct Rename {
  ObjectKind kind = ObjectKind::kTable;
  QualifiedName name;
  bool if_exists = false;
  QualifiedName new_name;
};

/// COMMENT ON a table, view or column.
struct Comment {
  ObjectKind kind = ObjectKind::kTable;
  QualifiedName name;
  std::optional<std::string> text;
};

// The actions of ALTER TABLE.

struct ColumnPlace {
  enum class Kind : uint8_t { kLast, kFirst, kAfter };

  Kind kind = Kind::kLast;
  /// For kAfter.
  Identifier sibling;
};

struct AddColumn {
  ColumnDefinition column;
  bool if_not_exists = false;
  ColumnPlace place;
};

struct DropColumn {
  QualifiedName column;
  bool if_exists = false;
};

struct RenameColumn {
  QualifiedName column;
  bool if_exists = false;
  Identifier new_name;
};

struct SetColumnType {
  QualifiedName column;
  TypeName type;
};

struct DropNotNull {
  QualifiedName column;
};

struct SetColumnDefault {
  QualifiedName column;
  /// Null for DROP DEFAULT.
  ExpressionPtr value;
};

struct MoveColumn {
  QualifiedName column;
  ColumnPlace place;
};

struct SetProperties {
  std::vector<Property> properties;
};

enum class RefKind : uint8_t { kBranch, kTag };

struct CreateRef {
  RefKind kind = RefKind::kBranch;
  std::string name;
  OnExisting on_existing = OnExisting::kFail;
  /// Spark's REPLACE without CREATE.
  bool must_exist = false;
  std::optional<VersionClause> version;
  std::optional<int64_t> max_ref_age_ms;
  std::optional<int64_t> min_snapshots_to_keep;
  std::optional<int64_t> max_snapshot_age_ms;
};

struct DropRef {
  RefKind kind = RefKind::kBranch;
  std::string name;
  bool if_exists = false;
};

struct FastForward {
  std::string branch;
  std::string to;
};

struct MergeBranch {
  /// The side that ON CONFLICT keeps.
  enum class Keep : uint8_t { kNeither, kSource, kTarget };

  std::string source;
  std::optional<std::string> target;
  /// `KEY ()` is an empty one.
  std::optional<std::vector<QualifiedName>> key;
  /// May be null.
  ExpressionPtr base;
  Keep on_conflict = Keep::kNeither;
};

struct ExecuteProcedure {
  Identifier name;
  std::vector<Argument> arguments;
  /// May be null.
  ExpressionPtr where;
};

/// Also stands for Trino's CREATE, DROP and ALTER BRANCH b IN TABLE t.
struct AlterTable {
  using Action =
      std::variant<AddColumn, DropColumn, RenameColumn, SetColumnType, DropNotNull, SetColumnDefault, MoveColumn,
                   SetProperties, CreateRef, DropRef, FastForward, MergeBranch, ExecuteProcedure>;

  TableReference table;
  bool if_exists = false;
  Action action;
};

/// ROLLBACK TO a tag or a time.
struct RollBackTo {
  VersionClause version;
};

/// One action on all the tables of a schema.
struct AlterSchema {
  using Action = std::variant<CreateRef, DropRef, MergeBranch, RollBackTo>;

  QualifiedName name;
  bool if_exists = false;
  Action action;
};

struct Analyze {
  TableReference table;
  std::vector<Property> properties;
};

struct CallProcedure {
  QualifiedName name;
  std::vector<Argument> arguments;
};

// Looking around.

/// DESCRIBE t is kColumns.
struct Show {
  enum class Kind : uint8_t {
    kCatalogs,
    kSchemas,
    kTables,
    kDroppedTables,
    kColumns,
    kFunctions,
    kSession,
    // The kinds above list names, and take LIKE.
    kSnapshots,
    kLog,
    kBranches,
    kTags,
    kCreateCatalog,
    kCreateSchema,
    kCreateTable,
    kCreateView,
    kGrants,
    kRoles,
    kCurrentRoles,
    kRoleGrants,
  };

  Kind kind = Kind::kCatalogs;
  /// What it is about or looks in.
  std::optional<QualifiedName> name;
  std::optional<std::string> like;
  std::optional<std::string> escape;
};

/// SHOW STATS FOR t is about `TABLE t`.
struct ShowStats {
  QueryPtr query;
};

struct Explain {
  StatementPtr statement;
  bool analyze = false;
  /// (TYPE VALIDATE).
  bool validate_only = false;
};

// The session.

struct Use {
  QualifiedName schema;
};

struct SetTimeZone {
  /// Null for LOCAL.
  ExpressionPtr zone;
};

struct SetSession {
  QualifiedName name;
  /// Null for RESET SESSION.
  ExpressionPtr value;
};

/// Whatever isolation level is asked for is met, as every transaction is serializable.
struct StartTransaction {
  bool read_only = false;
};

struct Commit {};

struct Rollback {};

struct Prepare {
  Identifier name;
  StatementPtr statement;
  /// The statement as it was written.
  std::string text;
};

struct Deallocate {
  Identifier name;
};

struct Execute {
  /// A prepared statement's name, or the text after EXECUTE IMMEDIATE.
  std::variant<Identifier, std::string> statement;
  std::vector<ExpressionPtr> parameters;
};

/// DESCRIBE INPUT or DESCRIBE OUTPUT.
struct DescribePrepared {
  Identifier name;
  bool output = false;
};

// Access control.

struct Principal {
  enum class Kind : uint8_t { kUnstated, kUser, kRole };

  Kind kind = Kind::kUnstated;
  Identifier name;
};

struct CreatePrincipal {
  Principal principal;
  OnExisting on_existing = OnExisting::kFail;
  std::optional<std::string> password;
};

struct AlterUser {
  Identifier name;
  std::string password;
};

struct DropPrincipal {
  Principal principal;
  bool if_exists = false;
};

/// GRANT or REVOKE of roles.
struct GrantRoles {
  bool revoke = false;
  std::vector<Identifier> roles;
  std::vector<Principal> grantees;
  bool admin_option = false;
};

enum class Privilege : uint8_t { kSelect, kInsert, kUpdate, kDelete, kConnect, kCreate, kAdmin };

/// GRANT or REVOKE of privileges on a schema, a table or one of its branches.
struct GrantPrivileges {
  bool revoke = false;
  /// Empty for ALL.
  std::vector<Privilege> privileges;
  ObjectKind kind = ObjectKind::kTable;
  QualifiedName name;
  std::optional<std::string> branch;
  std::vector<Principal> grantees;
  bool grant_option = false;
};

struct SetRole {
  enum class Kind : uint8_t { kAll, kNone, kNamed };

  Kind kind = Kind::kAll;
  Identifier role;
};

struct Statement {
  using Node = std::variant<QueryPtr, Insert, Update, Delete, Merge, Truncate, Copy, CreateCatalog, CreateSchema,
                            CreateTable, CreateView, Drop, Undrop, Rename, Comment, AlterTable, AlterSchema, Analyze,
                            CallProcedure, Show, ShowStats, Explain, Use, SetTimeZone, SetSession, StartTransaction,
                            Commit, Rollback, Prepare, Deallocate, Execute, DescribePrepared, CreatePrincipal,
                            AlterUser, DropPrincipal, GrantRoles, GrantPrivileges, SetRole>;

  Position position;
  Node node;
  /// How many `?` it holds, apart from those of a statement that it prepares.
  int parameter_count = 0;
};

}  // namespace varve::sql
