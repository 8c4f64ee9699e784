// The entry points of analyzer.h that make a Change.

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "analyzer/analyzer.h"
#include "analyzer/coercion.h"
#include "analyzer/context.h"
#include "analyzer/expressions.h"
#include "analyzer/from_clause.h"
#include "analyzer/iceberg_types.h"
#include "analyzer/join_bounds.h"
#include "analyzer/overloads.h"
#include "analyzer/plan_builder.h"
#include "analyzer/plan_walk.h"
#include "analyzer/queries.h"
#include "analyzer/row_filter.h"
#include "analyzer/tables.h"
#include "analyzer/verbatim.h"
#include "base/text.h"
#include "iceberg/single_value.h"
#include "sql/statement.h"
#include "table/table_version.h"

namespace varve::analyzer {
namespace {

using MergeAction = sql::MergeCase::Action;

ExpressionPtr Store(const ExpressionPtr& value, const iceberg::Field& column, Position position) {
  const Type type = FromIceberg(column.type);
  ExpressionPtr stored = CoerceForStore(value, type, position);
  if (!stored) {
    Fail(ErrorKind::kTypeMismatch, position, "Cannot store {} in column '{}' of type {}", value->type.ToString(),
         column.name, type.ToString());
  }
  return stored;
}

/// DEFAULT is not a reserved word, so it is a column's name wherever there is such a column.
bool IsDefaultWord(const sql::ExpressionPtr& value, const Scope& scope) {
  const auto* reference = std::get_if<sql::ColumnReference>(&value->node);
  return reference != nullptr && reference->name.parts.size() == 1 && !reference->name.parts[0].quoted &&
         reference->name.parts[0].Folded() == "default" &&
         !std::ranges::contains(scope.fields, "default", &Field::name);
}

/// Puts values into the columns that a statement names.
class Assigner {
 public:
  /// With no `names`, the values are for all columns in order.
  Assigner(const table::TableVersion& table, const std::vector<sql::Identifier>& names)
      : fields_(table.schema.fields()) {
    for (const iceberg::Field& field : fields_) {
      defaults_.push_back(MakeLiteral(FromIceberg(field.type), iceberg::WriteDefault(field)));
    }
    for (const sql::Identifier& name : names) {
      const size_t place = PlaceOf(name, table);
      if (std::ranges::count(places_, place) != 0) {
        Fail(ErrorKind::kDuplicateColumnName, name.position, "Column '{}' is specified more than once", name.text);
      }
      places_.push_back(place);
    }
    if (names.empty()) {
      places_.resize(fields_.size());
      std::iota(places_.begin(), places_.end(), 0);
    }
  }

  /// A row of the table in which each column has its default, or else NULL.
  const Expressions& defaults() const { return defaults_; }

  /// The values that a statement gives the columns, any of which may be the word DEFAULT.
  Expressions AnalyzeValues(std::span<const sql::ExpressionPtr> syntax, const Site& site) const {
    Expressions values;
    values.reserve(syntax.size());
    for (size_t i = 0; i < syntax.size(); ++i) {
      values.push_back(i < places_.size() && IsDefaultWord(syntax[i], *site.scope) ? defaults_[places_[i]]
                                                                                   : Analyze(*syntax[i], site));
    }
    return values;
  }

  /// `row`, a row of the table, with `values` stored in it.
  Expressions Assign(Expressions row, const Expressions& values, Position position) const {
    if (values.size() != places_.size()) {
      Fail(ErrorKind::kTypeMismatch, position, "A row has {} value{} for {} column{}", values.size(),
           values.size() == 1 ? "" : "s", places_.size(), places_.size() == 1 ? "" : "s");
    }
    for (size_t i = 0; i < values.size(); ++i) {
      row[places_[i]] = Store(values[i], fields_[places_[i]], position);
    }
    return row;
  }

 private:
  size_t PlaceOf(const sql::Identifier& name, const table::TableVersion& table) const {
    if (const iceberg::Field* field = table.schema.FindColumn(name.text)) {
      return std::ranges::find(fields_, field->id, &iceberg::Field::id) - fields_.begin();
    }
    std::vector<std::string> names(fields_.size());
    std::ranges::transform(fields_, names.begin(), &iceberg::Field::name);
    Fail(ErrorKind::kColumnNotFound, name.position, "Column '{}' does not exist in table '{}'{}", name.text,
         table.FullName(), DidYouMean(name.Folded(), names));
  }

