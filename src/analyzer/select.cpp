#include "analyzer/select.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "analyzer/calls.h"
#include "analyzer/coercion.h"
#include "analyzer/expressions.h"
#include "analyzer/grouping.h"
#include "analyzer/overloads.h"
#include "analyzer/parameter_types.h"
#include "analyzer/plan_builder.h"
#include "analyzer/plan_walk.h"
#include "analyzer/row_filter.h"
#include "analyzer/type_rules.h"
#include "analyzer/windows.h"
#include "base/number_text.h"

namespace varve::analyzer {
namespace {

/// A column of the select list, with each `*` expanded.
struct Output {
  std::string name;
  Position position;
  /// Null if it comes from a `*`.
  const sql::Expression* syntax = nullptr;
  ExpressionPtr value;
};

std::string NameOfItem(const sql::SelectItem& item) {
  if (!item.aliases.empty()) {
    return item.aliases[0].text;
  }
  if (const auto* reference = std::get_if<sql::ColumnReference>(&item.expression->node)) {
    return reference->name.parts.back().text;
  }
  const auto* access = std::get_if<sql::FieldAccess>(&item.expression->node);
  return access != nullptr ? access->field.text : "";
}

/// The count of a LIMIT or OFFSET, if there is one and it is known.
std::optional<int64_t> RowCount(const sql::ExpressionPtr& syntax, std::string_view clause, Context& context) {
  const auto* parameter = syntax ? std::get_if<sql::Parameter>(&syntax->node) : nullptr;
  if (!syntax) {
    return std::nullopt;
  }
  if (parameter != nullptr && std::cmp_greater_equal(parameter->index, context.environment().parameters().size())) {
    ParameterTypes::Note(ParameterTypes::Placeholder(parameter->index), {TypeKind::kBigint});
    return std::nullopt;
  }
  const ExpressionPtr count = AnalyzeConstant(*syntax, context, clause);
  if (!IsExactNumber(count->type) || count->type.scale != 0) {
    Fail(ErrorKind::kTypeMismatch, syntax->position, "{} must be a whole number, not {}", clause,
         count->type.ToString());
  }
  const Value value = context.Evaluate(*Coerce(count, {TypeKind::kBigint}), syntax->position);
  if (value.is_null() || value.integer() < 0) {
    Fail(ErrorKind::kNumericValueOutOfRange, syntax->position, "{} must not be negative or null", clause);
  }
  return value.integer();
}

/// Analyzes all clauses first, since any may add aggregates and window calls, and then builds the relation.
class SelectAnalyzer {
 public:
  SelectAnalyzer(const sql::Select& select, const Source& source, const sql::Query& query, Context& context,
                 const Scope* outer)
      : select_(select), query_(query), source_(source), context_(context), scope_{source.fields, outer} {
    if (IsAggregation()) {
      grouping_.emplace(context, scope_);
    }
  }

  Query Run() {
    const ExpressionPtr where = AnalyzeCondition(select_.where, RowSite("WHERE clause"));
    if (const auto* scan = std::get_if<TableScan>(&source_.relation->node); scan != nullptr && !scan->files) {
      context_.environment().Narrow(*scan->table,
                                    [&] { return ToRowFilter(where, *source_.relation, context_).predicate; });
    }
    RelationPtr relation = MakeFilter(source_.relation, where);
    AnalyzeOutputs();
    ExpressionPtr having = AnalyzeCondition(select_.having, {context_, &scope_, "HAVING clause", grouping()});
    const size_t output_windows = windows_.columns().size();
    const std::vector<SortKey> keys = AnalyzeOrderBy();

    if (grouping_) {
      relation = MakeFilter(grouping_->Build(relation), having ? InKeys(having, select_.having->position) : nullptr);
    }
    relation = ComputeOutputs(windows_.Build(relation, 0, output_windows), keys);
    relation = SortAndLimit(windows_.Build(relation, output_windows, windows_.columns().size()), keys);

    Query result{Keep(relation, columns_)};
    for (Output& output : outputs_) {
      result.names.push_back(std::move(output.name));
    }
    return result;
  }

 private:
  bool IsAggregation() const {
    const auto has = [&](const sql::ExpressionPtr& part) {
      return part && ContainsAggregate(*part, context_.functions());
    };
    return !select_.group_by.empty() || select_.having ||
           std::ranges::any_of(select_.items, has, &sql::SelectItem::expression) ||
           std::ranges::any_of(query_.order_by, has, &sql::SortItem::key) ||
           std::ranges::any_of(select_.windows, [&](const sql::NamedWindow& named) {
             return std::ranges::any_of(named.window.partition_by, has) ||
                    std::ranges::any_of(named.window.order_by, has, &sql::SortItem::key);
           });
  }

  Grouping* grouping() { return grouping_ ? &*grouping_ : nullptr; }
  Site RowSite(std::string_view clause) const { return {context_, &scope_, clause}; }
  Site OutputSite() { return {context_, &scope_, "SELECT clause", grouping(), &windows_}; }

  ExpressionPtr InKeys(const ExpressionPtr& expression, Position position) const {
    return grouping_ ? grouping_->Rewrite(expression, position) : expression;
  }

