// The choice of statement, and all statements but queries and definitions.

#include <array>
#include <utility>

#include "sql/grammar/grammar.h"

namespace varve::sql {
namespace {

using Node = Statement::Node;

Node ReadInsert(Cursor& in) {
  in.Refuse({"OVERWRITE"});
  in.Expect("INTO");
  Insert insert{ReadTarget(in)};
  if (!in.Is("( (") && !StartsQuery(in, 1)) {
    insert.columns = AcceptColumnNames(in);
  }
  insert.query = ReadQuery(in);
  return insert;
}

Assignment ReadAssignment(Cursor& in) {
  Identifier column = ReadIdentifier(in);
  in.Expect("=");
  return {std::move(column), ReadExpression(in)};
}

Node ReadUpdate(Cursor& in) {
  TableReference target = ReadTarget(in);
  in.Expect("SET");
  return Update{std::move(target), ReadList(in, ReadAssignment), AcceptClause(in, "WHERE")};
}

Node ReadDelete(Cursor& in) {
  in.Expect("FROM");
  return Delete{ReadTarget(in), AcceptClause(in, "WHERE")};
}

MergeCase ReadMergeCase(Cursor& in) {
  MergeCase result{.position = in.position()};
  const bool matched = in.ExpectOne<bool>({{"WHEN MATCHED", true}, {"WHEN NOT MATCHED", false}});
  result.condition = AcceptClause(in, "AND");
  in.Expect("THEN");
  if (!matched) {
    result.action = MergeCase::Action::kInsert;
    in.Expect("INSERT");
    result.columns = AcceptColumnNames(in);
    in.Expect("VALUES");
    result.values = ReadListInParentheses(in, ReadExpression);
  } else if (in.Accept("DELETE")) {
    result.action = MergeCase::Action::kDelete;
  } else {
    in.Expect("UPDATE SET");
    for (Assignment& assignment : ReadList(in, ReadAssignment)) {
      result.columns.push_back(std::move(assignment.column));
      result.values.push_back(std::move(assignment.value));
    }
  }
  return result;
}

Node ReadMerge(Cursor& in) {
  in.Expect("INTO");
  Merge merge{ReadTarget(in), AcceptAlias(in)};
  in.Expect("USING");
  merge.source = ReadRelation(in);
  in.Expect("ON");
  merge.on = ReadExpression(in);
  do {
    merge.cases.push_back(ReadMergeCase(in));
  } while (in.Is("WHEN"));
  return merge;
}

Node ReadCopy(Cursor& in) {
  QueryPtr query = ReadQueryInParentheses(in);
  in.Expect("TO");
  return Copy{std::move(query), ReadString(in), AcceptProperties(in)};
}

/// The forms of SHOW that are about one named thing.
std::optional<Show::Kind> AcceptShowOfOne(Cursor& in) {
  using enum Show::Kind;
  if (const auto kind = in.AcceptOne<Show::Kind>({{"CREATE TABLE", kCreateTable},
                                                  {"CREATE VIEW", kCreateView},
                                                  {"CREATE CATALOG", kCreateCatalog},
                                                  {"CREATE SCHEMA", kCreateSchema},
                                                  {"COLUMNS FROM", kColumns},
                                                  {"COLUMNS IN", kColumns}})) {
    return kind;
  }
  const auto kind =
      in.AcceptOne<Show::Kind>({{"SNAPSHOTS", kSnapshots}, {"LOG", kLog}, {"BRANCHES", kBranches}, {"TAGS", kTags}});
  if (kind) {
    if (!in.Accept("FOR") && !in.Accept("FROM")) {
      in.Expect("IN");
    }
    in.Accept("TABLE");
  }
  return kind;
}

Node ReadShow(Cursor& in) {
  using enum Show::Kind;
  in.Refuse({"CREATE MATERIALIZED VIEW", "CREATE FUNCTION"});
  if (in.Accept("STATS")) {
    in.Expect("FOR");
    return ShowStats{in.Is("(") ? ReadQueryInParentheses(in) : ReadWholeTable(in)};
  }
  Show show;
  if (const std::optional<Show::Kind> kind = AcceptShowOfOne(in)) {
    show = {*kind, ReadName(in)};
  } else if (in.Accept("GRANTS")) {
    show.kind = kGrants;
    if (in.Accept("ON TABLE") || in.Accept("ON")) {
      show.name = ReadName(in);
    }
  } else {
    show.kind = in.ExpectOne<Show::Kind>({{"CATALOGS", kCatalogs},
                                          {"SCHEMAS", kSchemas},
                                          {"TABLES", kTables},
                                          {"DROPPED TABLES", kDroppedTables},
                                          {"FUNCTIONS", kFunctions},
                                          {"SESSION", kSession},
                                          {"ROLES", kRoles},
                                          {"CURRENT ROLES", kCurrentRoles},
                                          {"ROLE GRANTS", kRoleGrants}});
    if (show.kind != kCatalogs && show.kind != kSession && (in.Accept("FROM") || in.Accept("IN"))) {
      show.name = ReadName(in);
    }
  }
  if (show.kind <= kSession && in.Accept("LIKE")) {
    show.like = ReadString(in);
    if (in.Accept("ESCAPE")) {
      show.escape = ReadString(in);
    }
  }
  return show;
}

Node ReadDescribe(Cursor& in) {
  if (in.IsAny({"INPUT", "OUTPUT"}) && IsIdentifier(in.Peek(1))) {
    const bool output = in.ExpectOne<bool>({{"INPUT", false}, {"OUTPUT", true}});
    return DescribePrepared{ReadIdentifier(in), output};
  }
  return Show{Show::Kind::kColumns, ReadName(in)};
}

Statement ReadUncounted(Cursor& in);

Node ReadExplain(Cursor& in) {
  Explain explain{.analyze = in.Accept("ANALYZE")};
  if (explain.analyze) {
    in.Accept("VERBOSE");
  } else if (in.IsAny({"( TYPE", "( FORMAT"})) {
    in.Take();
    do {
      in.Refuse({"TYPE IO", "FORMAT JSON", "FORMAT GRAPHVIZ"});
      explain.validate_only |= in.ExpectOne<bool>(
          {{"TYPE VALIDATE", true}, {"TYPE LOGICAL", false}, {"TYPE DISTRIBUTED", false}, {"FORMAT TEXT", false}});
    } while (in.Accept(","));
    in.Expect(")");
  }
  explain.statement = std::make_shared<const Statement>(ReadUncounted(in));
  return explain;
}

Node ReadSet(Cursor& in) {
  in.Refuse({"PATH", "SESSION AUTHORIZATION"});
  if (in.Accept("TIME ZONE")) {
    return SetTimeZone{in.Accept("LOCAL") ? nullptr : ReadExpression(in)};
  }
  if (in.Accept("ROLE")) {
    const auto kind = in.AcceptOne<SetRole::Kind>({{"ALL", SetRole::Kind::kAll}, {"NONE", SetRole::Kind::kNone}});
    return kind ? SetRole{*kind} : SetRole{SetRole::Kind::kNamed, ReadIdentifier(in)};
  }
  in.Expect("SESSION");
  QualifiedName name = ReadName(in);
  in.Expect("=");
  return SetSession{std::move(name), ReadExpression(in)};
}

Node ReadStartTransaction(Cursor& in) {
  StartTransaction start;
  if (in.IsAny({"READ", "ISOLATION"})) {
    do {
      start.read_only |= in.ExpectOne<bool>({{"READ ONLY", true},
                                             {"READ WRITE", false},
                                             {"ISOLATION LEVEL READ UNCOMMITTED", false},
                                             {"ISOLATION LEVEL READ COMMITTED", false},
                                             {"ISOLATION LEVEL REPEATABLE READ", false},
                                             {"ISOLATION LEVEL SERIALIZABLE", false}});
    } while (in.Accept(","));
  }
  return start;
}

template <typename End>
Node ReadEndOfTransaction(Cursor& in) {
  in.Accept("WORK");
  return End{};
}

Node ReadPrepare(Cursor& in) {
  Prepare prepare{ReadIdentifier(in)};
  in.Expect("FROM");
  const Token& first = in.Peek();
  prepare.statement = std::make_shared<const Statement>(ReadStatement(in));
  prepare.text = in.TextFrom(first);
  return prepare;
}

Node ReadExecute(Cursor& in) {
  Execute execute;
  if (IsString(in.Peek(1)) && in.Accept("IMMEDIATE")) {
    execute.statement = ReadString(in);
  } else {
    execute.statement = ReadIdentifier(in);
  }
  if (in.Accept("USING")) {
    execute.parameters = ReadList(in, ReadExpression);
  }
  return execute;
}

Principal ReadPrincipal(Cursor& in) {
  using enum Principal::Kind;
  const auto kind =
      IsIdentifier(in.Peek(1)) ? in.AcceptOne<Principal::Kind>({{"USER", kUser}, {"ROLE", kRole}}) : std::nullopt;
  return {kind.value_or(kUnstated), ReadIdentifier(in)};
}

std::vector<Principal> ReadGrantees(Cursor& in, bool revoke) {
  in.Expect(revoke ? "FROM" : "TO");
  return ReadList(in, ReadPrincipal);
}

Privilege ReadPrivilege(Cursor& in) {
  using enum Privilege;
  return in.ExpectOne<Privilege>({{"SELECT", kSelect},
                                  {"INSERT", kInsert},
                                  {"UPDATE", kUpdate},
                                  {"DELETE", kDelete},
                                  {"CONNECT", kConnect},
                                  {"CREATE", kCreate},
                                  {"ADMIN", kAdmin}});
}

GrantPrivileges ReadGrantPrivileges(Cursor& in, bool revoke) {
  GrantPrivileges grant{.revoke = revoke, .grant_option = revoke && in.Accept("GRANT OPTION FOR")};
  if (!in.Accept("ALL PRIVILEGES") && !in.Accept("ALL")) {
    grant.privileges = ReadList(in, ReadPrivilege);
  }
  in.Expect("ON");
  if (in.Is("IN", 2) && in.Accept("BRANCH")) {
    grant.branch = ReadRefName(in);
    in.Expect("IN");
  }
  if (!in.Accept("TABLE") && !grant.branch && in.Accept("SCHEMA")) {
    grant.kind = ObjectKind::kSchema;
  }
  grant.name = ReadName(in);
  grant.grantees = ReadGrantees(in, revoke);
  grant.grant_option |= !revoke && in.Accept("WITH GRANT OPTION");
  return grant;
}

Node ReadGrant(Cursor& in, bool revoke) {
  // `admin` is both a privilege and a role; only privileges are followed by ON.
  size_t last = 0;
  while (in.Is(",", last + 1)) {
    last += 2;
  }
  if (in.Is("ON", last + 1) || in.IsAny({"ALL PRIVILEGES", "GRANT OPTION", "SELECT", "INSERT", "DELETE", "CREATE"})) {
    return ReadGrantPrivileges(in, revoke);
  }
  GrantRoles grant{.revoke = revoke, .admin_option = revoke && in.AcceptQuietly("ADMIN OPTION FOR")};
  grant.roles = ReadList(in, ReadIdentifier);
  grant.grantees = ReadGrantees(in, revoke);
  grant.admin_option |= !revoke && in.Accept("WITH ADMIN OPTION");
  in.Refuse({"GRANTED BY"});
  return grant;
}

/// Each rule starts after its opening words.
constexpr auto kStatements = std::to_array<std::pair<std::string_view, Node (*)(Cursor&)>>({
    {"INSERT", ReadInsert},
    {"UPDATE", ReadUpdate},
    {"DELETE", ReadDelete},
    {"MERGE", ReadMerge},
    {"TRUNCATE TABLE", [](Cursor& in) -> Node { return Truncate{ReadTarget(in)}; }},
    {"COPY", ReadCopy},
    {"CREATE", ReadCreate},
    {"ALTER", ReadAlter},
    {"DROP", ReadDrop},
    {"UNDROP TABLE", [](Cursor& in) -> Node { return Undrop{ReadName(in)}; }},
    {"COMMENT", ReadComment},
    {"ANALYZE", [](Cursor& in) -> Node { return Analyze{ReadTarget(in), AcceptProperties(in)}; }},
    {"CALL", [](Cursor& in) -> Node { return CallProcedure{ReadName(in), ReadArguments(in)}; }},
    {"SHOW", ReadShow},
    {"DESCRIBE", ReadDescribe},
    {"DESC", ReadDescribe},
    {"EXPLAIN", ReadExplain},
    {"USE", [](Cursor& in) -> Node { return Use{ReadName(in)}; }},
    {"SET", ReadSet},
    {"RESET SESSION", [](Cursor& in) -> Node { return SetSession{ReadName(in)}; }},
    {"START TRANSACTION", ReadStartTransaction},
    {"COMMIT", ReadEndOfTransaction<Commit>},
    {"ROLLBACK", ReadEndOfTransaction<Rollback>},
    {"PREPARE", ReadPrepare},
    {"EXECUTE", ReadExecute},
    {"DEALLOCATE PREPARE", [](Cursor& in) -> Node { return Deallocate{ReadIdentifier(in)}; }},
    {"GRANT", [](Cursor& in) { return ReadGrant(in, false); }},
    {"REVOKE", [](Cursor& in) { return ReadGrant(in, true); }},
});

/// Leaves the statement's parameters to be counted with those of the statement around it.
Statement ReadUncounted(Cursor& in) {
  const Cursor::Level level(in);
  const Position position = in.position();
  in.Refuse({"REFRESH MATERIALIZED VIEW", "DENY", "RESET SESSION AUTHORIZATION"});
  for (const auto& [opening, read] : kStatements) {
    if (in.Accept(opening)) {
      return {position, read(in)};
    }
  }
  return {position, ReadQuery(in)};
}

}  // namespace

Statement ReadStatement(Cursor& in) {
  Statement statement = ReadUncounted(in);
  statement.parameter_count = in.TakeParameterCount();
  return statement;
}

}  // namespace varve::sql
