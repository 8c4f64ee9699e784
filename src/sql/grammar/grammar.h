#pragma once

// The rules of the grammar that its files share. ReadX consumes an X or throws; AcceptX consumes one if it is next.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sql/grammar/cursor.h"
#include "sql/statement.h"

namespace varve::sql {

/// One or more, with commas between them.
template <typename Item>
std::vector<Item> ReadList(Cursor& in, Item (*read)(Cursor&)) {
  std::vector<Item> items;
  do {
    items.push_back(read(in));
  } while (in.Accept(","));
  return items;
}

template <typename Item>
std::vector<Item> ReadListInParentheses(Cursor& in, Item (*read)(Cursor&)) {
  in.Expect("(");
  std::vector<Item> items = ReadList(in, read);
  in.Expect(")");
  return items;
}

/// None or more, and then `closer`.
template <typename Item>
std::vector<Item> ReadListUntil(Cursor& in, std::string_view closer, Item (*read)(Cursor&)) {
  std::vector<Item> items = in.Is(closer) ? std::vector<Item>() : ReadList(in, read);
  in.Expect(closer);
  return items;
}

// terms.cpp
bool IsIdentifier(const Token& token);
bool IsNumber(const Token& token);
bool IsString(const Token& token);
Identifier ReadIdentifier(Cursor& in);
QualifiedName ReadName(Cursor& in);
/// `(a, b)`, or nothing.
std::vector<Identifier> AcceptColumnNames(Cursor& in);
/// A branch or tag, as a string or as a name in any kind of quotes or none.
std::string ReadRefName(Cursor& in);
std::string ReadString(Cursor& in);
int64_t ReadInteger(Cursor& in);
ExpressionPtr MakeLiteral(Position position, Literal::Kind kind, std::string text);
/// Literals of every kind, and parameters. Null if none is next.
ExpressionPtr AcceptLiteral(Cursor& in);
TypeName ReadType(Cursor& in);
/// A type, perhaps with a name before it.
TypeName ReadRowField(Cursor& in);

// expressions.cpp
ExpressionPtr ReadExpression(Cursor& in);
/// An expression with no comparison or logic outside parentheses.
ExpressionPtr ReadValue(Cursor& in);
/// The expression after `keyword`, or null if that is not next.
ExpressionPtr AcceptClause(Cursor& in, std::string_view keyword);

// calls.cpp
ExpressionPtr MakeCall(Position position, std::string name, std::vector<ExpressionPtr> arguments);
/// What follows a function's name.
ExpressionPtr ReadCall(Cursor& in, QualifiedName name);
/// A function that has syntax of its own, or null.
ExpressionPtr AcceptSpecialCall(Cursor& in);
std::vector<SortItem> AcceptOrderBy(Cursor& in);
Window ReadWindow(Cursor& in);
/// DISTINCT or ALL: whether it was DISTINCT.
bool AcceptDistinct(Cursor& in);

// json_calls.cpp
ExpressionPtr AcceptJsonCall(Cursor& in);

// queries.cpp
/// Whether a query begins `ahead` tokens on. One that is only wrapped in parentheses does not count.
bool StartsQuery(const Cursor& in, size_t ahead);
QueryPtr ReadQuery(Cursor& in);
QueryPtr ReadQueryInParentheses(Cursor& in);
/// What follows the keyword in `TABLE t`.
QueryPtr ReadWholeTable(Cursor& in);
RelationPtr ReadRelation(Cursor& in);
std::optional<Identifier> AcceptAlias(Cursor& in);
/// A name, perhaps with `@branch`.
TableReference ReadTarget(Cursor& in);
std::optional<VersionClause> AcceptVersionClause(Cursor& in);
/// With their parentheses.
std::vector<Argument> ReadArguments(Cursor& in);

// definitions.cpp. Each of the first four starts after its keyword.
Statement::Node ReadCreate(Cursor& in);
Statement::Node ReadDrop(Cursor& in);
Statement::Node ReadAlter(Cursor& in);
Statement::Node ReadComment(Cursor& in);
/// `WITH (name = value, ...)`, or nothing.
std::vector<Property> AcceptProperties(Cursor& in);

// statements.cpp
Statement ReadStatement(Cursor& in);

}  // namespace varve::sql