  void AnalyzeOutputs() {
    for (const sql::SelectItem& item : select_.items) {
      if (item.all_columns) {
        outputs_ = Concatenate(std::move(outputs_), ExpandStar(item));
      } else {
        outputs_.push_back({NameOfItem(item), item.position, item.expression.get()});
      }
    }
    if (grouping_) {
      grouping_->SetKeys(GroupsAutomatically() ? ByPlainOutputs() : select_,
                         [&](const sql::Expression& key) { return AnalyzeGroupKey(key); });
    }
    windows_.Define(select_.windows, OutputSite());
    for (Output& output : outputs_) {
      output.value = InKeys(output.value ? output.value : Analyze(*output.syntax, OutputSite()), output.position);
      columns_.push_back(context_.NewColumn(output.value->type));
    }
  }

  /// GROUP BY AUTO, unless a column has that name.
  bool GroupsAutomatically() const {
    if (select_.group_by.size() != 1 || select_.group_by[0].kind != sql::GroupingElement::Kind::kSimple ||
        select_.group_by[0].sets[0].size() != 1) {
      return false;
    }
    const auto* key = std::get_if<sql::ColumnReference>(&select_.group_by[0].sets[0][0]->node);
    return key != nullptr && key->name.ToString() == "auto" && !scope_.Find(key->name);
  }

  /// A SELECT that groups by the place of each output that has no aggregate.
  sql::Select ByPlainOutputs() const {
    std::vector<sql::ExpressionPtr> keys;
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const Output& output = outputs_[i];
      if (output.syntax == nullptr || !ContainsAggregate(*output.syntax, context_.functions())) {
        keys.push_back(
            sql::MakeExpression(output.position, sql::Literal{sql::Literal::Kind::kInteger, std::to_string(i + 1)}));
      }
    }
    return {.group_by = {{.sets = {std::move(keys)}}}};
  }

  std::vector<Output> ExpandStar(const sql::SelectItem& item) {
    const auto* table = item.expression ? std::get_if<sql::ColumnReference>(&item.expression->node) : nullptr;
    std::vector<Output> outputs;
    const auto add = [&](const Field& field) {
      outputs.push_back({field.name, item.position, nullptr, MakeReference(field.column)});
    };
    if (table != nullptr) {
      std::ranges::for_each(scope_.FindAllOf(table->name), [&](const Field* field) { add(*field); });
    }
    for (const Field& field : source_.fields) {
      if (!item.expression && !field.hidden) {
        add(field);
      }
    }
    if (outputs.empty()) {
      if (!item.expression) {
        Fail(ErrorKind::kColumnNotFound, item.position, "SELECT * needs a FROM clause with columns");
      }
      const ExpressionPtr row = table != nullptr ? scope_.Find(table->name) : Analyze(*item.expression, OutputSite());
      if (table != nullptr && (!row || row->type.kind != TypeKind::kRow)) {
        Fail(ErrorKind::kTableNotFound, item.position, "Unable to resolve reference {}", table->name.ToString());
      }
      outputs = ExpandRow(row, item.position);
    }
    if (!item.aliases.empty()) {
      CheckAliasCount(item.aliases, outputs.size());
      for (size_t i = 0; i < outputs.size(); ++i) {
        outputs[i].name = item.aliases[i].text;
      }
    }
    return outputs;
  }

  static std::vector<Output> ExpandRow(const ExpressionPtr& row, Position position) {
    if (row->type.kind != TypeKind::kRow) {
      Fail(ErrorKind::kTypeMismatch, position, "Only a table or a ROW can stand before .*, not {}",
           row->type.ToString());
    }
    std::vector<Output> outputs;
    for (size_t i = 0; i < row->type.names.size(); ++i) {
      outputs.push_back({row->type.names[i], position, nullptr, MakeField(row, i)});
    }
    return outputs;
  }

  /// The index of the output that `key` counts to, if it is a number.
  std::optional<size_t> OrdinalOf(const sql::Expression& key, std::string_view clause) const {
    const auto* literal = std::get_if<sql::Literal>(&key.node);
    if (literal == nullptr || literal->kind != sql::Literal::Kind::kInteger) {
      return std::nullopt;
    }
    const int64_t ordinal = ParseInteger(literal->text).value_or(0);
    if (ordinal < 1 || std::cmp_greater(ordinal, outputs_.size())) {
      Fail(ErrorKind::kInvalidColumnReference, key.position, "{} position {} is not in select list", clause,
           literal->text);
    }
    return ordinal - 1;
  }

  ExpressionPtr AnalyzeGroupKey(const sql::Expression& key) {
    const Site site = RowSite("GROUP BY clause");
    const std::optional<size_t> ordinal = OrdinalOf(key, "GROUP BY");
    if (!ordinal) {
      return Analyze(key, site);
    }
    Output& output = outputs_[*ordinal];
    if (!output.value) {
      output.value = Analyze(*output.syntax, site);
    } else if (ReadsAnyOf(*output.value, windows_.columns())) {
      FailNotScalar(site, key.position);
    }
    return output.value;
  }

