#include "sql/printer.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/encoding.h"
#include "base/overloaded.h"
#include "base/text.h"

namespace varve::sql {
namespace {

constexpr std::string_view kQueryPrefix = "with_query_";
constexpr std::string_view kFunctionPrefix = "with_function_";

template <typename Items, typename PrintItem>
std::string Joined(const Items& items, const PrintItem& print, std::string_view separator = ", ") {
  std::string text;
  for (const auto& item : items) {
    text.append(text.empty() ? "" : separator).append(print(item));
  }
  return text;
}

/// `words` are in the order of the enumeration.
template <typename Enum>
std::string_view WordFor(Enum value, std::initializer_list<std::string_view> words) {
  Check(std::to_underlying(value) < words.size(), "each choice has a spelling");
  return words.begin()[std::to_underlying(value)];
}

std::string Name(const Identifier& name) { return QuoteName(name.text); }
std::string DottedName(const QualifiedName& name) { return Joined(name.parts, Name, "."); }

/// A name in quotes can be any text, so only the names that are known to have several words stay bare.
std::string PrintType(const TypeName& type) {
  std::string text = type.field_name ? Name(*type.field_name) + " " : "";
  if (type.name == "interval day to second" || type.name == "interval year to month") {
    return text + type.name;
  }
  const bool has_zone = type.name == "time with time zone" || type.name == "timestamp with time zone";
  text += has_zone ? type.name.substr(0, type.name.find(' ')) : QuoteIfNeeded(type.name);
  if (!type.arguments.empty()) {
    text += fmt::format("({})", Joined(type.arguments, PrintType));
  } else if (!type.numbers.empty()) {
    text += fmt::format("({})", fmt::join(type.numbers, ", "));
  }
  return has_zone ? text + " with time zone" : text;
}

/// Empty for one that does not stand between its operands.
std::string_view InfixOf(Operator op) {
  using enum Operator;
  static constexpr auto kSymbols = std::to_array<std::pair<Operator, std::string_view>>({
      {kAdd, " + "},
      {kSubtract, " - "},
      {kMultiply, " * "},
      {kDivide, " / "},
      {kModulus, " % "},
      {kEqual, " = "},
      {kNotEqual, " <> "},
      {kLess, " < "},
      {kLessOrEqual, " <= "},
      {kGreater, " > "},
      {kGreaterOrEqual, " >= "},
      {kIsDistinctFrom, " IS DISTINCT FROM "},
      {kAnd, " AND "},
      {kOr, " OR "},
  });
  const auto* const found = std::ranges::find(kSymbols, op, [](const auto& entry) { return entry.first; });
  return found == kSymbols.end() ? "" : found->second;
}

std::string_view PrintFormat(JsonFormat format) {
  return WordFor(format, {"", " FORMAT JSON", " FORMAT JSON ENCODING UTF8", " FORMAT JSON ENCODING UTF16",
                          " FORMAT JSON ENCODING UTF32"});
}

const std::string& TextOf(const ExpressionPtr& literal) { return std::get<Literal>(literal->node).text; }

}  // namespace

struct Printer::Expressions {
  Printer& out;

  /// A lambda's body would take in the operator after it.
  std::string Of(const ExpressionPtr& expression) const {
    std::string text = out.Print(*expression);
    return std::holds_alternative<Lambda>(expression->node) ? "(" + text + ")" : text;
  }

  std::string operator()(const Literal& literal) const {
    if (literal.kind == Literal::Kind::kBinary) {
      std::string digits;
      Encoding::Hex().Encode(literal.text, digits);
      return "X" + QuoteString(digits);
    }
    if (literal.kind == Literal::Kind::kString) {
      return QuoteString(literal.text);
    }
    return literal.kind == Literal::Kind::kNull ? "NULL" : literal.text;
  }

  std::string operator()(const TypedLiteral& literal) const {
    return QuoteIfNeeded(literal.type) + " " + QuoteString(literal.text);
  }

