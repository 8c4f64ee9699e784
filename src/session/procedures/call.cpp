// The list of procedures, and the binding of a call's arguments to one of them.

#include "session/procedures/call.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "analyzer/analyzer.h"
#include "base/text.h"
#include "session/procedures/procedures.h"
#include "session/restrictions.h"
#include "session/statements/statements.h"

namespace varve::session {
namespace {

constexpr int kAnyTableForm = kExecute | kSchemaAndTable | kDottedTable;

constexpr std::string_view kCommitParameters = "[snapshot_id] [branch] [key] [on_conflict] [ref]";

constexpr auto kProcedures = std::to_array<Procedure>({
    {"rollback_to_snapshot", kAnyTableForm, "snapshot_id [restore_schema]", SetCurrentSnapshot, kStaged},
    {"rollback_to_timestamp", kAnyTableForm, "timestamp [restore_schema]", SetCurrentSnapshot, kStaged},
    {"set_current_snapshot", kAnyTableForm, "[snapshot_id] [ref] [restore_schema]", SetCurrentSnapshot, kStaged},
    {kRollbackView, kPlain, "database_name view_name [snapshot_id] [rollback_to_instant]", RollbackView, kStaged},
    {"fast_forward", kAnyTableForm, "branch to", FastForward, kStaged},
    {"revert_snapshot", kAnyTableForm, kCommitParameters, RevertSnapshot, kStaged},
    {"cherrypick_snapshot", kAnyTableForm, kCommitParameters, CherryPickSnapshot, kStaged},
    {"optimize", kAnyTableForm, "[file_size_threshold]", Optimize, kStaged | kTakesWhere},
    {"rewrite_data_files", kSchemaAndTable, "[strategy] [sorted_by] [options] [filter] [branch]", Optimize, kStaged},
    {"rewrite_data_files", kDottedTable, "[strategy] [sort_order] [options] [where] [branch]", Optimize, kStaged},
    {"optimize_manifests", kAnyTableForm, "", OptimizeManifests, kStaged},
    {"rewrite_manifests", kSchemaAndTable, "[spec_id]", OptimizeManifests, kStaged},
    {"rewrite_manifests", kDottedTable, "[use_caching] [spec_id]", OptimizeManifests, kStaged},
    {"expire_snapshots", kExecute, "[retention_threshold] [retain_last] [clean_expired_metadata] [dry_run]",
     ExpireSnapshots},
    {"expire_snapshots", kSchemaAndTable, "[older_than] [retain_last] [snapshot_ids] [dry_run]", ExpireSnapshots},
    {"expire_snapshots", kDottedTable,
     "[older_than] [retain_last] [max_concurrent_deletes] [stream_results] [snapshot_ids] [clean_expired_metadata] "
     "[dry_run]",
     ExpireSnapshots},
    {"remove_orphan_files", kExecute, "[retention_threshold] [dry_run]", RemoveOrphanFiles},
    {"remove_orphan_files", kSchemaAndTable, "[older_than] [dry_run]", RemoveOrphanFiles},
    {"remove_orphan_files", kDottedTable, "[older_than] [location] [dry_run] [max_concurrent_deletes]",
     RemoveOrphanFiles},
    {"verify_table", kAnyTableForm, "", VerifyTable, kStaged},
    {"purge_dropped_tables", kPlain, "[retention_threshold] [dry_run]", PurgeDroppedTables},
    {"register_table", kSchemaAndTable, "table_location [metadata_file_name] [delete_data_on_drop]", RegisterTable},
    {"register_table", kDottedTable, "metadata_file", RegisterTable},
    {"unregister_table", kSchemaAndTable | kDottedTable, "", UnregisterTable},
    {"add_files", kExecute | kSchemaAndTable, "location format [recursive_directory]", AddFiles, kStaged},
    {"add_files", kDottedTable, "source_table [partition_filter] [check_duplicate_files] [parallelism]", AddFiles,
     kStaged},
});

constexpr std::string_view kInstant = "timestamp(6) with time zone";

/// A parameter's name has one type in all procedures. Those not listed are varchar.
constexpr auto kParameterTypes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"snapshot_id", "bigint"},
    {"snapshot_ids", "array(bigint)"},
    {"retain_last", "bigint"},
    {"spec_id", "integer"},
    {"max_concurrent_deletes", "bigint"},
    {"timestamp", kInstant},
    {"older_than", kInstant},
    {"rollback_to_instant", kInstant},
    {"restore_schema", "boolean"},
    {"dry_run", "boolean"},
    {"clean_expired_metadata", "boolean"},
    {"stream_results", "boolean"},
    {"use_caching", "boolean"},
    {"delete_data_on_drop", "boolean"},
    {"check_duplicate_files", "boolean"},
    {"parallelism", "bigint"},
    {"partition_filter", "map(varchar, varchar)"},
    {"sorted_by", "array(varchar)"},
    {"key", "array(varchar)"},
    {"options", "map(varchar, varchar)"},
});

