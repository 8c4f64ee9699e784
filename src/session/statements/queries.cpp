// Statements that run a query: to return its rows, to change a table with them, to export them, or to show its plan.

#include "analyzer/analyzer.h"
#include "analyzer/retype.h"
#include "engine/files/files.h"
#include "engine/write/write.h"
#include "session/procedures/call.h"
#include "session/statements/properties.h"
#include "session/statements/statements.h"

namespace varve::session {
namespace {

Result Apply(Context& context, std::string update_type, const analyzer::Change& change) {
  return {.update_type = std::move(update_type),
          .update_count = engine::ApplyChange(context.connection(), context.Changes(change.target->catalog), change)};
}

/// Trino has another name for a NULL in a NOT NULL column when UPDATE or MERGE writes it.
Result ApplyMerge(Context& context, std::string update_type, const analyzer::Change& change) {
  try {
    return Apply(context, std::move(update_type), change);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kConstraintViolation) {
      throw;
    }
    throw Error(ErrorKind::kInvalidArguments, error.what(), error.position());
  }
}

analyzer::RelationPtr PlanOf(Context& context, const sql::Explain& explain) {
  const sql::Statement& statement = *explain.statement;
  if (const auto* query = std::get_if<sql::QueryPtr>(&statement.node)) {
    RefuseProcedureQuery(**query, "under EXPLAIN");
    return analyzer::AnalyzeQuery(**query, context).relation;
  }
  if (explain.analyze) {
    Fail(ErrorKind::kNotSupported, statement.position, "EXPLAIN ANALYZE runs only queries");
  }
  analyzer::RelationPtr plan = std::visit(
      [&](const auto& node) -> analyzer::RelationPtr {
        if constexpr (requires { analyzer::AnalyzeChange(node, context); }) {
          return analyzer::AnalyzeChange(node, context).rows;
        } else if constexpr (requires { node.query; }) {
          return node.query ? analyzer::AnalyzeQuery(*node.query, context).relation : nullptr;
        } else {
          return nullptr;
        }
      },
      statement.node);
  if (!plan) {
    Fail(ErrorKind::kNotSupported, statement.position, "This statement runs no query, so it has no plan to explain");
  }
  return plan;
}

analyzer::Type InMilliseconds(analyzer::Type type) {
  type.precision = type.HasTimeOfDay() ? 3 : type.precision;
  return type;
}

analyzer::Query ForClient(const Context& context, const analyzer::Query& query) {
  return context.session().options.results_in_milliseconds ? Retype(query, InMilliseconds) : query;
}

}  // namespace

std::vector<ResultColumn> ResultColumns(const Context& context, const analyzer::Query& analyzed) {
  const analyzer::Query query = ForClient(context, analyzed);
  std::vector<ResultColumn> columns;
  columns.reserve(query.names.size());
  for (size_t i = 0; i < query.names.size(); ++i) {
    columns.push_back({query.names[i], query.relation->columns[i].type});
  }
  return columns;
}

Result Stream(Context& context, const analyzer::Query& query) {
  return {.columns = ResultColumns(context, query),
          .rows = context.connection().Run(*ForClient(context, query).relation)};
}

Result Stream(Context& context, Rows rows) {
  return Stream(context, analyzer::QueryOver(analyzer::MakeRowSource(std::move(rows.columns), std::move(rows.rows))));
}

Result Run(Context& context, const sql::QueryPtr& query) {
  if (std::optional<Rows> rows = RunProcedureQuery(context, *query)) {
    return Stream(context, std::move(*rows));
  }
  const analyzer::Query analyzed = analyzer::AnalyzeQuery(*query, context);
  context.Settle();
  return Stream(context, analyzed);
}

Result Run(Context& context, const sql::Insert& statement) {
  return Apply(context, "INSERT", analyzer::AnalyzeChange(statement, context));
}

Result Run(Context& context, const sql::Update& statement) {
  return ApplyMerge(context, "UPDATE", analyzer::AnalyzeChange(statement, context));
}

Result Run(Context& context, const sql::Delete& statement) {
  return Apply(context, "DELETE", analyzer::AnalyzeChange(statement, context));
}

Result Run(Context& context, const sql::Merge& statement) {
  return ApplyMerge(context, "MERGE", analyzer::AnalyzeChange(statement, context));
}

Result Run(Context& context, const sql::Truncate& statement) {
  Result result = Apply(context, "TRUNCATE TABLE", analyzer::AnalyzeChange(statement, context));
  result.update_count.reset();
  return result;
}

Result Run(Context& context, const sql::Copy& statement) {
  context.guard().RequireAdmin("write the server's files");
  CheckDistinct(statement.properties);
  std::map<std::string, Value> options;
  for (const sql::Property& property : statement.properties) {
    if (property.value) {
      options[property.name.Folded()] = analyzer::EvaluateConstant(*property.value, std::nullopt, context).value;
    }
  }
  const analyzer::FileRequest target{engine::FormatOfTarget(statement.path, options), {statement.path}, options};
  const analyzer::Query query = analyzer::AnalyzeQuery(*statement.query, context);
  context.Settle();
  return {.update_type = "COPY", .update_count = engine::CopyTo(context.connection(), query, target)};
}

Result Run(Context& context, const sql::Explain& statement) {
  const analyzer::RelationPtr plan = PlanOf(context, statement);
  if (statement.validate_only) {
    return Stream(context, {Columns("Valid boolean"), {Row{true}}});
  }
  return Stream(context,
                {Columns("\"Query Plan\" varchar"), {Row{context.connection().Explain(*plan, statement.analyze)}}});
}

}  // namespace varve::session
