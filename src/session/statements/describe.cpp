#include "session/statements/describe.h"

#include <algorithm>
#include <map>

#include "analyzer/analyzer.h"
#include "analyzer/parameter_types.h"
#include "session/statements/statements.h"

namespace varve::session {
namespace {

using analyzer::Relation;

/// A column's catalog, schema and table; all empty if it is computed.
struct Origin {
  std::string catalog;
  std::string schema;
  std::string table;
};

/// Resolves names as the statement's context does, but leaves views closed, and then tells where columns come from.
class Tracer final : public analyzer::Environment {
 public:
  explicit Tracer(Context& context) : context_(context) {}

  const analyzer::FunctionRegistry& functions() const override { return context_.functions(); }
  const analyzer::SessionFacts& facts() const override { return context_.facts(); }
  std::span<const sql::ExpressionPtr> parameters() const override { return {}; }
  std::shared_ptr<const analyzer::FileSource> FindSource(const std::string& name) override {
    return context_.FindSource(name);
  }
  std::shared_ptr<const analyzer::FileSource> Inspect(const analyzer::FileRequest& request) override {
    return context_.Inspect(request);
  }
  Value Evaluate(const analyzer::Expression& expression) override { return context_.Evaluate(expression); }

  analyzer::ResolvedTable Resolve(const analyzer::TableRequest& request) override {
    analyzer::ResolvedTable resolved = context_.Resolve(request);
    if (const auto* view = std::get_if<analyzer::ViewDefinition>(&resolved)) {
      resolved = analyzer::MakeRowSource(view->columns, {});
    }
    if (const auto* source = std::get_if<std::shared_ptr<const analyzer::RowSource>>(&resolved)) {
      sources_[*source] = {request.catalog, request.schema, request.table.Folded()};
    }
    return resolved;
  }

  Origin OriginOf(const Relation& relation, size_t column) {
    return std::visit([&](const auto& node) { return Trace(node, column); }, relation.node);
  }

 private:
  Origin OriginOf(const Relation& input, const analyzer::Expression& expression) {
    const auto* reference = std::get_if<analyzer::ColumnRef>(&expression.node);
    const auto found = reference == nullptr ? input.columns.end()
                                            : std::ranges::find(input.columns, reference->id, &analyzer::Column::id);
    return found == input.columns.end() ? Origin() : OriginOf(input, found - input.columns.begin());
  }

  static Origin Trace(const analyzer::TableScan& scan, size_t /*column*/) {
    return {scan.table->catalog->name(), scan.table->name.schema, scan.table->name.name};
  }
  Origin Trace(const analyzer::RowScan& scan, size_t /*column*/) { return sources_[scan.source]; }
  Origin Trace(const analyzer::Project& node, size_t column) {
    return OriginOf(*node.input, *node.expressions[column]);
  }
  Origin Trace(const analyzer::Join& node, size_t column) {
    const size_t left = node.left->columns.size();
    return column < left ? OriginOf(*node.left, column) : OriginOf(*node.right, column - left);
  }
  Origin Trace(const analyzer::Aggregate& node, size_t column) {
    return column < node.keys.size() ? OriginOf(*node.input, *node.keys[column]) : Origin();
  }
  Origin Trace(const analyzer::SetOperation& node, size_t column) { return OriginOf(*node.inputs.front(), column); }
  Origin Trace(const analyzer::With& node, size_t column) {
    named_[node.name] = node.query;
    return OriginOf(*node.body, column);
  }
  Origin Trace(const analyzer::NamedScan& scan, size_t column) { return OriginOf(*named_.at(scan.name), column); }

  /// The rest pass their input's columns on, if they have an input.
  template <typename Node>
  Origin Trace(const Node& node, size_t column) {
    if constexpr (requires { node.input; }) {
      if (column < node.input->columns.size()) {
        return OriginOf(*node.input, column);
      }
    }
    return {};
  }

