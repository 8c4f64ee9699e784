// Running any statement, and the statements that prepare, describe and run others.

#include <algorithm>

#include "analyzer/analyzer.h"
#include "base/text.h"
#include "session/statements/statements.h"
#include "sql/parser.h"

namespace varve::session {
namespace {

const std::string& PreparedText(const Context& context, const sql::Identifier& name) {
  const std::map<std::string, std::string>& prepared = context.session().options.prepared_statements;
  const auto found = std::ranges::find_if(prepared, [&](const auto& entry) { return entry.first == name.text; });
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

/// Each is analyzed as NULL, which has no type.
Rows DescribeInput(const sql::Statement& statement) {
  Rows result{Columns("Position integer, Type varchar")};
  for (int64_t position = 0; position < statement.parameter_count; ++position) {
    result.rows.push_back({position, analyzer::Type().ToString()});
  }
  return result;
}

/// In bytes, or zero if it varies.
int64_t SizeOf(const analyzer::Type& type) {
  using enum analyzer::TypeKind;
  static const std::map<analyzer::TypeKind, int64_t> kSizes = {
      {kBoolean, 1}, {kTinyint, 1}, {kSmallint, 2},  {kInteger, 4}, {kBigint, 8}, {kReal, 4},
      {kDouble, 8},  {kDate, 4},    {kTimestamp, 8}, {kTime, 8},    {kUuid, 16}};
  return kSizes.contains(type.kind) ? kSizes.at(type.kind) : 0;
}

bool IsAliased(const sql::Query& query, const std::string& column) {
  const auto* select = std::get_if<sql::Select>(&query.body);
  return select != nullptr && std::ranges::any_of(select->items, [&](const sql::SelectItem& item) {
           return std::ranges::contains(item.aliases, column, &sql::Identifier::text);
         });
}

Rows DescribeOutput(Context& context, const sql::Statement& statement) {
  Rows result{Columns(R"("Column Name" varchar, Catalog varchar, Schema varchar, "Table" varchar, Type varchar,
                         "Type Size" integer, Aliased boolean)")};
  const auto add = [&](const std::string& name, const analyzer::Type& type, bool aliased) {
    result.rows.push_back({name, std::string(), std::string(), std::string(), type.ToString(), SizeOf(type), aliased});
  };
  std::visit(
      [&]<typename Node>(const Node& node) {
        if constexpr (std::is_same_v<Node, sql::QueryPtr>) {
          const analyzer::Query query = analyzer::AnalyzeQuery(*node, context);
          for (size_t i = 0; i < query.names.size(); ++i) {
            add(query.names[i], query.relation->columns[i].type, IsAliased(*node, query.names[i]));
          }
        } else if constexpr (requires { node.target; }) {
          add("rows", {analyzer::TypeKind::kBigint}, false);
        }
      },
      statement.node);
  return result;
}

}  // namespace

Result Dispatch(Context& context, const sql::Statement& statement) {
  if (std::cmp_not_equal(statement.parameter_count, context.parameters().size())) {
    Fail(ErrorKind::kInvalidParameterUsage, "The statement has {} parameters (?) but is given {} values",
         statement.parameter_count, context.parameters().size());
  }
  if (const auto& transaction = context.session().options.transaction) {
    CheckFitsTransaction(*transaction, statement);
  }
  return std::visit([&](const auto& node) { return Run(context, node); }, statement.node);
}

Result Run(Context& context, const sql::Prepare& statement) {
  CheckPreparable(*statement.statement);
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
  return Stream(context, statement.output ? DescribeOutput(context, prepared) : DescribeInput(prepared));
}

}  // namespace varve::session