  const std::vector<iceberg::Field>& fields_;
  Expressions defaults_;
  std::vector<size_t> places_;
};

/// The rows that an INSERT stores, if its query is just VALUES and says DEFAULT; else null.
RelationPtr StoreValuesWithDefaults(const sql::Query& query, const Assigner& assigner, Context& context) {
  const auto cells_of = [](const sql::ExpressionPtr& row) {
    const auto* cells = std::get_if<sql::Operation>(&row->node);
    return cells != nullptr && cells->op == sql::Operator::kRow ? std::span(cells->operands) : std::span(&row, 1);
  };
  const Scope scope;
  const auto says_default = [&](const sql::ExpressionPtr& row) {
    return std::ranges::any_of(cells_of(row),
                               [&](const sql::ExpressionPtr& cell) { return IsDefaultWord(cell, scope); });
  };
  const auto* syntax = std::get_if<sql::Values>(&query.body);
  if (syntax == nullptr || !query.with.empty() || !query.order_by.empty() || query.offset || query.limit ||
      std::ranges::none_of(syntax->rows, says_default)) {
    return nullptr;
  }
  Values values;
  values.rows.reserve(syntax->rows.size());
  for (const sql::ExpressionPtr& row : syntax->rows) {
    values.rows.push_back(assigner.Assign(
        assigner.defaults(), assigner.AnalyzeValues(cells_of(row), {context, &scope, "VALUES"}), row->position));
  }
  std::vector<Column> columns = context.ColumnsFor(values.rows.front());
  return MakeRelation(std::move(columns), std::move(values));
}

/// The rows of a table that is being changed.
struct TargetScan {
  std::shared_ptr<const table::TableVersion> table;
  Source source;

  TargetScan(const sql::TableReference& reference, Access access, Context& context) {
    const Target target = ResolveTarget(reference, access, context);
    table = target.table;
    source = ScanTable(target, true, context);
  }

  /// For the columns that a statement leaves as they are.
  Expressions Values() const {
    Expressions values;
    for (const iceberg::Field& field : table->schema.fields()) {
      values.push_back(Scanned(VerbatimColumn(field)));
    }
    return values;
  }

  /// Adds to `row` the lineage of a changed row, which keeps its id and takes the commit's sequence number.
  void KeepLineage(Expressions& row, Change& change) const {
    if (table->metadata->has_row_lineage()) {
      change.lineage_column = row.size();
      row.insert(row.end(), {Scanned(iceberg::kRowIdFieldId), MakeNull({TypeKind::kBigint})});
    }
  }

  ExpressionPtr Scanned(int id) const {
    const std::vector<int>& ids = std::get<TableScan>(source.relation->node).fields;
    return MakeReference(source.relation->columns[std::ranges::find(ids, id) - ids.begin()]);
  }

  /// The file and the position.
  Expressions RowId() const {
    const auto last = source.relation->columns.end();
    return MakeReferences({last - 2, last});
  }
};

/// The rows of the target that a statement has read, if it looks only at those for which `condition` holds.
RowFilter RowsRead(const TargetScan& target, const ExpressionPtr& condition, const Context& context) {
  return ToRowFilter(condition, *target.source.relation, context);
}

Change DeleteWhere(const sql::TableReference& reference, const sql::ExpressionPtr& where, Access access,
                   Environment& environment) {
  Context context(environment);
  const TargetScan target(reference, access, context);
  const Scope scope{target.source.fields};
  const ExpressionPtr condition = AnalyzeCondition(where, {context, &scope, "WHERE clause"});
  return {.target = target.table,
          .rows = context.Compute(MakeFilter(target.source.relation, condition), target.RowId()),
          .file_column = 0,
          .may_drop_files = true,
          .read = RowsRead(target, condition, context),
          .command = RowCommand::kDelete};
}

Access AccessOf(const sql::Merge& merge) {
  const auto has = [&](MergeAction action) {
    return std::ranges::count(merge.cases, action, &sql::MergeCase::action) != 0;
  };
  return {true, has(MergeAction::kInsert), has(MergeAction::kUpdate), has(MergeAction::kDelete)};
}

/// The rows of a MERGE's join, each numbered by the first WHEN clause that takes it.
class MergeCases {
 public:
  MergeCases(const sql::Merge& merge, const TargetScan& target, const Site& site)
      : number_(site.context.NewColumn({TypeKind::kBigint})) {
    const ExpressionPtr unmatched = MakeTest(Form::Kind::kIsNull, {target.RowId()[0]});
    for (const sql::MergeCase& when : merge.cases) {
      const ExpressionPtr number = MakeBigint(static_cast<int64_t>(rows_.size()));
      ExpressionPtr choice = when.action == MergeAction::kInsert ? unmatched : MakeNot(unmatched);
      if (when.condition) {
        // Not AND, which might evaluate the condition for rows of the other kind.
        choice = MakeCase({choice, AnalyzeCondition(when.condition, site), MakeBoolean(false)});
      }
      choices_.insert(choices_.end(), {choice, number});

      const Assigner assigner(*target.table, when.columns);
      Expressions row = when.action == MergeAction::kUpdate ? target.Values() : assigner.defaults();
      if (when.action != MergeAction::kDelete) {
        row = assigner.Assign(std::move(row), assigner.AnalyzeValues(when.values, site), when.position);
      }
      row.push_back(MakeBoolean(when.action != MergeAction::kDelete));
      rows_.push_back(std::move(row));
    }
    choices_.push_back(MakeNull(number_.type));
  }

