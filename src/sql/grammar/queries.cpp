// Queries and the relations in their FROM clauses.

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "sql/grammar/grammar.h"

namespace varve::sql {
namespace {

/// Whether LIMIT, OFFSET or FETCH, none of which is reserved, begins its clause `ahead` tokens on.
bool StartsRowLimit(const Cursor& in, size_t ahead) {
  return in.IsAny({"LIMIT ALL", "FETCH FIRST", "FETCH NEXT"}, ahead) ||
         (in.IsAny({"LIMIT", "OFFSET"}, ahead) && (IsNumber(in.Peek(ahead + 1)) || in.IsAny({"?", "-"}, ahead + 1)));
}

RelationPtr MakeRelation(Position position, Relation::Node node) {
  return std::make_shared<const Relation>(position, std::move(node));
}

Select SelectAllOf(Cursor& in) {
  const Position position = in.position();
  return {.items = {{.all_columns = true, .position = position}}, .from = MakeRelation(position, ReadTarget(in))};
}

ExpressionPtr ReadTableArgument(Cursor& in) {
  const Position position = in.position();
  in.Expect("TABLE (");
  QueryPtr query = StartsQuery(in, 0) ? ReadQuery(in) : ReadWholeTable(in);
  in.Expect(")");
  return MakeExpression(position, Subquery{Subquery::Kind::kScalar, std::move(query)});
}

Argument ReadArgument(Cursor& in) {
  Argument argument;
  if (in.Is("=>", 1)) {
    // Spark's procedures have arguments called `table` and `where`.
    const Token& token = in.Peek();
    argument.name = token.kind == Token::Kind::kReservedWord
                        ? Identifier{std::string(in.Take().text), false, token.position}
                        : ReadIdentifier(in);
    in.Take();
  }
  argument.value = in.Is("TABLE (") ? ReadTableArgument(in) : ReadExpression(in);
  return argument;
}

std::optional<PeriodClause> AcceptPeriodClause(Cursor& in) {
  PeriodClause clause{.position = in.position()};
  if (!in.Is("FOR SYSTEM_TIME")) {
    return std::nullopt;
  }
  if (in.Accept("FOR SYSTEM_TIME ALL")) {
    return clause;
  }
  clause.includes_end = in.Accept("FOR SYSTEM_TIME BETWEEN");
  if (!clause.includes_end && !in.Accept("FOR SYSTEM_TIME FROM")) {
    return std::nullopt;
  }
  clause.start = ReadValue(in);
  in.Expect(clause.includes_end ? "AND" : "TO");
  clause.end = ReadValue(in);
  return clause;
}

/// `wrapped` says that it stands in TABLE(...).
RelationPtr ReadTableFunction(Cursor& in, const QualifiedName& name, bool wrapped) {
  RelationPtr relation = MakeRelation(name.position(), TableFunction{name, ReadArguments(in)});
  if (wrapped) {
    in.Expect(")");
  }
  if (const std::optional<VersionClause> version = AcceptVersionClause(in)) {
    Fail(ErrorKind::kNotSupported, version->position, "{}(...) is not an Iceberg table, so it has no versions",
         name.ToString());
  }
  return relation;
}

RelationPtr ReadPrimaryRelation(Cursor& in) {
  const Position position = in.position();
  in.Refuse({"JSON_TABLE"});
  if (in.AcceptQuietly("UNNEST")) {
    return MakeRelation(position, Unnest{ReadListInParentheses(in, ReadExpression), in.Accept("WITH ORDINALITY")});
  }
  if (in.Is("LATERAL (") || (in.Is("(") && StartsQuery(in, 1))) {
    const bool lateral = in.AcceptQuietly("LATERAL");
    return MakeRelation(position, DerivedTable{ReadQueryInParentheses(in), lateral});
  }
  if (in.AcceptQuietly("TABLE (")) {
    return ReadTableFunction(in, ReadName(in), true);
  }
  if (in.Accept("(")) {
    RelationPtr relation = ReadRelation(in);
    in.Expect(")");
    return relation;
  }
  TableReference table = ReadTarget(in);
  if (!table.branch && in.Is("(")) {
    return ReadTableFunction(in, table.name, false);
  }
  table.period = AcceptPeriodClause(in);
  table.version = table.period ? std::nullopt : AcceptVersionClause(in);
  return MakeRelation(position, std::move(table));
}

RelationPtr ReadSampledRelation(Cursor& in) {
  const Position position = in.position();
  RelationPtr relation = ReadPrimaryRelation(in);
  if (std::optional<Identifier> alias = AcceptAlias(in)) {
    relation = MakeRelation(position, Aliased{relation, std::move(*alias), AcceptColumnNames(in)});
  }
  in.Refuse({"MATCH_RECOGNIZE"});
  if (in.AcceptQuietly("TABLESAMPLE")) {
    const auto method = in.ExpectOne<Sample::Method>(
        {{"BERNOULLI (", Sample::Method::kBernoulli}, {"SYSTEM (", Sample::Method::kSystem}});
    relation = MakeRelation(position, Sample{relation, method, ReadExpression(in)});
    in.Expect(")");
  }
  return relation;
}

std::optional<Join> AcceptJoinKeywords(Cursor& in) {
  using enum Join::Kind;
  if (in.Accept("JOIN")) {
    return Join{kInner};
  }
  if (!in.IsAny({"CROSS", "NATURAL", "INNER", "LEFT", "RIGHT", "FULL"})) {
    return std::nullopt;
  }
  Join join{.kind = kCross, .natural = in.AcceptQuietly("NATURAL")};
  if (join.natural || !in.AcceptQuietly("CROSS")) {
    join.kind = in.AcceptOne<Join::Kind>({{"INNER", kInner}, {"LEFT", kLeft}, {"RIGHT", kRight}, {"FULL", kFull}})
                    .value_or(kInner);
    if (join.kind != kInner) {
      in.Accept("OUTER");
    }
  }
  in.Expect("JOIN");
  return join;
}

RelationPtr ReadFrom(Cursor& in) {
  RelationPtr relation = ReadRelation(in);
  while (in.Accept(",")) {
    in.Sink();
    relation = MakeRelation(relation->position, Join{Join::Kind::kCross, relation, ReadRelation(in)});
  }
  return relation;
}

SelectItem ReadSelectItem(Cursor& in) {
  SelectItem item{.position = in.position()};
  if (in.Accept("*")) {
    item.all_columns = true;
    return item;
  }
  item.expression = ReadExpression(in);
  item.all_columns = in.AcceptQuietly(". *");
  if (item.all_columns) {
    if (in.Accept("AS")) {
      item.aliases = ReadListInParentheses(in, ReadIdentifier);
    }
  } else if (std::optional<Identifier> alias = AcceptAlias(in)) {
    item.aliases.push_back(std::move(*alias));
  }
  return item;
}

std::vector<ExpressionPtr> ReadGroupingSet(Cursor& in) {
  if (in.AcceptQuietly("( )")) {
    return {};
  }
  const bool parenthesized = in.Is("(");
  const Position position = in.position();
  ExpressionPtr expression = ReadExpression(in);
  const auto* row = std::get_if<Operation>(&expression->node);
  if (parenthesized && row != nullptr && row->op == Operator::kRow && expression->position == position) {
    return row->operands;
  }
  return {expression};
}

GroupingElement ReadGroupingElement(Cursor& in) {
  using enum GroupingElement::Kind;
  const Position position = in.position();
  if (in.AcceptQuietly("GROUPING SETS")) {
    return {kSets, ReadListInParentheses(in, ReadGroupingSet), position};
  }
  if (in.IsAny({"ROLLUP", "CUBE"})) {
    return {in.ExpectOne<GroupingElement::Kind>({{"ROLLUP (", kRollup}, {"CUBE (", kCube}}),
            ReadListUntil(in, ")", ReadGroupingSet), position};
  }
  return {kSimple, {ReadGroupingSet(in)}, position};
}

NamedWindow ReadNamedWindow(Cursor& in) {
  Identifier name = ReadIdentifier(in);
  in.Expect("AS");
  return {std::move(name), ReadWindow(in)};
}

Select ReadSelect(Cursor& in) {
  Select select{.distinct = AcceptDistinct(in), .items = ReadList(in, ReadSelectItem)};
  if (in.Accept("FROM")) {
    select.from = ReadFrom(in);
  }
  select.where = AcceptClause(in, "WHERE");
  if (in.Accept("GROUP BY")) {
    select.group_by_distinct = AcceptDistinct(in);
    select.group_by = ReadList(in, ReadGroupingElement);
  }
  select.having = AcceptClause(in, "HAVING");
  if (in.Accept("WINDOW")) {
    select.windows = ReadList(in, ReadNamedWindow);
  }
  return select;
}

Query ReadPrimaryQuery(Cursor& in) {
  Query query{in.position()};
  if (in.Accept("SELECT")) {
    query.body = ReadSelect(in);
  } else if (in.Accept("VALUES")) {
    query.body = Values{ReadList(in, ReadExpression)};
  } else if (in.Accept("TABLE")) {
    query.body = SelectAllOf(in);
  } else {
    query.body = ReadQueryInParentheses(in);
  }
  return query;
}

/// Operands joined by any of `operators`. A run of one operator becomes one node.
Query ReadSetOperations(Cursor& in, Cursor::Choices<SetOperation::Kind> operators, Query (*read_operand)(Cursor&)) {
  const Cursor::Level level(in);
  Query query = read_operand(in);
  SetOperation* run = nullptr;
  for (Position position = in.position(); const auto kind = in.AcceptOne(operators); position = in.position()) {
    const bool all = !in.Accept("DISTINCT") && in.Accept("ALL");
    std::optional<std::vector<Identifier>> corresponding;
    if (in.AcceptQuietly("CORRESPONDING")) {
      corresponding = in.Accept("BY") ? ReadListInParentheses(in, ReadIdentifier) : std::vector<Identifier>();
    }
    if (run == nullptr || run->kind != *kind || run->all != all || run->corresponding || corresponding) {
      in.Sink();
      const QueryPtr first = std::make_shared<const Query>(std::move(query));
      query = Query{position};
      run = &query.body.emplace<SetOperation>(*kind, all, std::move(corresponding), std::vector{first});
    }
    run->inputs.push_back(std::make_shared<const Query>(read_operand(in)));
  }
  return query;
}

Query ReadIntersections(Cursor& in) {
  return ReadSetOperations(in, {{"INTERSECT", SetOperation::Kind::kIntersect}}, ReadPrimaryQuery);
}

NamedQuery ReadNamedQuery(Cursor& in) {
  NamedQuery named{ReadIdentifier(in), AcceptColumnNames(in)};
  in.Expect("AS");
  named.query = ReadQueryInParentheses(in);
  // Each may read the one before it, so a list of them is as deep as it is long.
  in.Sink();
  return named;
}

ExpressionPtr ReadRowCount(Cursor& in) {
  const Position position = in.position();
  return in.Is("?") ? AcceptLiteral(in)
                    : MakeLiteral(position, Literal::Kind::kInteger, std::to_string(ReadInteger(in)));
}

void ReadRowLimit(Cursor& in, Query& query) {
  if (in.Accept("OFFSET")) {
    query.offset = ReadRowCount(in);
    if (in.IsAny({"ROW", "ROWS"})) {
      in.Take();
    }
  }
  if (in.Accept("LIMIT")) {
    query.limit = in.Accept("ALL") ? nullptr : ReadRowCount(in);
  } else if (in.Accept("FETCH")) {
    in.Expect(in.Is("NEXT") ? "NEXT" : "FIRST");
    if (in.Is("0")) {
      Fail(ErrorKind::kNumericValueOutOfRange, in.position(), "The row count of FETCH must be positive");
    }
    query.limit =
        in.IsAny({"ROW", "ROWS"}) ? MakeLiteral(in.position(), Literal::Kind::kInteger, "1") : ReadRowCount(in);
    in.Expect(in.Is("ROW") ? "ROW" : "ROWS");
    query.with_ties = in.ExpectOne<bool>({{"ONLY", false}, {"WITH TIES", true}});
  }
}

/// What may stand between a function's result type and its body. Only one of them changes what it gives.
void ReadCharacteristics(Cursor& in, InlineFunction& function) {
  while (true) {
    if (in.Accept("RETURNS NULL ON NULL INPUT")) {
      function.null_on_null_input = true;
    } else if (in.AcceptQuietly("COMMENT")) {
      ReadString(in);
    } else if (std::ranges::none_of(
                   std::array{"CALLED ON NULL INPUT", "DETERMINISTIC", "NOT DETERMINISTIC", "LANGUAGE SQL"},
                   [&](const char* phrase) { return in.AcceptQuietly(phrase); })) {
      return;
    }
  }
}

InlineFunction ReadInlineFunction(Cursor& in) {
  in.Expect("FUNCTION");
  InlineFunction function{ReadIdentifier(in)};
  in.Expect("(");
  function.parameters = ReadListUntil(in, ")", ReadRowField);
  in.Expect("RETURNS");
  function.result = ReadType(in);
  ReadCharacteristics(in, function);
  if (in.IsAny({"BEGIN", "LANGUAGE"})) {
    Fail(ErrorKind::kNotSupported, in.position(), "A function whose body is more than one RETURN is not supported");
  }
  in.Expect("RETURN");
  function.body = ReadExpression(in);
  return function;
}

Query ReadWholeQuery(Cursor& in) {
  std::vector<InlineFunction> functions;
  if (IsIdentifier(in.Peek(2))) {
    in.Refuse({"WITH SESSION"});
    if (in.Is("WITH FUNCTION")) {
      in.Take();
      functions = ReadList(in, ReadInlineFunction);
    }
  }
  const bool has_with = in.Accept("WITH");
  const bool recursive = has_with && in.Accept("RECURSIVE");
  std::vector<NamedQuery> with = has_with ? ReadList(in, ReadNamedQuery) : std::vector<NamedQuery>();
  Query query = ReadSetOperations(in, {{"UNION", SetOperation::Kind::kUnion}, {"EXCEPT", SetOperation::Kind::kExcept}},
                                  ReadIntersections);
  query.functions = std::move(functions);
  query.recursive = recursive;
  query.with = std::move(with);
  query.order_by = AcceptOrderBy(in);
  ReadRowLimit(in, query);
  return query;
}

/// The Query::spelling of what is in the parentheses that come next.
std::string SpellingAhead(const Cursor& in) {
  constexpr size_t kMostTokens = 400;
  constexpr size_t kLongestToken = 200;
  const size_t count = in.Peek().span;
  std::string spelling;
  for (size_t i = 1; i < count; ++i) {
    const Token& token = in.Peek(i);
    if (count > kMostTokens || token.text.size() > kLongestToken || token.text == "?") {
      return "";
    }
    const bool is_word = token.kind == Token::Kind::kWord || token.kind == Token::Kind::kReservedWord;
    spelling += is_word ? Lower(token.text) : std::string(token.text);
    spelling += ' ';
  }
  return spelling;
}

}  // namespace

bool StartsQuery(const Cursor& in, size_t ahead) {
  size_t first = ahead;
  while (in.Is("(", first)) {
    ++first;
  }
  if (in.Peek(first).kind != Token::Kind::kReservedWord || !in.IsAny({"SELECT", "WITH", "VALUES", "TABLE"}, first) ||
      in.Is("TABLE (", first)) {
    return false;
  }
  const size_t after = ahead + in.Peek(ahead).span + 1;
  return first == ahead || in.IsAny({"UNION", "INTERSECT", "EXCEPT", "ORDER"}, after) || StartsRowLimit(in, after);
}

QueryPtr ReadQuery(Cursor& in) { return std::make_shared<const Query>(ReadWholeQuery(in)); }

QueryPtr ReadWholeTable(Cursor& in) {
  return std::make_shared<const Query>(Query{.position = in.position(), .body = SelectAllOf(in)});
}

QueryPtr ReadQueryInParentheses(Cursor& in) {
  std::string spelling = SpellingAhead(in);
  in.Expect("(");
  Query query = ReadWholeQuery(in);
  query.spelling = std::move(spelling);
  in.Expect(")");
  return std::make_shared<const Query>(std::move(query));
}

RelationPtr ReadRelation(Cursor& in) {
  const Cursor::Level level(in);
  RelationPtr relation = ReadSampledRelation(in);
  while (std::optional<Join> join = AcceptJoinKeywords(in)) {
    in.Sink();
    join->left = relation;
    if (join->natural || join->kind == Join::Kind::kCross) {
      join->right = ReadSampledRelation(in);
    } else {
      join->right = ReadRelation(in);
      join->on = AcceptClause(in, "ON");
      if (!join->on) {
        in.Expect("USING");
        join->using_columns = ReadListInParentheses(in, ReadIdentifier);
      }
    }
    relation = MakeRelation(relation->position, std::move(*join));
  }
  return relation;
}

std::optional<Identifier> AcceptAlias(Cursor& in) {
  if (in.Accept("AS")) {
    return ReadIdentifier(in);
  }
  const bool starts_clause = StartsRowLimit(in, 0) || in.Is("MATCH_RECOGNIZE (") ||
                             (in.IsAny({"WINDOW", "TABLESAMPLE"}) && IsIdentifier(in.Peek(1)));
  if (!IsIdentifier(in.Peek()) || starts_clause) {
    return std::nullopt;
  }
  in.MarkBareAlias();
  return ReadIdentifier(in);
}

TableReference ReadTarget(Cursor& in) {
  TableReference table{ReadName(in)};
  if (in.AcceptQuietly("@")) {
    table.branch = ReadIdentifier(in);
  }
  return table;
}

std::optional<VersionClause> AcceptVersionClause(Cursor& in) {
  using enum VersionClause::Kind;
  VersionClause clause{.position = in.position()};
  const bool without_for =
      in.IsAny({"VERSION", "SYSTEM_VERSION", "TIMESTAMP", "SYSTEM_TIME"}) && in.IsAny({"AS OF", "BEFORE"}, 1);
  if (!without_for && !in.Accept("FOR")) {
    return std::nullopt;
  }
  clause.kind = in.ExpectOne<VersionClause::Kind>(
      {{"VERSION", kVersion}, {"TIMESTAMP", kTimestamp}, {"SYSTEM_VERSION", kVersion}, {"SYSTEM_TIME", kTimestamp}});
  clause.before = in.ExpectOne<bool>({{"AS OF", false}, {"BEFORE", true}});
  const Token& token = in.Peek();
  const bool quoted_text = token.kind == Token::Kind::kQuotedName && !in.Is(".", 1) &&
                           (clause.kind == kVersion || (token.text[1] >= '0' && token.text[1] <= '9'));
  clause.value = quoted_text ? MakeLiteral(token.position, Literal::Kind::kString, Unquote(in.Take())) : ReadValue(in);
  return clause;
}

std::vector<Argument> ReadArguments(Cursor& in) {
  in.Expect("(");
  return ReadListUntil(in, ")", ReadArgument);
}

}  // namespace varve::sql
