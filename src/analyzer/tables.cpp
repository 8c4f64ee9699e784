#include "analyzer/tables.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "analyzer/coercion.h"
#include "analyzer/expressions.h"
#include "analyzer/iceberg_types.h"
#include "analyzer/literals.h"
#include "analyzer/plan_builder.h"
#include "analyzer/queries.h"
#include "analyzer/row_changes.h"
#include "analyzer/type_rules.h"
#include "analyzer/verbatim.h"
#include "base/text.h"
#include "sql/name_case.h"
#include "sql/parser.h"
#include "table/table_version.h"

namespace varve::analyzer {
namespace {

using TablePtr = std::shared_ptr<const table::TableVersion>;

std::vector<std::string> NameOf(const TableRequest& request) {
  return {request.catalog, request.schema, request.table.Folded()};
}

ResolvedTable Resolve(const TableRequest& request, Position position, Context& context) {
  try {
    return context.environment().Resolve(request);
  } catch (const Error& error) {
    throw error.At(position);
  }
}

void RefuseVersion(const sql::TableReference& reference, std::string_view what) {
  if (reference.version || reference.period || reference.branch) {
    Fail(ErrorKind::kNotSupported,
         reference.version  ? reference.version->position
         : reference.period ? reference.period->position
                            : reference.branch->position,
         "Only an Iceberg table has versions, but '{}' is {}", reference.name.ToString(), what);
  }
}

NamedQuery* FindNamedQuery(const sql::QualifiedName& name, Context& context) {
  const std::vector<std::shared_ptr<NamedQuery>>& queries = context.names().named_queries;
  for (auto query = queries.rbegin(); query != queries.rend() && name.parts.size() == 1; ++query) {
    if (sql::IsSameName((*query)->name, name.parts[0].text)) {
      return query->get();
    }
  }
  return nullptr;
}

Source ScanNamedQuery(NamedQuery& named, const sql::TableReference& reference, Context& context) {
  RefuseVersion(reference, "a query of WITH");
  if (!named.query) {
    Fail(ErrorKind::kInvalidRecursiveReference, reference.name.position(),
         "A recursive query may read itself only in the last part of a UNION that has no WITH, ORDER BY or LIMIT");
  }
  ++named.references;
  return SourceOf(
      {MakeRelation(context.NewColumns(named.query->relation->columns), NamedScan{named.id}), named.query->names},
      {named.name});
}

/// A view's columns are stored with Iceberg's types, which are fewer than ours.
bool FitsStoredColumn(const Type& type, const Type& stored) {
  return CanCoerce(type, stored) || CanCoerce(FromIceberg(ToIceberg(type, [] { return 0; })), stored);
}

/// `query` with the names and types that the view has had since it was made.
Query ConformToView(const Query& query, const ViewDefinition& view, std::string_view name, Context& context) {
  if (query.names.size() != view.columns.size()) {
    Fail(ErrorKind::kViewIsStale, "View '{}' is stale: it was made with {} columns, but its query now has {}", name,
         view.columns.size(), query.names.size());
  }
  std::vector<Type> types;
  std::vector<std::string> names;
  for (size_t i = 0; i < view.columns.size(); ++i) {
    const NamedType& stored = view.columns[i];
    const Type& type = query.relation->columns[i].type;
    if (!sql::IsSameName(query.names[i], stored.name) || !FitsStoredColumn(type, stored.type)) {
      Fail(ErrorKind::kViewIsStale, "View '{}' is stale: column {} was '{}' of type {}, but is now '{}' of type {}",
           name, i + 1, stored.name, stored.type.ToString(), query.names[i], type.ToString());
    }
    types.push_back(stored.type);
    names.push_back(stored.name);
  }
  return {CoerceColumns(query.relation, types, context), std::move(names)};
}

/// Whether an error inside a view's query says that the view is broken.
bool InvalidatesView(ErrorKind kind) {
  using enum ErrorKind;
  constexpr std::array kPassedOn = {kInvalidView,      kViewIsStale,   kViewIsRecursive,  kUserCanceled,
                                    kPermissionDenied, kStackOverflow, kQueryTextTooLarge};
  return InfoOf(kind).fault == Fault::kUser && std::ranges::count(kPassedOn, kind) == 0;
}

/// Whether it may leave out rows of what it reads.
bool HidesRows(const Relation& relation) {
  return std::visit(
      []<typename Node>(const Node& node) {
        if constexpr (std::is_same_v<Node, Filter> || std::is_same_v<Node, Limit>) {
          return true;
        } else if constexpr (requires { node.input; }) {
          return HidesRows(*node.input);
        } else {
          return !std::is_same_v<Node, TableScan>;
        }
      },
      relation.node);
}

/// Keeps a reader's conditions from being moved into a view, where their errors could quote the rows that it hides.
/// No condition can be moved past a limit.
Query Sealed(Query query) {
  constexpr int64_t kNeverReached = int64_t{1} << 60;
  if (HidesRows(*query.relation)) {
    query.relation = MakeRelation(query.relation->columns, Limit{query.relation, kNeverReached});
  }
  return query;
}

Query ExpandView(const ViewDefinition& view, const std::string& name, Position position, Context& context) {
  const Namespace& outer = context.names();
  if (std::ranges::count(outer.views, name) != 0) {
    Fail(ErrorKind::kViewIsRecursive, position, "View '{}' is recursive", name);
  }
  Namespace inner{
      view.catalog, view.schema, view.owner ? view.owner : outer.view_owner, {}, Concatenate(outer.views, {name})};
  try {
    std::swap(context.names(), inner);
    const Query query = Analyze(*sql::ParseQuery(view.sql), context, nullptr);
    std::swap(context.names(), inner);
    return ConformToView(view.owner ? Sealed(query) : query, view, name, context);
  } catch (const Error& error) {
    // The error's own position is in the view's text, not the statement's.
    if (InvalidatesView(error.kind())) {
      Fail(ErrorKind::kInvalidView, position, "Failed analyzing stored view '{}': {}", name, error.what());
    }
    throw Error(error.kind(), error.what(), position);
  }
}

/// watsonx.data writes strings in double quotes here. One that spells no time is taken for the column that it names.
ExpressionPtr AnalyzeVersionValue(const sql::VersionClause& clause, Context& context) {
  const bool is_time = clause.kind == sql::VersionClause::Kind::kTimestamp;
  if (const auto* reference = std::get_if<sql::ColumnReference>(&clause.value->node)) {
    const std::vector<sql::Identifier>& parts = reference->name.parts;
    if (parts.size() == 1 && parts[0].quoted && (!is_time || ParseDateOrTimestamp(parts[0].text))) {
      return MakeText(parts[0].text);
    }
  }
  return AnalyzeConstant(*clause.value, context, is_time ? "The time to travel to" : "The version to read");
}

Value EvaluateVersionValue(const Expression& value, Position position, Context& context) {
  Value result = context.Evaluate(value, position);
  if (result.is_null()) {
    Fail(ErrorKind::kInvalidArguments, position, "The version or time to read cannot be NULL");
  }
  return result;
}

Version::Time EvaluateTime(ExpressionPtr value, Position position, Context& context) {
  const Type instant = Type::TimestampInUtc(Type::kMicrosecondPrecision);
  if (IsText(value->type)) {
    const std::string text = EvaluateVersionValue(*value, position, context).bytes();
    value = ParseDateOrTimestamp(text);
    if (!value) {
      Fail(ErrorKind::kTypeMismatch, position,
           "The time to travel to must be a date or timestamp, such as '2024-01-31 10:00:00', not '{}'", text);
    }
  }
  if (!HasDate(value->type) && value->type.kind != TypeKind::kUnknown) {
    Fail(ErrorKind::kTypeMismatch, position, "The time to travel to must be a date or timestamp, not {}",
         value->type.ToString());
  }
  return {EvaluateVersionValue(*Coerce(value, instant), position, context).integer()};
}

}  // namespace

TableRequest RequestFor(const sql::TableReference& reference, Access access, Context& context) {
  const std::vector<sql::Identifier>& parts = reference.name.parts;
  const Position position = reference.name.position();
  const Namespace& names = context.names();
  if (parts.size() > 3) {
    Fail(ErrorKind::kSyntaxError, position, "Too many dots in table name: {}", reference.name.ToString());
  }
  if (parts.size() < 2 && !names.schema) {
    Fail(ErrorKind::kMissingSchemaName, position, "Schema must be specified when session schema is not set");
  }
  if (parts.size() < 3 && !names.catalog) {
    Fail(ErrorKind::kMissingCatalogName, position, "Catalog must be specified when session catalog is not set");
  }
  TableRequest request{.catalog = parts.size() == 3 ? parts[0].Folded() : *names.catalog,
                       .schema = parts.size() > 1 ? parts[parts.size() - 2].Folded() : *names.schema,
                       .table = parts.back(),
                       .access = access,
                       .view_owner = names.view_owner};
  if (reference.branch) {
    request.branch = reference.branch->text;
  }
  if (reference.version) {
    request.version = EvaluateVersion(*reference.version, context);
  }
  return request;
}

Source AnalyzeTable(const sql::TableReference& reference, Context& context) {
  if (NamedQuery* named = FindNamedQuery(reference.name, context)) {
    return ScanNamedQuery(*named, reference, context);
  }
  if (reference.name.parts.size() == 1 && context.names().views.empty()) {
    const std::string name = reference.name.parts[0].Folded();
    if (const auto source = context.environment().FindSource(name)) {
      RefuseVersion(reference, "data that the program has registered");
      return SourceOf(ScanColumns(source->columns, FileScan{source}, context), {name});
    }
  }
  const Position position = reference.name.position();
  const TableRequest request = RequestFor(reference, {.select = true}, context);
  std::vector<std::string> name = NameOf(request);
  try {
    if (reference.period) {
      return AnalyzeRowHistory(request, *reference.period, context);
    }
    if (const std::optional<Query> changelog = AnalyzeChangelog(request, context)) {
      return SourceOf(*changelog, name);
    }
  } catch (const Error& error) {
    throw error.At(position);
  }
  const ResolvedTable resolved = Resolve(request, position, context);
  if (const auto* table = std::get_if<TablePtr>(&resolved)) {
    return ScanTable({*table, std::move(name)}, false, context);
  }
  if (const auto* view = std::get_if<ViewDefinition>(&resolved)) {
    RefuseVersion(reference, "a view");
    return SourceOf(ExpandView(*view, fmt::to_string(fmt::join(name, ".")), position, context), name);
  }
  const auto& rows = std::get<std::shared_ptr<const RowSource>>(resolved);
  return SourceOf(ScanColumns(rows->columns(), RowScan{rows}, context), std::move(name));
}

Query ScanColumns(const std::vector<NamedType>& columns, decltype(Relation::node) node, Context& context) {
  std::vector<Column> ids;
  std::vector<std::string> names;
  for (const NamedType& column : columns) {
    ids.push_back(context.NewColumn(column.type));
    names.push_back(column.name);
  }
  return {MakeRelation(std::move(ids), std::move(node)), std::move(names)};
}

Target ResolveTarget(const sql::TableReference& reference, Access access, Context& context) {
  const TableRequest request = RequestFor(reference, access, context);
  const ResolvedTable resolved = Resolve(request, reference.name.position(), context);
  if (const auto* table = std::get_if<TablePtr>(&resolved)) {
    return {*table, NameOf(request)};
  }
  Fail(ErrorKind::kNotSupported, reference.name.position(), "Cannot change the rows of '{}', which is a {}",
       fmt::to_string(fmt::join(NameOf(request), ".")),
       std::holds_alternative<ViewDefinition>(resolved) ? "view" : "system table");
}

Source ScanTable(const Target& target, bool row_ids, Context& context) {
  const auto name = std::make_shared<const std::vector<std::string>>(target.name);
  TableScan scan{target.table};
  std::vector<Column> columns;
  std::vector<Field> fields;
  const auto add = [&](int field_id, Type type) {
    scan.fields.push_back(field_id);
    return columns.emplace_back(context.NewColumn(std::move(type)));
  };
  for (const iceberg::Field& field : target.table->schema.fields()) {
    fields.push_back({Lower(field.name), add(field.id, FromIceberg(field.type)), name});
  }
  if (target.table->schema.FindColumn("$path") == nullptr) {
    fields.push_back({"$path", add(TableScan::kPath, Type::Varchar()), name, true});
  }
  if (target.table->metadata->has_row_lineage()) {
    for (const auto& [id, label] : {std::pair(iceberg::kRowIdFieldId, "$row_id"),
                                    std::pair(iceberg::kLastUpdatedFieldId, "$last_updated_sequence_number")}) {
      const Column column = add(id, {TypeKind::kBigint});
      if (target.table->schema.FindColumn(label) == nullptr) {
        fields.push_back({label, column, name, true});
      }
    }
  }
  if (row_ids) {
    for (const iceberg::Field& field : target.table->schema.fields()) {
      if (VerbatimColumn(field) != field.id) {
        add(VerbatimColumn(field), FromIceberg(field.type));
      }
    }
    add(TableScan::kFile, {TypeKind::kBigint});
    add(TableScan::kPosition, {TypeKind::kBigint});
  }
  return {MakeRelation(std::move(columns), std::move(scan)), std::move(fields)};
}

Version EvaluateVersion(const sql::VersionClause& clause, Context& context) {
  const Position position = clause.value->position;
  const ExpressionPtr value = AnalyzeVersionValue(clause, context);
  if (clause.kind == sql::VersionClause::Kind::kTimestamp) {
    return {EvaluateTime(value, position, context), clause.before};
  }
  if (IsText(value->type)) {
    return {Version::Ref{EvaluateVersionValue(*value, position, context).bytes()}, clause.before};
  }
  if (!CanCoerce(value->type, {TypeKind::kBigint})) {
    Fail(ErrorKind::kTypeMismatch, position,
         "The version to read must be a snapshot id or the name of a branch or tag, not {}", value->type.ToString());
  }
  return {Version::SnapshotId{EvaluateVersionValue(*value, position, context).integer()}, clause.before};
}

}  // namespace varve::analyzer
