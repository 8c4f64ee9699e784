#include "sql/parser.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <random>
#include <string>
#include <vector>

#include "base/overloaded.h"
#include "sql/statement.h"

namespace varve::sql {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

/// An expression in prefix form, such as (+ a (* b c)).
std::string Shape(const ExpressionPtr& expression) {
  static constexpr std::array kOperators = {"plus", "neg", "+",     "-",    "*",       "/",  "%",
                                            "=",    "<>",  "<",     "<=",   ">",       ">=", "distinct",
                                            "not",  "and", "or",    "null", "between", "in", "like",
                                            "item", "at",  "array", "row",  "grouping"};
  std::vector<std::string> words{std::visit(
      Overloaded{
          [](const Literal& node) { return node.kind == Literal::Kind::kString ? "'" + node.text + "'" : node.text; },
          [](const TypedLiteral& node) { return node.type + ":" + node.text; },
          [](const Parameter& node) { return fmt::format("?{}", node.index); },
          [](const ColumnReference& node) { return node.name.ToString(); },
          [](const FieldAccess& node) { return "." + node.field.text; },
          [](const Operation& node) { return std::string(kOperators.at(std::to_underlying(node.op))); },
          [](const Call& node) { return node.name.ToString(); },
          [](const Lambda& node) { return fmt::format("lambda/{}", node.parameters.size()); },
          [](const Subquery& node) { return fmt::format("query/{}", std::to_underlying(node.kind)); },
          [](const auto& /*node*/) { return std::string("other"); },
      },
      expression->node)};
  for (const ExpressionPtr& child : Children(*expression)) {
    words.push_back(Shape(child));
  }
  return words.size() == 1 ? words.front() : fmt::format("({})", fmt::join(words, " "));
}

/// "NAME line:column message", or "parsed".
std::string Outcome(std::string_view text) {
  try {
    ParseStatement(text);
    return "parsed";
  } catch (const Error& error) {
    const Position position = error.position().value_or(Position{0, 0});
    return fmt::format("{} {}:{} {}", InfoOf(error.kind()).name, position.line, position.column, error.what());
  }
}

std::string Repeat(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) {
    result += text;
  }
  return result;
}

using Cases = std::initializer_list<std::pair<std::string_view, std::string_view>>;

constexpr auto kValid = std::to_array<std::string_view>({
    "WITH RECURSIVE r (n) AS (VALUES 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3) TABLE r",
    "SELECT DISTINCT t.*, (r).* AS (a, b), 1 limit, all FROM t OFFSET 1 ROW FETCH NEXT 2 ROWS WITH TIES",
    "SELECT 1 FROM a NATURAL LEFT OUTER JOIN b JOIN c JOIN d USING (k) ON true, LATERAL (SELECT 1) e",
    "SELECT 1 FROM ((SELECT 1) x CROSS JOIN UNNEST(a, b) WITH ORDINALITY u (p, q, n)) TABLESAMPLE SYSTEM (5)",
    "SELECT 1 FROM (((SELECT 1)) UNION (SELECT 2) LIMIT 1), TABLE(s.f(1, b => 2)), read_csv('f', header => true) c",
    "SELECT 1 FROM t GROUP BY DISTINCT (a) + 1, (a, b), (), ROLLUP (a, (b, c)), GROUPING SETS ((), a)",
    "SELECT sum(x) FILTER (WHERE y) OVER w, lag(x) IGNORE NULLS OVER (w GROUPS 1 PRECEDING) FROM t WINDOW w AS ()",
    "SELECT CAST(x AS ROW(a int, b ARRAY<MAP<int, double precision>>, timestamp(3) with time zone, int array))",
    "SELECT json_query(j FORMAT JSON, 'lax $' PASSING 1 AS n WITH ARRAY WRAPPER EMPTY ARRAY ON EMPTY ERROR ON ERROR)",
    "SELECT json_object(KEY 'a' VALUE 1, key : 2 ABSENT ON NULL WITH UNIQUE KEYS), json_array(RETURNING varchar)",
    "SELECT json_value(j, 'lax $' RETURNING int DEFAULT 1 ON EMPTY), json_exists(j, 'lax $' UNKNOWN ON ERROR)",
    "SELECT 1 FROM a FOR SYSTEM_TIME BEFORE now() - INTERVAL '1' DAY x, b VERSION AS OF 3 y, c@work",
    "INSERT INTO t (SELECT 1)",
    "INSERT INTO t@b (a) VALUES 1;",
    "MERGE INTO t x USING s ON x.k = s.k WHEN MATCHED AND s.gone THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (1)",
    "CREATE OR REPLACE TABLE t (a, b) COMMENT 'c' WITH (format = 'PARQUET') AS SELECT 1, 2 FROM u WITH NO DATA",
    "CREATE TABLE IF NOT EXISTS t (a int NOT NULL COMMENT 'c', LIKE u INCLUDING PROPERTIES)",
    "ALTER TABLE IF EXISTS t ADD COLUMN IF NOT EXISTS r.f int AFTER g",
    "ALTER TABLE t EXECUTE optimize(file_size_threshold => '1MB') WHERE p = 1",
    "COPY (TABLE t) TO 'out.csv' WITH (header = false)",
    "EXPLAIN (TYPE LOGICAL, FORMAT TEXT) (SELECT 1)",
    "START TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY",
    "CREATE USER ann WITH PASSWORD 'p'",
    "GRANT SELECT, UPDATE ON BRANCH work IN s.t TO ROLE r, ann WITH GRANT OPTION",
    "REVOKE ADMIN OPTION FOR admin FROM USER ann",
    "EXECUTE IMMEDIATE 'SELECT ?' USING 1",
    "SHOW DROPPED TABLES IN s LIKE 'a!_%' ESCAPE '!'",
});