  /// The rows of `join` that some clause takes.
  RelationPtr Choose(const RelationPtr& join) const { return MakeFilter(Number(join), IsTaken()); }

  /// Those, and the rows that no clause takes although they match the same row of the target, which Trino also refuses.
  RelationPtr ChooseWithRepeats(const RelationPtr& join, const TargetScan& target, Context& context) const {
    const RelationPtr numbered = Number(join);
    const ExpressionPtr call = BindCall(context.functions(), "count", {target.RowId()[0]});
    const Column matches = context.NewColumn(call->type);
    const WindowCall count{.aggregate = {std::get<Call>(call->node)},
                           .partition = Concatenate(target.RowId(), {MakeReference(number_)})};
    const ExpressionPtr repeats = MakeComparison(Comparison::kGreater, MakeReference(matches), MakeBigint(1));
    return MakeFilter(MakeRelation(Concatenate(numbered->columns, {matches}), Window{numbered, {count}}),
                      MakeTest(Form::Kind::kOr, {IsTaken(), repeats}));
  }

  /// For a chosen row, its new value in this column of the table; after the last column, whether it is inserted.
  ExpressionPtr ValueAt(size_t column) const {
    const ExpressionPtr& last = rows_.back()[column];
    Expressions operands;
    for (size_t i = 0; i + 1 < rows_.size(); ++i) {
      if (!AreSame(rows_[i][column], last)) {
        operands.push_back(
            MakeComparison(Comparison::kEqual, MakeReference(number_), MakeBigint(static_cast<int64_t>(i))));
        operands.push_back(rows_[i][column]);
      }
    }
    operands.push_back(last);
    return operands.size() == 1 ? last : MakeCase(std::move(operands));
  }

 private:
  RelationPtr Number(const RelationPtr& join) const { return Extend(join, {number_}, {MakeCase(choices_)}); }
  ExpressionPtr IsTaken() const { return MakeNot(MakeTest(Form::Kind::kIsNull, {MakeReference(number_)})); }