/// Each is another name for the second, where a procedure has that.
constexpr auto kParameterAliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"schema_name", "schema"},
    {"table_name", "table"},
    {"metadata_location", "table_location"},
    {"metadata_file", "metadata_file_name"},
    {"timestamp", "rollback_to_instant"},
});

using Arguments = std::span<const sql::Argument>;

struct Signature {
  std::vector<std::string> names;
  std::vector<std::string> required;
};

Signature SignatureOf(const Procedure& procedure, Form form) {
  const std::string all =
      fmt::format("{}{} {}", form == kSchemaAndTable ? "schema " : "",
                  (form & (kSchemaAndTable | kDottedTable)) != 0 ? "table" : "", procedure.parameters);
  Signature signature;
  for (std::string_view rest = Trim(all); !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    rest = Trim(rest.substr(word.size()));
    if (word.starts_with('[')) {
      signature.names.emplace_back(word.substr(1, word.size() - 2));
    } else {
      signature.required.push_back(signature.names.emplace_back(word));
    }
  }
  return signature;
}

/// The parameter that an argument's name stands for, or else just that name.
std::string ParameterName(const sql::Identifier& given, const std::vector<std::string>& names) {
  std::string name = given.Folded();
  for (const auto& [alias, parameter] : kParameterAliases) {
    if (alias == name && std::ranges::contains(names, parameter)) {
      return std::string(parameter);
    }
  }
  return name;
}

/// Spark writes array(1, ...) and map('k', 'v', ...) where Trino writes ARRAY[1] and map(ARRAY['k'], ARRAY['v']).
sql::ExpressionPtr InTrinoSpelling(const sql::ExpressionPtr& value) {
  const auto* call = std::get_if<sql::Call>(&value->node);
  if (call != nullptr && call->name.ToString() == "array") {
    return sql::MakeExpression(value->position, sql::Operation{sql::Operator::kArray, call->arguments});
  }
  if (call == nullptr || call->name.ToString() != "map" || call->arguments.empty() ||
      !std::holds_alternative<sql::Literal>(call->arguments.front()->node)) {
    return value;
  }
  std::array<sql::Operation, 2> arrays{{{sql::Operator::kArray}, {sql::Operator::kArray}}};
  for (size_t i = 0; i < call->arguments.size(); ++i) {
    arrays[i % 2].operands.push_back(call->arguments[i]);
  }
  return sql::MakeExpression(value->position, sql::Call{call->name,
                                                        {sql::MakeExpression(value->position, arrays[0]),
                                                         sql::MakeExpression(value->position, arrays[1])}});
}

Value EvaluateArgument(Context& context, std::string_view name, const sql::ExpressionPtr& value) {
  const auto* const typed = std::ranges::find(kParameterTypes, name, [](const auto& entry) { return entry.first; });
  analyzer::Type type = typed == kParameterTypes.end() ? analyzer::Type::Varchar() : TypeFromSql(typed->second);
  type.utc = type.kind == analyzer::TypeKind::kTimestampWithZone;
  try {
    return analyzer::EvaluateConstant(*InTrinoSpelling(value), type, context).value;
  } catch (const Error& error) {
    Fail(error.kind(), error.position().value_or(value->position), "Argument '{}': {}", name, error.what());
  }
}