TEST(Parser, AcceptsEachPartOfTheGrammar) {
  for (const std::string_view text : kValid) {
    EXPECT_EQ(Outcome(text), "parsed") << text;
  }
}

TEST(Parser, BindsOperatorsAsTrinoDoes) {
  for (const auto& [text, shape] : Cases{
           {"a OR b AND NOT c = d OR e", "(or a (and b (not (= c d))) e)"},
           {"a || b + c * -d", "(concat a (+ b (* c (neg d))))"},
           {"a - b - 1 - -2", "(- (- (- a b) 1) -2)"},
           {"-a AT TIME ZONE 'UTC' + b", "(+ (neg (at a 'UTC')) b)"},
           {"a NOT BETWEEN 1 AND 2 AND b IS NOT NULL", "(and (not (between a 1 2)) (not (null b)))"},
           {"a.b[1].c[2]", "(item (.c (item a.b 1)) 2)"},
           {"f((x, y) -> x OR y, () -> 1, (x, y))", "(f (lambda/2 (or x y)) (lambda/0 1) (row x y))"},
           {"a IN (SELECT 1)", "(query/2 a)"},
           {"a IN ((SELECT 1))", "(in a query/0)"},
           {"((SELECT 1) + 1)", "(+ query/0 1)"},
           {"((SELECT 1) UNION SELECT 2)", "query/0"},
           {"? < ALL (VALUES ?) OR ?", "(or (query/3 ?0) ?2)"},
       }) {
    EXPECT_EQ(Shape(ParseExpression(text)), shape) << text;
  }
}

TEST(Parser, ReducesSpellingsToCallsAndPlainLiterals) {
  for (const auto& [text, shape] : Cases{
           {"POSITION(a IN b)", "(strpos b a)"},
           {"SUBSTRING(a FROM 2 FOR 3)", "(substring a 2 3)"},
           {"TRIM(LEADING 'x' FROM a)", "(ltrim a 'x')"},
           {"TRIM(TRAILING FROM a)", "(rtrim a)"},
           {"TRIM(both, 'x')", "(trim both 'x')"},
           {"EXTRACT(DOW FROM a)", "(extract 'day_of_week' a)"},
           {"NORMALIZE(a)", "(normalize a 'NFC')"},
           {"LOCALTIME(2)", "(localtime 2)"},
           {"LISTAGG(a, ',' ON OVERFLOW TRUNCATE WITH COUNT) WITHIN GROUP (ORDER BY b)",
            "(listagg a ',' false '...' true b)"},
           {"ARRAY[0xFF, -0b1_1, 0o17, 1_000.5, .5E-1]", "(array 255 -3 15 1000.5 .5E-1)"},
           {R"(ARRAY['it''s', U&'\00e9\\\+01F600', U&'#0041' UESCAPE '#', X'41 42'])",
            R"((array 'it's' 'é\😀' 'A' AB))"},
           {"Date '2024-01-31'", "date:2024-01-31"},
       }) {
    EXPECT_EQ(Shape(ParseExpression(text)), shape) << text;
  }
}

