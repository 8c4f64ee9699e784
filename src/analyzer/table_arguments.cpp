#include "analyzer/table_arguments.h"

#include <algorithm>

#include "analyzer/analyzer.h"
#include "analyzer/expressions.h"
#include "analyzer/literals.h"
#include "analyzer/tables.h"
#include "analyzer/type_rules.h"
#include "base/text.h"

namespace varve::analyzer {
namespace {

using TablePtr = std::shared_ptr<const table::TableVersion>;

std::string EvaluateName(const sql::Expression& argument, Context& context) {
  const Value name = EvaluateConstant(argument, Type::Varchar(), context.environment()).value;
  if (name.is_null()) {
    Fail(ErrorKind::kInvalidFunctionArgument, argument.position, "The name of a schema or a table cannot be NULL");
  }
  return name.bytes();
}

}  // namespace

std::vector<sql::ExpressionPtr> MatchArguments(const sql::TableFunction& function,
                                               const std::vector<std::string>& parameters, size_t required) {
  std::vector<sql::ExpressionPtr> values(parameters.size());
  for (size_t i = 0; i < function.arguments.size(); ++i) {
    const auto& [name, value] = function.arguments[i];
    const size_t place = name ? std::ranges::find(parameters, name->Folded()) - parameters.begin() : i;
    if (place >= values.size() || values[place]) {
      Fail(ErrorKind::kInvalidFunctionArgument, value->position, "Unexpected argument for {}{}",
           function.name.ToString(), name && place >= values.size() ? DidYouMean(name->Folded(), parameters) : "");
    }
    values[place] = value;
  }
  for (size_t i = 0; i < required; ++i) {
    if (!values[i]) {
      Fail(ErrorKind::kMissingArgument, "Missing argument: {}", parameters[i]);
    }
  }
  return values;
}

TableRequest RequestForArguments(const sql::TableFunction& function, const sql::Expression& schema,
                                 const sql::Expression& table, Context& context) {
  sql::QualifiedName name = function.name;
  name.parts.resize(name.parts.size() == 3 ? 1 : 0);
  for (const sql::Expression* part : {&schema, &table}) {
    name.parts.push_back({.text = EvaluateName(*part, context), .quoted = true, .position = part->position});
  }
  return RequestFor({name}, {.select = true}, context);
}

TablePtr ReadTable(const TableRequest& request, Context& context) {
  const ResolvedTable resolved = context.environment().Resolve(request);
  const auto* table = std::get_if<TablePtr>(&resolved);
  if (table == nullptr) {
    Fail(ErrorKind::kNotSupported, "'{}' is not an Iceberg table, and has no versions", request.table.text);
  }
  return *table;
}

TablePtr ReadTableAt(TableRequest request, const sql::Expression& version, Context& context) {
  using Kind = sql::VersionClause::Kind;
  const auto read = [&](Kind kind) {
    request.version = EvaluateVersion({kind, false, std::make_shared<const sql::Expression>(version)}, context);
    return ReadTable(request, context);
  };
  if (HasDate(AnalyzeConstant(version, context, "A version")->type)) {
    return read(Kind::kTimestamp);
  }
  try {
    return read(Kind::kVersion);
  } catch (const Error& error) {
    // A string that names no ref may spell a time.
    const auto* ref = request.version ? std::get_if<Version::Ref>(&request.version->point) : nullptr;
    if (error.kind() != ErrorKind::kInvalidArguments || ref == nullptr || !ParseDateOrTimestamp(ref->name)) {
      throw;
    }
  }
  return read(Kind::kTimestamp);
}

std::optional<std::vector<std::string>> EvaluateNames(const sql::ExpressionPtr& argument, Context& context) {
  if (!argument) {
    return std::nullopt;
  }
  const Value array = EvaluateConstant(*argument, Type::Array(Type::Varchar()), context.environment()).value;
  if (array.is_null() || std::ranges::any_of(array.items(), &Value::is_null)) {
    Fail(ErrorKind::kInvalidFunctionArgument, argument->position, "A list of columns cannot be or hold NULL");
  }
  std::vector<std::string> names(array.items().size());
  std::ranges::transform(array.items(), names.begin(), &Value::bytes);
  return names;
}

}  // namespace varve::analyzer
