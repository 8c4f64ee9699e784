#include "analyzer/analyzer.h"

#include <algorithm>
#include <set>
#include <utility>

#include "analyzer/coercion.h"
#include "analyzer/context.h"
#include "analyzer/expressions.h"
#include "analyzer/literals.h"
#include "analyzer/overloads.h"
#include "analyzer/plan_builder.h"
#include "analyzer/queries.h"
#include "analyzer/row_filter.h"
#include "analyzer/tables.h"
#include "analyzer/type_rules.h"
#include "base/text.h"
#include "table/table_version.h"

namespace varve::analyzer {
namespace {

class ListedRows : public RowSource {
 public:
  ListedRows(std::vector<NamedType> columns, std::vector<std::vector<Value>> rows)
      : columns_(std::move(columns)), rows_(std::move(rows)) {}

  const std::vector<NamedType>& columns() const override { return columns_; }
  size_t size() const override { return rows_.size(); }
  Value Get(size_t row, size_t column) const override { return rows_[row][column]; }

 private:
  std::vector<NamedType> columns_;
  std::vector<std::vector<Value>> rows_;
};

bool HasUnknown(const Type& type) {
  return type.kind == TypeKind::kUnknown || std::ranges::any_of(type.children, HasUnknown);
}

}  // namespace

Query AnalyzeQuery(const sql::Query& query, Environment& environment) {
  Context context(environment);
  Query result = Analyze(query, context, nullptr);
  for (size_t i = 0; i < result.names.size(); ++i) {
    if (result.names[i].empty()) {
      result.names[i] = fmt::format("_col{}", i);
    }
  }
  return result;
}

Query AnalyzeStoredQuery(const sql::Query& query, const std::vector<sql::Identifier>& aliases,
                         Environment& environment) {
  Context context(environment);
  Query result = Analyze(query, context, nullptr);
  ApplyAliases(aliases, result);
  std::set<std::string> seen;
  for (size_t i = 0; i < result.names.size(); ++i) {
    std::string& name = result.names[i];
    name = Lower(name);
    if (name.empty()) {
      Fail(ErrorKind::kMissingColumnName, query.position, "Column name not specified at position {}", i + 1);
    }
    if (!seen.insert(name).second) {
      Fail(ErrorKind::kDuplicateColumnName, query.position, "Column name '{}' specified more than once", name);
    }
    if (HasUnknown(result.relation->columns[i].type)) {
      Fail(ErrorKind::kColumnTypeUnknown, query.position, "Column type is unknown: {}. Give it one with CAST", name);
    }
  }
  return result;
}

Constant EvaluateConstant(const sql::Expression& expression, const std::optional<Type>& type,
                          Environment& environment) {
  Context context(environment);
  ExpressionPtr constant = AnalyzeConstant(expression, context, "The value");
  if (type) {
    constant = ReadTextAs(constant, *type, expression.position);
    const bool rounds_a_time = HasDate(constant->type) && WidenToKind(constant->type, type->kind);
    if (!CanCoerce(constant->type, *type) && !rounds_a_time) {
      Fail(ErrorKind::kTypeMismatch, expression.position, "Expected a value of type {}, not {}", type->ToString(),
           constant->type.ToString());
    }
    constant = Coerce(constant, *type);
  }
  return {constant->type, context.Evaluate(*constant, expression.position)};
}

Version EvaluateVersion(const sql::VersionClause& clause, Environment& environment) {
  Context context(environment);
  return EvaluateVersion(clause, context);
}

RowFilter AnalyzeRowFilter(const sql::Expression& condition, std::shared_ptr<const table::TableVersion> table,
                           Environment& environment) {
  Context context(environment);
  std::vector<std::string> name{table->name.name};
  const Source source = ScanTable({std::move(table), std::move(name)}, false, context);
  const Scope scope{source.fields};
  const Site site{context, &scope, "WHERE clause"};
  return ToRowFilter(CoerceToBoolean(Analyze(condition, site), site.clause, condition.position), *source.relation,
                     context);
}

std::shared_ptr<const RowSource> MakeRowSource(std::vector<NamedType> columns, std::vector<std::vector<Value>> rows) {
  return std::make_shared<const ListedRows>(std::move(columns), std::move(rows));
}

Query QueryOver(std::shared_ptr<const RowSource> source) {
  std::vector<Column> columns;
  std::vector<std::string> names;
  for (const NamedType& column : source->columns()) {
    columns.push_back({static_cast<ColumnId>(columns.size()) + 1, column.type});
    names.push_back(column.name);
  }
  return {MakeRelation(std::move(columns), RowScan{std::move(source)}), std::move(names)};
}

Query FilterByLike(const Query& query, const std::string& pattern, const std::optional<std::string>& escape,
                   const FunctionRegistry& functions) {
  Expressions arguments{MakeReference(query.relation->columns.front()), MakeText(pattern)};
  if (escape) {
    arguments.push_back(MakeText(*escape));
  }
  return {MakeFilter(query.relation, BindCall(functions, "$like", arguments)), query.names};
}

}  // namespace varve::analyzer