TEST(Parser, JoinsOnlyRunsOfOneSetOperator) {
  const QueryPtr query = ParseQuery("TABLE a UNION TABLE b UNION TABLE c UNION ALL TABLE d INTERSECT TABLE e LIMIT 1");
  const auto& top = std::get<SetOperation>(query->body);
  EXPECT_TRUE(top.all);
  ASSERT_EQ(top.inputs.size(), 2);
  EXPECT_EQ(std::get<SetOperation>(top.inputs[0]->body).inputs.size(), 3);
  EXPECT_EQ(std::get<SetOperation>(top.inputs[1]->body).kind, SetOperation::Kind::kIntersect);
  EXPECT_EQ(Shape(query->limit), "1");
}

TEST(Parser, MapsEveryWayToMakeABranchOntoOneNode) {
  for (const std::string_view text : {
           "ALTER TABLE t CREATE OR REPLACE BRANCH 'Fix-1' FOR SYSTEM_VERSION AS OF 'v1'",
           "ALTER TABLE t CREATE OR REPLACE BRANCH `Fix-1` AS OF VERSION 'v1'",
           "CREATE OR REPLACE BRANCH \"Fix-1\" IN TABLE t FROM v1",
       }) {
    const auto alter = std::get<AlterTable>(ParseStatement(text).node);
    const auto& ref = std::get<CreateRef>(alter.action);
    EXPECT_EQ(alter.table.name.ToString(), "t");
    EXPECT_EQ(ref.name, "Fix-1");
    EXPECT_EQ(ref.on_existing, OnExisting::kReplace);
    EXPECT_EQ(Shape(ref.version.value().value), "'v1'");
  }
}

TEST(Parser, KeepsTheTextOfViewsAndPreparedStatements) {
  EXPECT_EQ(std::get<CreateView>(ParseStatement("CREATE VIEW v AS SELECT /* é */ 1 -- end\n;").node).text,
            "SELECT /* é */ 1");
  const Statement statement = ParseStatement("PREPARE p FROM EXPLAIN SELECT ? LIMIT ?");
  EXPECT_EQ(std::get<Prepare>(statement.node).text, "EXPLAIN SELECT ? LIMIT ?");
  EXPECT_EQ(std::get<Prepare>(statement.node).statement->parameter_count, 2);
  EXPECT_EQ(statement.parameter_count, 0);
}

TEST(Parser, SaysWhereAndWhatIsWrong) {
  for (const auto& [text, start] : Cases{
           {"SELECT 'é',\n  'é' +", "SYNTAX_ERROR 2:8 Found the end of the statement but expected an expression"},
           {"SELECT 1 FROM t GROUP a", "SYNTAX_ERROR 1:23 Found 'a' but expected BY"},
           {"SELECT 1 = 1 = true", "SYNTAX_ERROR 1:14 Found '='"},
           {"SELECT 'a", "SYNTAX_ERROR 1:8 This string is never closed"},
           {"SELECT 1 /* a", "SYNTAX_ERROR 1:10 This comment is never closed"},
           {"SELECT 1x", "SYNTAX_ERROR 1:8 '1x' is not a number"},
           {"SELECT X'123'", "SYNTAX_ERROR 1:8 A binary literal"},
           {R"(SELECT U&'\D800')", "SYNTAX_ERROR 1:8 Invalid Unicode escape"},
           {"SELECT 'a\xC3'", "SYNTAX_ERROR 1:10 The text is not valid UTF-8"},
           {"SELECT 1; SELECT 2", "SYNTAX_ERROR 1:11 Found 'SELECT' but expected the end of the statement"},
           {"CREATE USER a PASSWORD 'secret'", "SYNTAX_ERROR 1:15"},
           {"ALTER USER a WITH 'secret'", "SYNTAX_ERROR 1:19 Found a string but expected PASSWORD"},
           {"TABLE t UNION SELECT * FROM t MATCH_RECOGNIZE (PATTERN (^a|b$))", "NOT_SUPPORTED 1:31 MATCH_RECOGNIZE"},
           {"CREATE MATERIALIZED VIEW v AS SELECT 1", "NOT_SUPPORTED 1:8 MATERIALIZED VIEW is not supported"},
       }) {
    EXPECT_THAT(Outcome(text), StartsWith(start));
  }
}