  Context& context_;
  std::map<std::shared_ptr<const analyzer::RowSource>, Origin> sources_;
  std::map<int, analyzer::RelationPtr> named_;
};

/// The bytes that Trino takes for a value, or zero if that varies.
int64_t SizeOf(const analyzer::Type& type) {
  using enum analyzer::TypeKind;
  static const std::map<analyzer::TypeKind, int64_t> kSizes = {{kUnknown, 1},
                                                               {kBoolean, 1},
                                                               {kTinyint, 1},
                                                               {kSmallint, 2},
                                                               {kInteger, 4},
                                                               {kBigint, 8},
                                                               {kReal, 4},
                                                               {kDouble, 8},
                                                               {kDecimal, 8},
                                                               {kDate, 4},
                                                               {kTimestamp, 8},
                                                               {kTimestampWithZone, 8},
                                                               {kTime, 8},
                                                               {kUuid, 16},
                                                               {kIntervalDaySecond, 8},
                                                               {kIntervalYearMonth, 4}};
  if (type.kind == kDecimal && type.precision > 18) {
    return 16;
  }
  if ((type.kind == kTimestamp && type.precision > 6) || (type.kind == kTimestampWithZone && type.precision > 3)) {
    return 12;
  }
  return kSizes.contains(type.kind) ? kSizes.at(type.kind) : 0;
}

bool IsAliased(const sql::Query& query, const std::string& column) {
  const auto* select = std::get_if<sql::Select>(&query.body);
  return select != nullptr && std::ranges::any_of(select->items, [&](const sql::SelectItem& item) {
           return std::ranges::contains(item.aliases, column, &sql::Identifier::text);
         });
}

template <typename Node>
concept ChangesRows = requires(const Node& node, Context& context) { analyzer::AnalyzeChange(node, context); };

}  // namespace

Rows DescribeInput(Context& context, const sql::Statement& statement) {
  const analyzer::ParameterTypes parameters(statement.parameter_count);
  std::visit(
      [&]<typename Node>(const Node& node) {
        if constexpr (std::is_same_v<Node, sql::QueryPtr>) {
          analyzer::AnalyzeQuery(*node, context);
        } else if constexpr (ChangesRows<Node>) {
          analyzer::AnalyzeChange(node, context);
        } else if constexpr (requires { node.query; }) {
          if (node.query) {
            analyzer::AnalyzeQuery(*node.query, context);
          }
        }
      },
      statement.node);
  Rows result{Columns("Position integer, Type varchar")};
  for (const analyzer::Type& type : parameters.types()) {
    result.rows.push_back({static_cast<int64_t>(result.rows.size()), type.ToString()});
  }
  return result;
}

Rows DescribeOutput(Context& context, const sql::Statement& statement) {
  Rows result{Columns(R"("Column Name" varchar, Catalog varchar, Schema varchar, "Table" varchar, Type varchar,
                         "Type Size" integer, Aliased boolean)")};
  const auto add = [&](const ResultColumn& column, const Origin& origin = {}, bool aliased = false) {
    result.rows.push_back({column.name, origin.catalog, origin.schema, origin.table, column.type.ToString(),
                           SizeOf(column.type), aliased});
  };
  const ResultColumn count{"rows", {analyzer::TypeKind::kBigint}};
  std::visit(
      [&]<typename Node>(const Node& node) {
        if constexpr (std::is_same_v<Node, sql::QueryPtr>) {
          Tracer tracer(context);
          const auto [relation, names] = analyzer::AnalyzeQuery(*node, tracer);
          for (size_t i = 0; i < names.size(); ++i) {
            add({names[i], relation->columns[i].type}, tracer.OriginOf(*relation, i), IsAliased(*node, names[i]));
          }
        } else if constexpr (std::is_same_v<Node, sql::Show> || std::is_same_v<Node, sql::ShowStats>) {
          // A listing changes nothing.
          for (const Result listing = Run(context, node); const ResultColumn& column : listing.columns) {
            add(column);
          }
        } else if constexpr (std::is_same_v<Node, sql::CreateTable> || std::is_same_v<Node, sql::Copy>) {
          if (node.query) {
            add(count);
          }
        } else if constexpr ((ChangesRows<Node> && !std::is_same_v<Node, sql::Truncate>) ||
                             std::is_same_v<Node, sql::Analyze>) {
          add(count);
        }
      },
      statement.node);
  return result;
}

}  // namespace varve::session
