// Procedures that move a branch to another snapshot.

#include "session/listing.h"
#include "session/procedures/procedures.h"
#include "table/refs.h"

namespace varve::session {
namespace {

using analyzer::Version;

Value IdOf(const iceberg::SnapshotPtr& snapshot) { return snapshot ? Value(snapshot->id) : Value(); }

}  // namespace

Version TargetOf(const Invocation& call, std::string_view other) {
  const std::optional<int64_t> id = call.Integer("snapshot_id");
  if (id.has_value() == call.arguments.contains(other)) {
    Fail(ErrorKind::kInvalidProcedureArgument, "Give either snapshot_id or {}, and not both", other);
  }
  if (id) {
    return {Version::SnapshotId{*id}};
  }
  return other == "ref" ? Version{Version::Ref{call[other].bytes()}}
                        : Version{Version::Time{call[other].integer()}, true};
}

Rows SetCurrentSnapshot(Context& context, const Invocation& call) {
  const Version version = TargetOf(call, call.arguments.contains("timestamp") ? "timestamp" : "ref");
  const table::TableVersion head = context.OpenTable(call.table, Intent::kRollBack);
  const table::TableVersion target = context.Travel(head, version);
  context.NoteRead(target);
  table::Rollback(context.Changes(head.catalog), target, call.IsTrue("restore_schema"));
  if (call.form != kDottedTable) {
    return {};
  }
  return {Columns("previous_snapshot_id bigint, current_snapshot_id bigint"),
          {{IdOf(head.snapshot), IdOf(target.snapshot)}}};
}

std::vector<analyzer::NamedType> RollbackViewColumns() {
  return Columns("snapshot_id bigint, committed_at timestamp(3) with time zone, error boolean, status varchar");
}

Rows RollbackView(Context& context, const Invocation& call) {
  const Version version = TargetOf(call, "rollback_to_instant");
  const table::TableVersion head = context.OpenTable(call.table, Intent::kRollBack);
  try {
    const table::TableVersion target = context.Travel(head, version);
    table::Rollback(context.Changes(head.catalog), target);
    const Value committed_at = InstantValue(target.snapshot->timestamp_ms, TimeZone::Named(context.facts().time_zone));
    return {RollbackViewColumns(), {{target.snapshot->id, committed_at, false, std::string("success")}}};
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kInvalidArguments) {
      throw;
    }
    return {RollbackViewColumns(), {{Value(), Value(), true, std::string(error.what())}}};
  }
}

Rows FastForward(Context& context, const Invocation& call) {
  const table::TableVersion head = context.OpenTable(call.table, Intent::kName);
  const std::string& branch = call["branch"].bytes();
  context.guard().RequireMove(AccessObject(head), branch);
  const table::TableVersion target = table::AtRef(head, call["to"].bytes());
  context.NoteRead(target);
  table::FastForward(context.Changes(head.catalog), branch, target);
  if (call.form != kDottedTable) {
    return {};
  }
  return {Columns("branch_updated varchar, previous_ref bigint, updated_ref bigint"),
          {{branch, IdOf(head.metadata->HeadOf(branch)), IdOf(target.snapshot)}}};
}

}  // namespace varve::session