void Bind(Context& context, const Procedure& procedure, Arguments arguments, Invocation& call) {
  const ErrorKind invalid = call.form == kExecute ? ErrorKind::kInvalidProcedureArgument : ErrorKind::kInvalidArguments;
  const Signature signature = SignatureOf(procedure, call.form);
  const std::string usage = fmt::format("{}({})", procedure.name, fmt::join(signature.names, ", "));
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto& [given, value] = arguments[i];
    const Position position = given ? given->position : value->position;
    if (!given && i > 0 && arguments[i - 1].name) {
      Fail(invalid, position, "An argument without a name cannot follow one with a name");
    }
    if (!given && i >= signature.names.size()) {
      Fail(invalid, position, "Too many arguments for {}", usage);
    }
    const std::string name = given ? ParameterName(*given, signature.names) : signature.names[i];
    if (!std::ranges::contains(signature.names, name)) {
      Fail(invalid, position, "{} has no argument '{}'{}", usage, name, DidYouMean(name, signature.names));
    }
    if (!call.arguments.emplace(name, EvaluateArgument(context, name, value)).second) {
      Fail(invalid, position, "Argument '{}' is given twice", name);
    }
  }
  std::erase_if(call.arguments, [](const auto& entry) { return entry.second.is_null(); });
  // Until Presto 0.299, the filter stood where the strategy now does.
  if (call.form == kSchemaAndTable && call.arguments.contains("strategy") && arguments.size() > 2 &&
      !arguments[2].name && !IsStrategy(call["strategy"].bytes()) && !call.arguments.contains("filter")) {
    call.arguments["filter"] = call.arguments.extract("strategy").mapped();
  }
  for (const std::string& name : signature.required) {
    if (!call.arguments.contains(name)) {
      Fail(invalid, "Argument '{}' of {} is missing or NULL", name, usage);
    }
  }
}

const Procedure* FindProcedure(std::string_view name, int forms) {
  const auto* const found = std::ranges::find_if(kProcedures, [&](const Procedure& procedure) {
    return procedure.name == name && (procedure.forms & forms) != 0;
  });
  return found == kProcedures.end() ? nullptr : found;
}

const Procedure& RequireProcedure(const sql::Identifier& name, Form form) {
  if (const Procedure* procedure = FindProcedure(name.Folded(), form)) {
    return *procedure;
  }
  if (FindProcedure(name.Folded(), ~0) != nullptr) {
    Fail(ErrorKind::kProcedureNotFound, name.position, "Procedure '{}' is run with CALL, not EXECUTE", name.text);
  }
  std::vector<std::string> names;
  names.reserve(kProcedures.size());
  for (const Procedure& procedure : kProcedures) {
    names.emplace_back(procedure.name);
  }
  Fail(ErrorKind::kProcedureNotFound, name.position, "Procedure '{}' does not exist{}", name.text,
       DidYouMean(name.text, names));
}

/// The argument at `index`, if it has no name and is a string.
std::optional<std::string> PositionalString(Context& context, Arguments arguments, size_t index) {
  if (index >= arguments.size() || arguments[index].name) {
    return std::nullopt;
  }
  const auto [type, value] = analyzer::EvaluateConstant(*arguments[index].value, std::nullopt, context);
  return type.kind == analyzer::TypeKind::kVarchar && !value.is_null() ? std::optional(Lower(value.bytes()))
                                                                       : std::nullopt;
}

/// Tells ('schema', 'table', ...) from ('schema.table', ...) and ('table', ...).
Form FormOf(Context& context, catalog::Catalog& catalog, Arguments arguments) {
  const auto is_named = [&](const std::string& parameter) {
    return std::ranges::any_of(arguments, [&](const sql::Argument& argument) {
      return argument.name && ParameterName(*argument.name, {parameter}) == parameter;
    });
  };
  const std::optional<std::string> first = PositionalString(context, arguments, 0);
  if (is_named("schema") || (first && is_named("table"))) {
    return kSchemaAndTable;
  }
  if (!first || !PositionalString(context, arguments, 1)) {
    return kDottedTable;
  }
  const std::optional<std::string>& schema = context.facts().schema;
  const bool names_a_table = first->contains('.') || (schema && catalog.KindOf({*schema, *first}));
  return names_a_table && !catalog.FindNamespace(*first) ? kDottedTable : kSchemaAndTable;
}

