// Running any statement, and the statements that prepare and run others.

#include "session/cluster/handoff.h"
#include "session/moves/placement.h"
#include "session/moves/relocation.h"
#include "session/restrictions.h"
#include "session/statements/describe.h"
#include "session/statements/statements.h"
#include "sql/parser.h"

namespace varve::session {
namespace {

const std::string& PreparedText(const Context& context, const sql::Identifier& name) {
  const std::map<std::string, std::string>& prepared = context.session().options.prepared_statements;
  const auto found = prepared.find(name.text);
  if (found == prepared.end()) {
    Fail(ErrorKind::kNotFound, name.position, "There is no prepared statement '{}'", name.text);
  }
  return found->second;
}

void CheckPreparable(const sql::Statement& statement) {
  if (std::holds_alternative<sql::Prepare>(statement.node) || std::holds_alternative<sql::Execute>(statement.node) ||
      std::holds_alternative<sql::Deallocate>(statement.node)) {
    Fail(ErrorKind::kNotSupported, "PREPARE, EXECUTE and DEALLOCATE cannot themselves be prepared");
  }
  if (std::holds_alternative<sql::CreateView>(statement.node) && statement.parameter_count > 0) {
    Fail(ErrorKind::kInvalidParameterUsage, "A view cannot have parameters");
  }
}

/// Where a statement that runs no query names what it is about: the place of its errors that have no better one.
struct SubjectOf {
  std::optional<Position> operator()(const sql::AlterTable& statement) const { return statement.table.name.position(); }
  std::optional<Position> operator()(const sql::Analyze& statement) const { return statement.table.name.position(); }
  std::optional<Position> operator()(const sql::Use& statement) const { return statement.schema.position(); }
  std::optional<Position> operator()(const sql::CreateTable& statement) const {
    return statement.query ? std::nullopt : std::optional(statement.name.position());
  }
  std::optional<Position> operator()(const auto& statement) const {
    if constexpr (requires { statement.name.position(); }) {
      return statement.name.position();
    }
    return std::nullopt;
  }
};

}  // namespace

Result Dispatch(Context& context, const sql::Statement& statement) {
  if (std::cmp_not_equal(statement.parameter_count, context.parameters().size())) {
    Fail(ErrorKind::kInvalidParameterUsage, "The statement has {} parameters (?) but is given {} values",
         statement.parameter_count, context.parameters().size());
  }
  try {
    CheckAllowed(context.session().options, statement);
  } catch (const Error& error) {
    throw error.At(statement.position);
  }
  // A transaction cannot begin to write to tables that it has read by their old paths.
  if (Warehouse::State& warehouse = context.session().warehouse;
      MayWrite(statement) &&
      (warehouse.placement().is_writable() || !std::holds_alternative<sql::StartTransaction>(statement.node))) {
    EnsureInPlace(warehouse, [&context] { context.connection().ThrowIfCanceled(); });
  }
  try {
    if (std::optional<Result> result = RunOnCluster(context, statement)) {
      return *std::move(result);
    }
    return std::visit([&](const auto& node) { return Run(context, node); }, statement.node);
  } catch (const Error& error) {
    if (const std::optional<Position> subject = std::visit(SubjectOf(), statement.node)) {
      throw error.At(*subject);
    }
    throw;
  }
}

Result Run(Context& context, const sql::Prepare& statement) {
  CheckPreparable(*statement.statement);
  // Clients send a session's prepared statements with every request, and keep them in their logs.
  if (std::holds_alternative<sql::CreateCatalog>(statement.statement->node)) {
    Fail(ErrorKind::kNotSupported, "CREATE CATALOG cannot be prepared, since it may hold secrets");
  }
  context.session().options.prepared_statements[statement.name.text] = statement.text;
  return {.update_type = "PREPARE"};
}

Result Run(Context& context, const sql::Deallocate& statement) {
  PreparedText(context, statement.name);
  context.session().options.prepared_statements.erase(statement.name.text);
  return {.update_type = "DEALLOCATE"};
}

Result Run(Context& context, const sql::Execute& statement) {
  const auto* name = std::get_if<sql::Identifier>(&statement.statement);
  const sql::Statement prepared =
      sql::ParseStatement(name == nullptr ? std::get<std::string>(statement.statement) : PreparedText(context, *name));
  CheckPreparable(prepared);
  context.BindParameters(statement.parameters);
  return Dispatch(context, prepared);
}

Result Run(Context& context, const sql::DescribePrepared& statement) {
  const sql::Statement prepared = sql::ParseStatement(PreparedText(context, statement.name));
  return Stream(context, statement.output ? DescribeOutput(context, prepared) : DescribeInput(context, prepared));
}

}  // namespace varve::session
