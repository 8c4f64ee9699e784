// ALTER TABLE: columns, properties, branches and tags.

#include "analyzer/analyzer.h"
#include "analyzer/iceberg_types.h"
#include "session/listing.h"
#include "session/procedures/call.h"
#include "session/procedures/merges.h"
#include "session/statements/columns.h"
#include "session/statements/properties.h"
#include "session/statements/refs.h"
#include "session/statements/statements.h"
#include "table/evolution.h"
#include "table/refs.h"

namespace varve::session {
namespace {

table::Placement PlacementOf(const sql::ColumnPlace& place) {
  switch (place.kind) {
    case sql::ColumnPlace::Kind::kFirst:
      return {table::Placement::Kind::kFirst};
    case sql::ColumnPlace::Kind::kAfter:
      return {table::Placement::Kind::kAfter, place.sibling.Folded()};
    case sql::ColumnPlace::Kind::kLast:
      break;
  }
  return {};
}

/// Stages each action on one table, and gives the statement's update type.
class Alteration {
 public:
  Alteration(Context& context, const sql::TableReference& reference, Intent intent)
      : context_(context), table_(context.OpenTable(reference, intent)), changes_(context.Changes(table_.catalog)) {}

  std::string operator()(const sql::AddColumn& action) {
    table::ColumnPath parent = PathOf(action.column.name);
    parent.pop_back();
    Change(action.column.name,
           table::AddColumn{parent, StoredField(context_, action.column, format_version()), PlacementOf(action.place)},
           action.if_not_exists ? std::optional(ErrorKind::kColumnAlreadyExists) : std::nullopt);
    return "ADD COLUMN";
  }

  std::string operator()(const sql::DropColumn& action) {
    Change(action.column, table::DropColumn{PathOf(action.column)}, Missing(action.if_exists));
    return "DROP COLUMN";
  }

  std::string operator()(const sql::RenameColumn& action) {
    Change(action.column, table::RenameColumn{PathOf(action.column), action.new_name.Folded()},
           Missing(action.if_exists));
    return "RENAME COLUMN";
  }

  std::string operator()(const sql::SetColumnType& action) {
    Change(action.column, table::SetColumnType{PathOf(action.column),
                                               StoredType(analyzer::ResolveType(action.type), format_version())});
    return "SET COLUMN TYPE";
  }

  std::string operator()(const sql::DropNotNull& action) {
    Change(action.column, table::DropNotNull{PathOf(action.column)});
    return "DROP NOT NULL";
  }

  std::string operator()(const sql::SetColumnDefault& action) {
    table::SetColumnDefault change{PathOf(action.column)};
    if (action.value) {
      try {
        const iceberg::Field column = table::FindColumn(table_, change.path);
        change.value = EvaluateDefault(context_, *action.value, column, format_version());
        change.type = column.type;
      } catch (const Error& error) {
        throw error.At(action.column.position());
      }
    }
    Change(action.column, std::move(change));
    return action.value ? "SET DEFAULT" : "DROP DEFAULT";
  }

  std::string operator()(const sql::MoveColumn& action) {
    Change(action.column, table::MoveColumn{PathOf(action.column), PlacementOf(action.place)});
    return "MOVE COLUMN";
  }

  std::string operator()(const sql::SetProperties& action) {
    const TableProperties given = EvaluateTableProperties(context_, action.properties);
    if (given.location) {
      Fail(ErrorKind::kNotSupported, "A table's location cannot be changed");
    }
    if (given.format_version) {
      table::SetFormatVersion(changes_, table_, *given.format_version);
    }
    if (!given.updates.empty() || !given.removals.empty()) {
      table::ChangeProperties(changes_, table_, given.updates, given.removals);
    }
    if (given.identifier_fields) {
      table::SetIdentifierFields(changes_, table_, *given.identifier_fields);
    }
    if (given.sorted_by) {
      table::SetSortOrder(changes_, table_, *given.sorted_by);
    }
    if (given.partitioning) {
      table::SetPartitioning(changes_, table_, *given.partitioning);
    }
    return "SET PROPERTIES";
  }

  std::string operator()(const sql::CreateRef& action) {
    StageRef(context_, table_, action, VersionOf(context_, action));
    return action.kind == sql::RefKind::kTag ? "CREATE TAG" : "CREATE BRANCH";
  }

  std::string operator()(const sql::DropRef& action) {
    StageRef(context_, table_, action);
    return action.kind == sql::RefKind::kTag ? "DROP TAG" : "DROP BRANCH";
  }

  std::string operator()(const sql::FastForward& action) {
    context_.guard().RequireMove(AccessObject(table_), action.branch);
    const table::TableVersion target = table::AtRef(table_, action.to);
    context_.NoteRead(target);
    table::FastForward(context_.Changes(table_.catalog), action.branch, target);
    return "FAST FORWARD BRANCH";
  }

 private:
  int format_version() const { return table_.metadata->format_version; }

  static std::optional<ErrorKind> Missing(bool if_exists) {
    return if_exists ? std::optional(ErrorKind::kColumnNotFound) : std::nullopt;
  }

  /// An error of the `tolerated` kind means that there is nothing to do.
  void Change(const sql::QualifiedName& column, table::ColumnChange change,
              std::optional<ErrorKind> tolerated = std::nullopt) {
    try {
      table::ChangeColumn(changes_, table_, std::move(change));
    } catch (const Error& error) {
      if (error.kind() != tolerated) {
        throw error.At(column.position());
      }
    }
  }

  Context& context_;
  table::TableVersion table_;
  table::Transaction& changes_;
};

}  // namespace

Result Run(Context& context, const sql::AlterTable& statement) {
  if (statement.if_exists) {
    sql::QualifiedName name = statement.table.name;
    name.parts.back().text = ParseTableSpelling(name.parts.back().text).table;
    if (!Exists(context.NameObject(name, Intent::kName), catalog::EntryKind::kTable)) {
      return {.update_type = "ALTER TABLE"};
    }
  }
  return std::visit(
      [&]<typename Action>(const Action& action) -> Result {
        if constexpr (std::is_same_v<Action, sql::ExecuteProcedure>) {
          return ExecuteOnTable(context, statement.table, action);
        } else if constexpr (std::is_same_v<Action, sql::MergeBranch>) {
          StageMerge(context, statement.table, action);
          return {.update_type = "MERGE BRANCH"};
        } else {
          constexpr bool kMovesRef = std::is_same_v<Action, sql::FastForward> || std::is_same_v<Action, sql::CreateRef>;
          const Intent intent = kMovesRef ? Intent::kName : Intent::kManage;
          return {.update_type = Alteration(context, statement.table, intent)(action)};
        }
      },
      statement.action);
}

}  // namespace varve::session