sql::QualifiedName TableNameOf(const Context& context, const Invocation& call, Position position) {
  const auto part = [&](std::string text) { return sql::Identifier{std::move(text), true, position}; };
  if (call.form == kSchemaAndTable) {
    return {{part(call.catalog->name()), part(call["schema"].bytes()), part(call["table"].bytes())}};
  }
  if (call.form == kPlain) {
    return {{part(call.catalog->name()), part(call["database_name"].bytes()), part(call["view_name"].bytes())}};
  }
  sql::QualifiedName name;
  for (const std::string& text : SplitSparkList(call["table"].bytes(), '.')) {
    const bool quoted = text.size() > 2 && text.starts_with('`') && text.ends_with('`');
    name.parts.push_back(part(quoted ? text.substr(1, text.size() - 2) : text));
  }
  if (name.parts.empty()) {
    Fail(ErrorKind::kInvalidArguments, position, "Argument 'table' is empty");
  }
  if (name.parts.size() == 1) {
    name.parts.insert(name.parts.begin(), part(context.NameSchema(std::nullopt, Intent::kRead).name));
  }
  if (name.parts.size() == 2) {
    name.parts.insert(name.parts.begin(), part(call.catalog->name()));
  }
  return name;
}

Rows Invoke(Context& context, const Procedure& procedure, const Invocation& call) {
  if ((procedure.traits & kStaged) == 0) {
    CheckMayChangeAtOnce(context.session().options, procedure.name);
  }
  return procedure.run(context, call);
}

/// A procedure's name is `name`, `system.name` or `catalog.system.name`.
Rows Call(Context& context, const sql::QualifiedName& name, Arguments arguments) {
  const size_t count = name.parts.size();
  if (count > 3 || (count > 1 && name.parts[count - 2].Folded() != "system")) {
    Fail(ErrorKind::kProcedureNotFound, name.position(),
         "Procedure '{}' does not exist; procedures are called as catalog.system.name", name.ToString());
  }
  Invocation call{.catalog = context.OpenCatalog(count == 3 ? std::optional(name.parts[0].Folded()) : std::nullopt)};
  if (FindProcedure(name.parts.back().Folded(), kAnyTableForm) != nullptr) {
    call.form = FormOf(context, *call.catalog, arguments);
  }
  const Procedure& procedure = RequireProcedure(name.parts.back(), call.form);
  Bind(context, procedure, arguments, call);
  if (call.form != kPlain || procedure.name == kRollbackView) {
    call.table.name = TableNameOf(context, call, arguments.front().value->position);
  }
  return Invoke(context, procedure, call);
}

Result Report(Context& context, std::string update_type, Rows rows) {
  Result result = rows.columns.empty() ? Result() : Stream(context, std::move(rows));
  result.update_type = std::move(update_type);
  return result;
}

/// The procedure in the query's FROM, or null.
const sql::TableFunction* ProcedureIn(const sql::Query& query) {
  const auto* select = std::get_if<sql::Select>(&query.body);
  if (select == nullptr || !select->from) {
    return nullptr;
  }
  const auto* aliased = std::get_if<sql::Aliased>(&select->from->node);
  const sql::Relation& from = aliased != nullptr && aliased->columns.empty() ? *aliased->input : *select->from;
  const auto* function = std::get_if<sql::TableFunction>(&from.node);
  return function != nullptr && function->name.parts.back().Folded() == kRollbackView ? function : nullptr;
}

[[noreturn]] void FailProcedureQuery(Position position) {
  Fail(ErrorKind::kNotSupported, position, "Write this query as SELECT columns FROM {}() WHERE name = value AND ...",
       kRollbackView);
}

const sql::Identifier& PlainName(const sql::Expression& expression) {
  const auto* column = std::get_if<sql::ColumnReference>(&expression.node);
  if (column == nullptr || column->name.parts.size() != 1) {
    FailProcedureQuery(expression.position);
  }
  return column->name.parts.front();
}