  std::string operator()(const IntervalLiteral& literal) const {
    const auto word = [](IntervalField field) {
      return WordFor(field, {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"});
    };
    return fmt::format("INTERVAL {}{} {}{}", literal.negative ? "-" : "", QuoteString(literal.text), word(literal.from),
                       literal.to == literal.from ? "" : fmt::format(" TO {}", word(literal.to)));
  }

  std::string operator()(const Parameter& /*parameter*/) const { return "?"; }
  std::string operator()(const ColumnReference& column) const { return DottedName(column.name); }
  std::string operator()(const FieldAccess& access) const {
    return fmt::format("({}).{}", Of(access.base), Name(access.field));
  }

  std::string operator()(const Operation& operation) const {
    const std::span<const ExpressionPtr> operands = operation.operands;
    switch (operation.op) {
      case Operator::kPlus:
        return fmt::format("(+ {})", Of(operands[0]));
      case Operator::kNegate:
        // A minus that became part of a number could change its type.
        return std::holds_alternative<Literal>(operands[0]->node) ? fmt::format("(- ({}))", Of(operands[0]))
                                                                  : fmt::format("(- {})", Of(operands[0]));
      case Operator::kNot:
        return fmt::format("(NOT {})", Of(operands[0]));
      case Operator::kIsNull:
        return fmt::format("({} IS NULL)", Of(operands[0]));
      case Operator::kBetween:
        return fmt::format("({} BETWEEN {} AND {})", Of(operands[0]), Of(operands[1]), Of(operands[2]));
      case Operator::kIn:
        return fmt::format("({} IN ({}))", Of(operands[0]), out.PrintList(operands.subspan(1)));
      case Operator::kLike:
        return fmt::format("({} LIKE {}{})", Of(operands[0]), Of(operands[1]),
                           operands.size() > 2 ? " ESCAPE " + Of(operands[2]) : "");
      case Operator::kSubscript:
        return fmt::format("({})[{}]", Of(operands[0]), Of(operands[1]));
      case Operator::kAtTimeZone:
        return fmt::format("({} AT TIME ZONE {})", Of(operands[0]), Of(operands[1]));
      case Operator::kArray:
        return fmt::format("ARRAY[{}]", out.PrintList(operands));
      case Operator::kRow:
        return fmt::format("ROW({})", out.PrintList(operands));
      case Operator::kGrouping:
        return fmt::format("GROUPING({})", out.PrintList(operands));
      default:
        Check(!InfixOf(operation.op).empty(), "each operator has a spelling");
        return "(" + Joined(operands, [&](const auto& operand) { return Of(operand); }, InfixOf(operation.op)) + ")";
    }
  }

  /// A call up to its FILTER.
  std::string CallItself(const Call& call) const {
    const std::string name = call.name.ToString();
    const std::vector<ExpressionPtr>& arguments = call.arguments;
    const std::string_view distinct = call.distinct ? "DISTINCT " : "";
    // No user can call a function by a reserved word, unless in quotes.
    if (IsReserved(name) && !call.name.parts[0].quoted) {
      if (name.starts_with("current_") || name.starts_with("localtime")) {
        return arguments.empty() ? name : fmt::format("{}({})", name, Of(arguments[0]));
      }
      if (name == "extract") {
        return fmt::format("EXTRACT({} FROM {})", TextOf(arguments[0]), Of(arguments[1]));
      }
      if (name == "normalize") {
        return fmt::format("NORMALIZE({}, {})", Of(arguments[0]), TextOf(arguments[1]));
      }
      if (name == "listagg") {
        const std::string truncate =
            fmt::format("TRUNCATE {} {} COUNT", Of(arguments[3]), TextOf(arguments[4]) == "true" ? "WITH" : "WITHOUT");
        return fmt::format("LISTAGG({}{}, {} ON OVERFLOW {}) WITHIN GROUP ({})", distinct, Of(arguments[0]),
                           Of(arguments[1]), TextOf(arguments[2]) == "true" ? "ERROR" : truncate,
                           out.PrintOrderBy(call.order_by));
      }
    }
    return fmt::format("{}({}{}{})",
                       Renamed(out.functions_, call.name, kFunctionPrefix).value_or(DottedName(call.name)), distinct,
                       out.PrintList(arguments), out.PrintOrderBy(call.order_by));
  }

  std::string operator()(const Call& call) const {
    std::string text = CallItself(call);
    text += call.filter ? fmt::format(" FILTER (WHERE {})", Of(call.filter)) : "";
    text += WordFor(call.null_treatment, {"", " RESPECT NULLS", " IGNORE NULLS"});
    if (const Window* window = call.window.get()) {
      const bool is_name = window->base && window->partition_by.empty() && window->order_by.empty() && !window->frame;
      text += " OVER " + (is_name ? Name(*window->base) : out.PrintWindow(*window));
    }
    return text;
  }

  std::string operator()(const Cast& cast) const {
    return fmt::format("{}CAST({} AS {})", cast.is_try ? "TRY_" : "", Of(cast.operand), PrintType(cast.type));
  }

  std::string operator()(const Case& choice) const {
    std::string text = "CASE" + out.PrintClause("", choice.operand);
    for (const Case::Branch& branch : choice.branches) {
      text += out.PrintClause("WHEN", branch.when) + out.PrintClause("THEN", branch.then);
    }
    return text + out.PrintClause("ELSE", choice.otherwise) + " END";
  }

  std::string operator()(const Lambda& lambda) const {
    return fmt::format("({}) -> {}", Joined(lambda.parameters, Name), Of(lambda.body));
  }

  std::string operator()(const Subquery& subquery) const {
    const std::string query = "(" + out.Print(*subquery.query) + ")";
    if (!subquery.operand) {
      return subquery.kind == Subquery::Kind::kExists ? "EXISTS " + query : query;
    }
    const bool is_any = subquery.kind == Subquery::Kind::kAny;
    if (is_any && subquery.comparison == Operator::kEqual) {
      return fmt::format("({} IN {})", Of(subquery.operand), query);
    }
    return fmt::format("({}{}{} {})", Of(subquery.operand), InfixOf(subquery.comparison), is_any ? "ANY" : "ALL",
                       query);
  }

  std::string Behavior(const JsonCall& call, const JsonCall::Behavior& behavior, std::string_view event) const {
    const std::string_view word =
        WordFor(behavior.kind, {call.function == JsonCall::Function::kExists ? "UNKNOWN" : "NULL", "ERROR", "TRUE",
                                "FALSE", "DEFAULT", "EMPTY ARRAY", "EMPTY OBJECT"});
    return fmt::format(" {}{} ON {}", word, out.PrintClause("", behavior.value), event);
  }

  std::string operator()(const JsonCall& call) const {
    using enum JsonCall::Function;
    const auto value = [&](const JsonCall::Argument& argument) {
      return Of(argument.value).append(PrintFormat(argument.format));
    };
    const std::string returning =
        call.returning ? " RETURNING " + PrintType(*call.returning).append(PrintFormat(call.returning_format)) : "";
    std::string text;
    if (call.function == kObject || call.function == kArray) {
      text = Joined(call.arguments, [&](const JsonCall::Argument& argument) {
        return (argument.key ? "KEY " + Of(argument.key) + " VALUE " : "") + value(argument);
      });
      if (!text.empty()) {
        text += call.absent_on_null ? " ABSENT ON NULL" : " NULL ON NULL";
        text += call.unique_keys ? " WITH UNIQUE KEYS" : "";
      }
      text += returning;
    } else {
      const std::string passing = Joined(std::span(call.arguments).subspan(1), [&](const JsonCall::Argument& argument) {
        return value(argument) + " AS " + QuoteName(TextOf(argument.key));
      });
      text = fmt::format("{}, {}{}{}{}{}{}{}{}", value(call.arguments[0]), QuoteString(call.path),
                         passing.empty() ? "" : " PASSING ", passing, returning,
                         WordFor(call.wrapper, {"", " WITH CONDITIONAL WRAPPER", " WITH UNCONDITIONAL WRAPPER"}),
                         WordFor(call.quotes, {"", " KEEP QUOTES", " OMIT QUOTES"}),
                         call.function == kExists ? "" : Behavior(call, call.on_empty, "EMPTY"),
                         Behavior(call, call.on_error, "ERROR"));
    }
    return fmt::format("JSON_{}({})", WordFor(call.function, {"EXISTS", "VALUE", "QUERY", "OBJECT", "ARRAY"}), text);
  }
};

struct Printer::Relations {
  Printer& out;
  bool has_alias = false;

  /// As what a join, an alias or a sample applies to.
  std::string Operand(const Relation& relation) const {
    return std::holds_alternative<Join>(relation.node) ? "(" + out.Print(relation) + ")" : out.Print(relation);
  }

  std::string operator()(const TableReference& table) const {
    if (const std::optional<std::string> query = Renamed(out.queries_, table.name, kQueryPrefix)) {
      return has_alias ? *query : *query + " " + Name(table.name.parts[0]);
    }
    return out.PrintTable(table, has_alias);
  }

  std::string operator()(const TableFunction& function) const { return out.PrintTableFunction(function); }

  std::string operator()(const DerivedTable& table) const {
    return fmt::format("{}({})", table.lateral ? "LATERAL " : "", out.Print(*table.query));
  }

  std::string operator()(const Unnest& unnest) const {
    return fmt::format("UNNEST({}){}", out.PrintList(unnest.arguments),
                       unnest.with_ordinality ? " WITH ORDINALITY" : "");
  }

  std::string operator()(const Join& join) const {
    std::string text = out.Print(*join.left);
    text += fmt::format(" {}{} JOIN {}", join.natural ? "NATURAL " : "",
                        WordFor(join.kind, {"CROSS", "INNER", "LEFT", "RIGHT", "FULL"}), Operand(*join.right));
    text += out.PrintClause("ON", join.on);
    return join.using_columns.empty() ? text : text + " USING " + PrintColumnList(join.using_columns);
  }

  std::string operator()(const Aliased& aliased) const {
    const Relation::Node& input = aliased.input->node;
    const bool is_whole = std::holds_alternative<Join>(input) || std::holds_alternative<Aliased>(input) ||
                          std::holds_alternative<Sample>(input);
    return fmt::format("{} {} {}",
                       is_whole ? "(" + out.Print(*aliased.input) + ")" : std::visit(Relations{out, true}, input),
                       Name(aliased.alias), PrintColumnList(aliased.columns));
  }

  std::string operator()(const Sample& sample) const {
    return fmt::format("{} TABLESAMPLE {} ({})", Operand(*sample.input),
                       WordFor(sample.method, {"BERNOULLI", "SYSTEM"}), out.Print(*sample.percentage));
  }
};

std::string QuoteName(std::string_view name) { return Quote(name, '"'); }
std::string QuoteString(std::string_view text) { return Quote(text, '\''); }

std::string PrintColumnList(std::span<const Identifier> names) {
  return names.empty() ? "" : "(" + Joined(names, Name) + ")";
}

std::optional<std::string> Printer::Renamed(const std::vector<std::string>& names, const QualifiedName& name,
                                            std::string_view prefix) {
  const auto found = std::find(names.rbegin(), names.rend(), name.parts[0].Folded());
  if (name.parts.size() > 1 || found == names.rend()) {
    return std::nullopt;
  }
  return fmt::format("{}{}", prefix, names.rend() - found);
}

std::string Printer::Print(const Expression& expression) { return std::visit(Expressions{*this}, expression.node); }
std::string Printer::Print(const Relation& relation) { return std::visit(Relations{*this}, relation.node); }

std::string Printer::PrintList(std::span<const ExpressionPtr> expressions) {
  return Joined(expressions, [this](const ExpressionPtr& expression) { return Print(*expression); });
}

std::string Printer::PrintClause(std::string_view word, const ExpressionPtr& expression) {
  return expression ? fmt::format("{}{} {}", word.empty() ? "" : " ", word, Print(*expression)) : "";
}

std::string Printer::Print(const Query& query) {
  const size_t outer_queries = queries_.size();
  const size_t outer_functions = functions_.size();
  std::string text = PrintWith(query);
  text += PrintBody(query.body);
  text += PrintOrderBy(query.order_by);
  text += query.offset ? " OFFSET " + PrintRowCount(*query.offset) : "";
  if (query.limit) {
    const std::string count = PrintRowCount(*query.limit);
    text += query.with_ties ? " FETCH FIRST " + count + " ROWS WITH TIES" : " LIMIT " + count;
  }
  queries_.resize(outer_queries);
  functions_.resize(outer_functions);
  return text;
}

std::string Printer::PrintWith(const Query& query) {
  const std::string functions = Joined(query.functions, [this](const InlineFunction& function) {
    const std::string body = Print(*function.body);
    functions_.push_back(function.name.Folded());
    return fmt::format("FUNCTION {}{}({}) RETURNS {}{} RETURN {}", kFunctionPrefix, functions_.size(),
                       Joined(function.parameters, PrintType), PrintType(function.result),
                       function.null_on_null_input ? " RETURNS NULL ON NULL INPUT" : "", body);
  });
  const std::string queries = Joined(query.with, [&](const NamedQuery& named) {
    // Only a recursive query sees its own name.
    queries_.push_back(query.recursive ? named.name.Folded() : "");
    const std::string body = Print(*named.query);
    queries_.back() = named.name.Folded();
    return fmt::format("{}{}{} AS ({})", kQueryPrefix, queries_.size(), PrintColumnList(named.columns), body);
  });
  return (functions.empty() ? "" : "WITH " + functions + " ") +
         (queries.empty() ? "" : fmt::format("WITH {}{} ", query.recursive ? "RECURSIVE " : "", queries));
}

std::string Printer::PrintOperand(const Query& query) {
  if (std::holds_alternative<QueryPtr>(query.body) && query.functions.empty() && query.with.empty() &&
      query.order_by.empty() && !query.offset && !query.limit) {
    return Print(query);  // It is in parentheses already.
  }
  // Trino's grammar has no WITH directly inside these parentheses.
  return fmt::format("{}({})", query.with.empty() ? "" : "SELECT * FROM ", Print(query));
}

std::string Printer::PrintBody(const Query::Body& body) {
  const auto set_operation = [this](const SetOperation& operation) {
    std::string between =
        fmt::format(" {}{} ", WordFor(operation.kind, {"UNION", "INTERSECT", "EXCEPT"}), operation.all ? " ALL" : "");
    if (const auto& columns = operation.corresponding) {
      between += fmt::format("CORRESPONDING {}{} ", columns->empty() ? "" : "BY ", PrintColumnList(*columns));
    }
    return Joined(operation.inputs, [this](const QueryPtr& input) { return PrintOperand(*input); }, between);
  };
  return std::visit(Overloaded{
                        [this](const Select& select) { return PrintSelect(select); },
                        [this](const Values& values) { return "VALUES " + PrintList(values.rows); },
                        [this](const QueryPtr& inner) { return PrintOperand(*inner); },
                        set_operation,
                    },
                    body);
}

std::string Printer::PrintSelect(const Select& select) {
  // It comes first, so that a subclass has met the tables before it meets their columns.
  const std::string from = select.from ? " FROM " + Print(*select.from) : "";
  std::string text = select.distinct ? "SELECT DISTINCT " : "SELECT ";
  text += Joined(select.items, [this](const SelectItem& item) {
    if (!item.all_columns) {
      return Print(*item.expression) + (item.aliases.empty() ? "" : " AS " + Name(item.aliases[0]));
    }
    return (item.expression ? Print(*item.expression) + ".*" : "*") +
           (item.aliases.empty() ? "" : " AS " + PrintColumnList(item.aliases));
  });
  text += from + PrintClause("WHERE", select.where);
  if (!select.group_by.empty()) {
    text += select.group_by_distinct ? " GROUP BY DISTINCT " : " GROUP BY ";
    text += Joined(select.group_by, [this](const GroupingElement& element) { return PrintGrouping(element); });
  }
  text += PrintClause("HAVING", select.having);
  if (!select.windows.empty()) {
    text += " WINDOW " + Joined(select.windows, [this](const NamedWindow& named) {
              return Name(named.name) + " AS " + PrintWindow(named.window);
            });
  }
  return text;
}

std::string Printer::PrintGrouping(const GroupingElement& element) {
  const std::string sets = Joined(element.sets, [this](const std::vector<ExpressionPtr>& set) {
    return "(" + Joined(set, [this](const ExpressionPtr& key) { return PrintKey(*key); }) + ")";
  });
  const std::string_view word = WordFor(element.kind, {"", "ROLLUP", "CUBE", "GROUPING SETS"});
  return word.empty() ? sets : fmt::format("{} ({})", word, sets);
}

std::string Printer::PrintOrderBy(std::span<const SortItem> items) {
  return items.empty() ? ""
                       : " ORDER BY " + Joined(items, [this](const SortItem& item) { return PrintSortItem(item); });
}

std::string Printer::PrintSortItem(const SortItem& item) {
  return PrintKey(*item.key) + (item.descending ? " DESC" : "") + (item.nulls_first ? " NULLS FIRST" : "");
}

std::string Printer::PrintWindow(const Window& window) {
  std::string text = window.base ? Name(*window.base) : "";
  text += window.partition_by.empty() ? "" : " PARTITION BY " + PrintList(window.partition_by);
  text += PrintOrderBy(window.order_by);
  if (const std::optional<Frame>& frame = window.frame) {
    const auto bound = [this](const FrameBound& end) {
      return fmt::format(
          "{} {}", PrintClause("", end.offset),
          WordFor(end.kind, {"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING", "UNBOUNDED FOLLOWING"}));
    };
    text += fmt::format(" {} BETWEEN{} AND{}", WordFor(frame->unit, {"ROWS", "RANGE", "GROUPS"}), bound(frame->start),
                        bound(frame->end));
  }
  return "(" + text + ")";
}

std::string Printer::PrintTableFunction(const TableFunction& function) {
  return fmt::format(
      "TABLE({}({}))", DottedName(function.name), Joined(function.arguments, [this](const Argument& argument) {
        return (argument.name ? QuoteName(Upper(argument.name->text)) + " => " : "") + Print(*argument.value);
      }));
}

}  // namespace varve::sql
