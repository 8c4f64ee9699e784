#include "session/statements/refs.h"

#include "analyzer/analyzer.h"
#include "session/listing.h"
#include "table/refs.h"

namespace varve::session {

iceberg::RefKind KindOf(sql::RefKind kind) {
  return kind == sql::RefKind::kTag ? iceberg::RefKind::kTag : iceberg::RefKind::kBranch;
}

void StageRef(Context& context, const table::Table& table, const sql::CreateRef& action,
              const std::optional<analyzer::Version>& at) {
  context.guard().RequireMove(AccessObject(table), action.name);
  const bool is_tag = action.kind == sql::RefKind::kTag;
  if (action.must_exist && table.metadata->FindRef(action.name) == nullptr) {
    Fail(ErrorKind::kNotFound, "Table '{}' has no {} '{}' to replace", table.FullName(), is_tag ? "tag" : "branch",
         action.name);
  }
  const table::IfExists if_exists = action.on_existing == sql::OnExisting::kFail     ? table::IfExists::kFail
                                    : action.on_existing == sql::OnExisting::kIgnore ? table::IfExists::kKeep
                                                                                     : table::IfExists::kReplace;
  const table::TableVersion start = at ? context.Travel(table, *at) : context.DefaultVersion(table);
  context.NoteRead(start);
  table::CreateRef(context.Changes(table.catalog), start,
                   {action.name, KindOf(action.kind), if_exists, action.max_ref_age_ms, action.min_snapshots_to_keep,
                    action.max_snapshot_age_ms});
}

void StageRef(Context& context, const table::Table& table, const sql::DropRef& action) {
  context.guard().RequireControl(AccessObject(table));
  table::DropRef(context.Changes(table.catalog), table, KindOf(action.kind), action.name, action.if_exists);
}

std::optional<analyzer::Version> VersionOf(Context& context, const sql::CreateRef& action) {
  return action.version ? std::optional(analyzer::EvaluateVersion(*action.version, context)) : std::nullopt;
}

}  // namespace varve::session