  /// The keys read the output columns wherever they can.
  std::vector<SortKey> AnalyzeOrderBy() {
    std::vector<Field> fields;
    for (size_t i = 0; i < outputs_.size(); ++i) {
      fields.push_back({outputs_[i].name, columns_[i]});
    }
    const Scope scope{.fields = fields, .parent = &scope_, .subqueries = scope_.subqueries};
    const Site site{context_, &scope, "ORDER BY clause", grouping(), &windows_};
    std::vector<SortKey> keys;
    for (const sql::SortItem& item : query_.order_by) {
      const Position position = item.key->position;
      const std::optional<size_t> ordinal = OrdinalOf(*item.key, "ORDER BY");
      ExpressionPtr key =
          ordinal ? MakeReference(columns_[*ordinal]) : InOutputs(InKeys(Analyze(*item.key, site), position));
      const bool is_output = std::holds_alternative<ColumnRef>(key->node) && ReadsAnyOf(*key, columns_);
      if (select_.distinct && !is_output && LiteralValue(*key) == nullptr) {
        Fail(ErrorKind::kExpressionNotInDistinct, position,
             "For SELECT DISTINCT, ORDER BY expressions must appear in select list");
      }
      keys.push_back(MakeSortKey(std::move(key), item));
    }
    std::erase_if(keys, [](const SortKey& key) { return LiteralValue(*key.expression) != nullptr; });
    return keys;
  }

  ExpressionPtr InOutputs(const ExpressionPtr& expression) const {
    return Replace(expression, [&](const ExpressionPtr& part) -> ExpressionPtr {
      for (size_t i = 0; i < outputs_.size() && LiteralValue(*part) == nullptr; ++i) {
        if (AreSame(part, outputs_[i].value)) {
          return MakeReference(columns_[i]);
        }
      }
      return nullptr;
    });
  }

  bool ReadsOnlyOutputs(const Expression& key) const {
    std::vector<Column> known = columns_;
    return IsDeterministic(key) && !Contains(key, [&](const Expression& part) {
             if (const auto* lambda = std::get_if<Lambda>(&part.node)) {
               known = Concatenate(std::move(known), lambda->parameters);
             } else if (const auto* let = std::get_if<Let>(&part.node)) {
               known.push_back({let->id});
             }
             return std::holds_alternative<ColumnRef>(part.node) && !ReadsAnyOf(part, known);
           });
  }

  /// The outputs, after the columns of `input` if sorting needs those.
  RelationPtr ComputeOutputs(const RelationPtr& input, const std::vector<SortKey>& keys) const {
    Expressions values;
    for (const Output& output : outputs_) {
      values.push_back(output.value);
    }
    if (!std::ranges::all_of(keys, [&](const SortKey& key) { return ReadsOnlyOutputs(*key.expression); })) {
      return Extend(input, columns_, values);
    }
    const RelationPtr outputs = MakeRelation(columns_, Project{input, std::move(values)});
    return select_.distinct ? MakeRelation(columns_, Distinct{outputs}) : outputs;
  }

  RelationPtr SortAndLimit(RelationPtr relation, const std::vector<SortKey>& keys) const {
    std::optional<int64_t> count = RowCount(query_.limit, "The row count of LIMIT or FETCH", context_);
    const int64_t offset = RowCount(query_.offset, "The row count of OFFSET", context_).value_or(0);
    if (query_.with_ties && query_.order_by.empty()) {
      Fail(ErrorKind::kMissingOrderBy, query_.position, "FETCH FIRST WITH TIES clause requires ORDER BY");
    }
    if (query_.with_ties && count) {
      relation = KeepTopRanks(relation, keys, *count + std::min(offset, std::numeric_limits<int64_t>::max() - *count));
      count.reset();
    }
    if (!keys.empty()) {
      relation = MakeRelation(relation->columns, Sort{relation, keys});
    }
    return count || offset > 0 ? MakeRelation(relation->columns, Limit{relation, count, offset}) : relation;
  }

  RelationPtr KeepTopRanks(const RelationPtr& input, const std::vector<SortKey>& keys, int64_t last_rank) const {
    const ExpressionPtr call = BindCall(context_.functions(), "rank", Expressions{});
    const Column rank = context_.NewColumn(call->type);
    const RelationPtr ranked =
        MakeRelation(Concatenate(input->columns, {rank}),
                     Window{input, {{.aggregate = {std::get<Call>(call->node)}, .order = keys}}});
    return MakeFilter(ranked, MakeComparison(Comparison::kLessOrEqual, MakeReference(rank), MakeBigint(last_rank)));
  }

  const sql::Select& select_;
  const sql::Query& query_;
  const Source& source_;
  Context& context_;
  const Scope scope_;
  std::optional<Grouping> grouping_;
  Windows windows_;
  std::vector<Output> outputs_;
  /// One for each output.
  std::vector<Column> columns_;
};

}  // namespace

Query AnalyzeSelect(const sql::Select& select, const Source& source, const sql::Query& query, Context& context,
                    const Scope* outer) {
  return SelectAnalyzer(select, source, query, context, outer).Run();
}

}  // namespace varve::analyzer