  Column number_;
  /// The operands of a CASE that gives the number.
  Expressions choices_;
  std::vector<Expressions> rows_;
};

}  // namespace

Value EvaluateStored(const sql::Expression& constant, const iceberg::Field& column, Environment& environment) {
  Context context(environment);
  return context.Evaluate(*Store(AnalyzeConstant(constant, context, "A default"), column, constant.position),
                          constant.position);
}

Change StoreQuery(const Query& query, std::shared_ptr<const table::TableVersion> target) {
  const Assigner assigner(*target, {});
  Expressions values = assigner.Assign(assigner.defaults(), MakeReferences(query.relation->columns), {});
  // Any ids that the query does not use will do.
  std::vector<Column> columns;
  for (const ExpressionPtr& value : values) {
    columns.push_back({Context::kMaxIds + 1 + static_cast<int>(columns.size()), value->type});
  }
  const size_t count = values.size();
  return {.target = std::move(target),
          .rows = MakeRelation(std::move(columns), Project{query.relation, std::move(values)}),
          .value_count = count,
          .read = {iceberg::Predicate::False()}};
}

Change AnalyzeChange(const sql::Insert& statement, Environment& environment) {
  Context context(environment);
  const Target target = ResolveTarget(statement.target, {.insert = true}, context);
  const Assigner assigner(*target.table, statement.columns);
  RelationPtr rows = StoreValuesWithDefaults(*statement.query, assigner, context);
  if (!rows) {
    rows = MapRows(Analyze(*statement.query, context, nullptr).relation, context, [&](const Expressions& values) {
      return assigner.Assign(assigner.defaults(), values, statement.query->position);
    });
  }
  return {
      .target = target.table, .rows = rows, .value_count = rows->columns.size(), .read = {iceberg::Predicate::False()}};
}

Change AnalyzeChange(const sql::Update& statement, Environment& environment) {
  Context context(environment);
  const TargetScan target(statement.target, {.select = true, .update = true}, context);
  const Scope scope{target.source.fields};
  std::vector<sql::Identifier> names;
  std::vector<sql::ExpressionPtr> values;
  for (const sql::Assignment& assignment : statement.assignments) {
    names.push_back(assignment.column);
    values.push_back(assignment.value);
  }
  const Assigner assigner(*target.table, names);
  Expressions row = assigner.Assign(target.Values(), assigner.AnalyzeValues(values, {context, &scope, "SET clause"}),
                                    names.front().position);
  const ExpressionPtr condition = AnalyzeCondition(statement.where, {context, &scope, "WHERE clause"});
  Change change{.target = target.table,
                .value_count = row.size(),
                .file_column = row.size(),
                .read = {RowsRead(target, condition, context).predicate},
                .command = RowCommand::kUpdate};
  row = Concatenate(std::move(row), target.RowId());
  target.KeepLineage(row, change);
  change.rows = context.Compute(MakeFilter(target.source.relation, condition), std::move(row));
  return change;
}

Change AnalyzeChange(const sql::Delete& statement, Environment& environment) {
  return DeleteWhere(statement.target, statement.where, {.select = true, .remove = true}, environment);
}

Change AnalyzeChange(const sql::Truncate& statement, Environment& environment) {
  return DeleteWhere(statement.target, nullptr, {.remove = true}, environment);
}

Change AnalyzeChange(const sql::Merge& statement, Environment& environment) {
  Context context(environment);
  const Access access = AccessOf(statement);
  TargetScan target(statement.target, access, context);
  if (statement.alias) {
    target.source = Rename(std::move(target.source), *statement.alias, {});
  }
  const Source source = AnalyzeFrom(*statement.source, context, nullptr);
  const std::vector<Field> fields = Concatenate(target.source.fields, source.fields);
  const Scope scope{fields};
  const ExpressionPtr condition = AnalyzeCondition(statement.on, {context, &scope, "MERGE ON clause"});
  const MergeCases cases(statement, target, {context, &scope, "MERGE WHEN clause"});

  Change change{
      .target = target.table,
      .read = {iceberg::Predicate::And({RowsRead(target, condition, context).predicate,
                                        RowsJoined(condition, *target.source.relation, *source.relation, context)})}};
  Expressions row;
  change.value_count = access.insert || access.update ? target.table->schema.fields().size() : 0;
  for (size_t i = 0; i < change.value_count; ++i) {
    row.push_back(cases.ValueAt(i));
  }
  change.file_column = row.size();
  change.reject_repeated_deletes = true;
  row = Concatenate(std::move(row), target.RowId());
  if (access.remove && change.value_count > 0) {
    change.insert_column = row.size();
    row.push_back(cases.ValueAt(change.value_count));
  }
  if (access.update) {
    target.KeepLineage(row, change);
  }
  const Join::Kind kind = access.insert ? Join::Kind::kLeft : Join::Kind::kInner;
  const RelationPtr join = MakeJoin(kind, source.relation, target.source.relation, condition);
  const bool takes_every_match = std::ranges::any_of(statement.cases, [](const sql::MergeCase& when) {
    return when.action != MergeAction::kInsert && !when.condition;
  });
  change.rows = context.Compute(takes_every_match ? cases.Choose(join) : cases.ChooseWithRepeats(join, target, context),
                                std::move(row));
  return change;
}

}  // namespace varve::analyzer