TEST(Parser, SuggestsWhatWasMeant) {
  for (const auto& [text, hint] : Cases{
           {"SELCT 1", "Did you mean 'SELECT'?"},
           {"SELECT a FORM t", "Did you mean 'FROM'?"},
           {"SELECT a FROM t wher a = 1", "Did you mean 'WHERE'?"},
           {"DROP TABLE IF EXIST t", "Did you mean 'EXISTS'?"},
           {"CREATE lake.sales", "Did you mean 'CREATE SCHEMA lake.sales'?"},
           {"SELECT * FROM t$files", "double quotes"},
           {"CREATE TABLE t (order int)", "ORDER is reserved"},
       }) {
    EXPECT_THAT(Outcome(text), HasSubstr(hint));
  }
}

TEST(Parser, RefusesEveryKindOfDeepTree) {
  constexpr int kCount = 20 * kMaxDepth;
  for (const std::string& text : {
           "SELECT " + Repeat("(", kCount),
           "SELECT " + Repeat("NOT ", kCount),
           "SELECT " + Repeat("- ", kCount),
           "SELECT " + Repeat("ARRAY[", kCount),
           "SELECT " + Repeat("CASE ", kCount),
           "SELECT " + Repeat("x -> ", kCount),
           "SELECT a" + Repeat(" + a", kCount),
           "SELECT a" + Repeat("[1]", kCount),
           "SELECT a" + Repeat(".a", kCount),
           "SELECT " + Repeat("(", 50) + "a" + Repeat(Repeat(" || a", 50) + ")", 50),
           "SELECT CAST(a AS int" + Repeat(" ARRAY", kCount),
           "SELECT CAST(a AS " + Repeat("ARRAY<", kCount),
           "SELECT 1 FROM t" + Repeat(", t", kCount),
           "SELECT 1 FROM t" + Repeat(" JOIN t", kCount),
           "SELECT 1 FROM t" + Repeat(" CROSS JOIN t", kCount),
           "TABLE t" + Repeat(" UNION TABLE t EXCEPT TABLE t", kCount),
           "WITH " + Repeat("a AS (TABLE a), ", kCount),
           Repeat("EXPLAIN ", kCount),
       }) {
    EXPECT_THAT(Outcome(text), StartsWith("STACK_OVERFLOW")) << text.substr(0, 40);
  }
  EXPECT_THAT(Outcome(std::string(kMaxStatementBytes + 1, ' ')), StartsWith("QUERY_TEXT_TOO_LARGE"));
}

TEST(Parser, TakesLongListsAndOrdinaryNesting) {
  for (const std::string& text : {
           "INSERT INTO t VALUES (0, '', NULL)" + Repeat(", (1, 'text', DATE '2024-01-31')", 10'000),
           "SELECT a" + Repeat(" OR a = 1", 5'000),
           "TABLE t" + Repeat(" UNION ALL TABLE t", 5'000),
           "SELECT a" + Repeat(" + a", 400),
           Repeat("SELECT * FROM (", 100) + "TABLE t" + Repeat(")", 100),
           "SELECT " + Repeat("(", 200) + "(SELECT 1)" + Repeat(" + 1)", 200),
       }) {
    EXPECT_EQ(Outcome(text), "parsed") << text.substr(0, 40);
  }
}

TEST(Parser, BlamesTheTextForWhateverDamageItHas) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int round = 0; round < 3'000; ++round) {
    const std::string_view first = kValid[random() % kValid.size()];
    const std::string_view second = round % 2 == 0 ? first : kValid[random() % kValid.size()];
    const std::string text =
        fmt::format("{}{}", first.substr(0, random() % first.size()), second.substr(random() % second.size()));
    EXPECT_THAT(Outcome(text), ::testing::AnyOf("parsed", StartsWith("SYNTAX_ERROR"), StartsWith("NOT_SUPPORTED")))
        << text;
  }
}

TEST(Names, AreQuotedOnlyWhenTheyMustBe) {
  for (const auto& [name, text] : Cases{{"_a1", "_a1"},
                                        {"limit", "limit"},
                                        {"order", R"("order")"},
                                        {"1a", R"("1a")"},
                                        {"Big", R"("Big")"},
                                        {R"(a"b)", R"("a""b")"}}) {
    EXPECT_EQ(QuoteIfNeeded(name), text);
    EXPECT_EQ(ParseQualifiedName(text).parts.at(0).text, name);
  }
}

}  // namespace
}  // namespace varve::sql