void AddConditions(const sql::Expression& condition, std::vector<sql::Argument>& arguments) {
  const auto* operation = std::get_if<sql::Operation>(&condition.node);
  if (operation != nullptr && operation->op == sql::Operator::kAnd) {
    for (const sql::ExpressionPtr& operand : operation->operands) {
      AddConditions(*operand, arguments);
    }
  } else if (operation != nullptr && operation->op == sql::Operator::kEqual) {
    arguments.push_back({PlainName(*operation->operands[0]), operation->operands[1]});
  } else {
    FailProcedureQuery(condition.position);
  }
}

/// Adds the columns that `item` selects to `result`, and their places among `all` to `places`.
void Select(const sql::SelectItem& item, const std::vector<ResultColumn>& all, Rows& result,
            std::vector<size_t>& places) {
  const size_t before = places.size();
  for (size_t i = 0; i < all.size(); ++i) {
    if (!item.expression || (!item.all_columns && PlainName(*item.expression).Folded() == all[i].name)) {
      places.push_back(i);
      result.columns.push_back({item.aliases.empty() ? all[i].name : item.aliases.front().text, all[i].type});
    }
  }
  if (places.size() == before) {
    Fail(ErrorKind::kColumnNotFound, item.position, "{} gives snapshot_id, committed_at, error and status",
         kRollbackView);
  }
}

}  // namespace

std::vector<std::string> SplitSparkList(std::string_view text, char separator) {
  std::vector<std::string> items(text.empty() ? 0 : 1);
  bool quoted = false;
  int depth = 0;
  for (const char c : text) {
    quoted = quoted != (c == '`');
    if (!quoted) {
      depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    }
    if (c == separator && !quoted && depth == 0) {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  return items;
}

const Value& Invocation::operator[](std::string_view name) const {
  static const Value kNull;
  const auto found = arguments.find(name);
  return found == arguments.end() ? kNull : found->second;
}

std::optional<int64_t> Invocation::Integer(std::string_view name) const {
  return arguments.contains(name) ? std::optional((*this)[name].integer()) : std::nullopt;
}

Result Run(Context& context, const sql::CallProcedure& statement) {
  return Report(context, "CALL", Call(context, statement.name, statement.arguments));
}

Result ExecuteOnTable(Context& context, const sql::TableReference& table, const sql::ExecuteProcedure& execute) {
  const Procedure& procedure = RequireProcedure(execute.name, kExecute);
  if (execute.where && (procedure.traits & kTakesWhere) == 0) {
    Fail(ErrorKind::kNotSupported, execute.where->position, "{} takes no WHERE", procedure.name);
  }
  Invocation call{kExecute, context.OpenCatalog(context.RequestFor(table).catalog), table, execute.where};
  Bind(context, procedure, execute.arguments, call);
  return Report(context, "ALTER TABLE EXECUTE", Invoke(context, procedure, call));
}

std::optional<Rows> RunProcedureQuery(Context& context, const sql::Query& query) {
  const sql::TableFunction* function = ProcedureIn(query);
  if (function == nullptr) {
    return std::nullopt;
  }
  const auto& select = std::get<sql::Select>(query.body);
  if (!query.with.empty() || !select.group_by.empty() || select.having || !query.order_by.empty() || query.offset ||
      query.limit) {
    FailProcedureQuery(query.position);
  }
  Rows result{.rows = {Row()}};
  std::vector<size_t> places;
  for (const sql::SelectItem& item : select.items) {
    Select(item, RollbackViewColumns(), result, places);
  }
  std::vector<sql::Argument> arguments = function->arguments;
  if (select.where) {
    AddConditions(*select.where, arguments);
  }
  const Rows outcome = Call(context, function->name, arguments);
  for (const size_t place : places) {
    result.rows.front().push_back(outcome.rows.front()[place]);
  }
  return result;
}

bool IsProcedureQuery(const sql::Query& query) { return ProcedureIn(query) != nullptr; }

void RefuseProcedureQuery(const sql::Query& query, std::string_view place) {
  if (const sql::TableFunction* function = ProcedureIn(query)) {
    Fail(ErrorKind::kNotSupported, function->name.position(), "{} changes a table, so it cannot be called {}",
         kRollbackView, place);
  }
}

}  // namespace varve::session
