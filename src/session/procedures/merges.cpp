// MERGE BRANCH, revert_snapshot and cherrypick_snapshot, which differ only in their base and source.

#include "session/procedures/merges.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "analyzer/analyzer.h"
#include "base/text.h"
#include "engine/write/merge.h"
#include "session/listing.h"
#include "session/procedures/procedures.h"
#include "session/restrictions.h"
#include "session/statements/columns.h"
#include "table/activity.h"
#include "table/refs.h"
#include "table/row_key.h"

namespace varve::session {
namespace {

using table::MergeRequest;
using table::OnConflict;
using Kind = MergeRequest::Kind;

/// How the user wants rows matched and conflicts settled.
struct Rules {
  std::optional<std::vector<std::string>> key;
  OnConflict on_conflict = OnConflict::kFail;
};

/// Reading the base takes SELECT on the whole table, for it is on no branch.
table::TableVersion OpenTarget(Context& context, sql::TableReference reference,
                               const std::optional<std::string>& branch) {
  if (branch && reference.branch) {
    Fail(ErrorKind::kInvalidArguments, reference.branch->position, "The target branch is named twice; keep one");
  }
  if (branch) {
    reference.branch = {*branch};
  }
  table::TableVersion target = context.OpenBranch(reference, Intent::kName);
  context.guard().RequireWrite(AccessObject(target), target.branch.value());
  context.guard().Require(access::Privilege::kSelect, AccessObject(target));
  CheckMayMove(context.session().options, target, *target.branch);
  return target;
}

std::string Subject(const MergeRequest& request, const table::TableVersion& target) {
  const std::string place = fmt::format("branch '{}' of table '{}'", target.branch.value(), target.FullName());
  if (request.kind == Kind::kMerge) {
    return fmt::format("merge '{}' into {}", request.branch, place);
  }
  return fmt::format("{} snapshot {} {} {}", request.kind == Kind::kRevert ? "revert" : "cherry-pick",
                     request.snapshot_id, request.kind == Kind::kRevert ? "in" : "onto", place);
}

/// The call of merge_conflicts that shows what stopped this merge.
std::string ConflictsCall(const Context& context, const table::Merge& merge, const MergeRequest& request,
                          const Rules& rules) {
  const auto text = [](std::string_view name) { return Quote(name, '\''); };
  const auto id = [](const iceberg::SnapshotPtr& snapshot) { return snapshot ? std::to_string(snapshot->id) : "NULL"; };
  const table::TableVersion& target = merge.target;
  std::vector<std::string> arguments{text(target.name.schema), text(target.name.name),
                                     request.kind == Kind::kMerge ? text(request.branch) : id(merge.source),
                                     text(target.branch.value())};
  if (rules.key) {
    std::vector<std::string> names(rules.key->size());
    std::ranges::transform(*rules.key, names.begin(), text);
    arguments.push_back(fmt::format("key => ARRAY[{}]", fmt::join(names, ", ")));
  }
  if (request.kind != Kind::kMerge || request.base_id) {
    arguments.push_back("base => " + id(merge.base));
  }
  const std::string& catalog = target.catalog->name();
  return fmt::format("TABLE({}system.merge_conflicts({}))",
                     context.facts().catalog == catalog ? "" : sql::QuoteIfNeeded(catalog) + ".",
                     fmt::join(arguments, ", "));
}

/// What stopped the merge, and what to do about it.
std::pair<std::string, std::string> Explain(const engine::MergedFiles& files, bool has_key, bool is_statement) {
  const auto count = [](int64_t number, std::string_view noun) {
    return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
  };
  const auto spell = [&](std::string_view clause, std::string_view argument) {
    return is_statement ? clause : argument;
  };
  if (files.duplicate_keys > 0) {
    return {count(files.duplicate_keys, "duplicate key") + " among the changed rows",
            fmt::format("Give a key that tells rows apart, or compare them by value with {}",
                        spell("KEY ()", "key => ARRAY[]"))};
  }
  const std::string conflicts = count(files.unsettled_conflicts, "conflict");
  if (has_key) {
    return {conflicts + ", where the two sides changed one key to different results",
            fmt::format("Settle them with {}", spell("ON CONFLICT KEEP SOURCE or KEEP TARGET",
                                                     "on_conflict => 'keep_source' or 'keep_target'"))};
  }
  return {conflicts + ", where both sides removed a row that one may have updated",
          fmt::format("Match rows with {}", spell("KEY (columns)", "key => ARRAY['column']"))};
}

void Stage(Context& context, const table::TableVersion& target, const MergeRequest& request, const Rules& rules) {
  table::Transaction& changes = context.Changes(target.catalog);
  const std::vector<int> key = table::ChooseKey(target.schema, rules.key);
  if (key.empty() && rules.on_conflict != OnConflict::kFail) {
    Fail(ErrorKind::kInvalidArguments, "Cannot {}: KEEP needs a key. Give {}, or set the property identifier_fields",
         Subject(request, target), request.kind == Kind::kMerge ? "KEY (columns)" : "key => ARRAY['column']");
  }
  table::Merge merge = table::PlanMerge(target, request);
  for (const iceberg::SnapshotPtr& snapshot : {merge.base, merge.source}) {
    changes.activity()->Hold({target, snapshot, target.schema});
  }
  merge.key = key;
  merge.on_conflict = rules.on_conflict;
  if (merge.action == table::Merge::Action::kNothing) {
    return;
  }
  if (merge.action == table::Merge::Action::kFastForward) {
    table::StageMergeCheck(changes, merge, request);
    table::CreateRef(changes, table::AtSnapshot(target, merge.source->id),
                     {.name = target.branch.value(), .if_exists = table::IfExists::kReplace});
    return;
  }
  table::CheckWritable(target);
  engine::MergedFiles files = engine::MergeFiles(context.connection(), changes, merge, context);
  if (files.duplicate_keys > 0 || files.unsettled_conflicts > 0) {
    const auto [cause, advice] = Explain(files, !key.empty(), request.kind == Kind::kMerge);
    Fail(ErrorKind::kMergeConflict, "Cannot {}: {}. Nothing was changed. See the rows in {}. {}",
         Subject(request, target), cause, ConflictsCall(context, merge, request, rules), advice);
  }
  table::StageMergeCheck(changes, merge, request, std::move(files.adopted));
  files.write.summary = table::RecordOf(target, request);
  table::StageWrite(changes, target, std::move(files.write));
}

Rules RulesOf(const Invocation& call) {
  Rules rules;
  if (call.arguments.contains("key")) {
    rules.key.emplace();
    for (const Value& name : call["key"].items()) {
      if (name.is_null()) {
        Fail(ErrorKind::kInvalidProcedureArgument, "key cannot hold NULL");
      }
      rules.key->push_back(name.bytes());
    }
  }
  if (call.arguments.contains("on_conflict")) {
    std::string choice = Lower(call["on_conflict"].bytes());
    std::ranges::replace(choice, ' ', '_');
    if (choice == "keep_source" || choice == "keep_target") {
      rules.on_conflict = choice == "keep_source" ? OnConflict::kKeepSource : OnConflict::kKeepTarget;
    } else if (choice != "fail") {
      Fail(ErrorKind::kInvalidProcedureArgument, "on_conflict is 'fail', 'keep_source' or 'keep_target', not '{}'",
           call["on_conflict"].bytes());
    }
  }
  return rules;
}

Rows ApplyCommit(Context& context, const Invocation& call, Kind kind) {
  const table::TableVersion target = OpenTarget(
      context, call.table, call.arguments.contains("branch") ? std::optional(call["branch"].bytes()) : std::nullopt);
  const iceberg::SnapshotPtr commit = context.Travel(target, TargetOf(call, "ref")).snapshot;
  if (!commit) {
    Fail(ErrorKind::kNotFound, "Table '{}' has no snapshot yet", target.FullName());
  }
  const int64_t id = commit->id;
  Stage(context, target, {kind, id}, RulesOf(call));
  if (call.form != kDottedTable) {
    return {};
  }
  const iceberg::SnapshotPtr head = context.Changes(target.catalog).Load(target.name).metadata->HeadOf(*target.branch);
  return {Columns("source_snapshot_id bigint, current_snapshot_id bigint"), {{id, head->id}}};
}

}  // namespace

void StageMerge(Context& context, const sql::TableReference& table, const sql::MergeBranch& action) {
  const table::TableVersion target = OpenTarget(context, table, action.target);
  if (action.source == target.branch) {
    Fail(ErrorKind::kInvalidArguments, "Cannot merge branch '{}' into itself. Name the target with INTO",
         action.source);
  }
  if (const iceberg::SnapshotRef* ref = target.metadata->FindRef(action.source);
      ref != nullptr && ref->kind == iceberg::RefKind::kTag) {
    Fail(ErrorKind::kNotFound, "'{}' is a tag of table '{}', not a branch. To merge it, create a branch there",
         action.source, target.FullName());
  }
  Rules rules;
  if (action.on_conflict != sql::MergeBranch::Keep::kNeither) {
    rules.on_conflict =
        action.on_conflict == sql::MergeBranch::Keep::kSource ? OnConflict::kKeepSource : OnConflict::kKeepTarget;
  }
  if (action.key) {
    rules.key.emplace();
    for (const sql::QualifiedName& column : *action.key) {
      rules.key->push_back(fmt::to_string(fmt::join(PathOf(column), ".")));
    }
  }
  std::optional<int64_t> base_id;
  if (action.base) {
    const Value id =
        analyzer::EvaluateConstant(*action.base, analyzer::Type{analyzer::TypeKind::kBigint}, context).value;
    if (id.is_null()) {
      Fail(ErrorKind::kInvalidArguments, action.base->position, "BASE takes a snapshot id, not NULL");
    }
    base_id = id.integer();
  }
  if (const table::TableVersion source = table::AtBranch(target, action.source); source.snapshot) {
    context.NoteRead(source);
    Stage(context, target, {Kind::kMerge, source.snapshot->id, action.source, base_id}, rules);
  }
}

Rows RevertSnapshot(Context& context, const Invocation& call) { return ApplyCommit(context, call, Kind::kRevert); }

Rows CherryPickSnapshot(Context& context, const Invocation& call) {
  return ApplyCommit(context, call, Kind::kCherryPick);
}

}  // namespace varve::session
