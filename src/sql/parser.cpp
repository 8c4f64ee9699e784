#include "sql/parser.h"

#include "sql/grammar/grammar.h"

namespace varve::sql {
namespace {

template <typename Node>
Node ParseWhole(std::string_view text, Node (*read)(Cursor&)) {
  Cursor in(text);
  Node node = read(in);
  in.ExpectEnd();
  return node;
}

}  // namespace

Statement ParseStatement(std::string_view text) { return ParseWhole(text, ReadStatement); }
QueryPtr ParseQuery(std::string_view text) { return ParseWhole(text, ReadQuery); }
ExpressionPtr ParseExpression(std::string_view text) { return ParseWhole(text, ReadExpression); }
TypeName ParseType(std::string_view text) { return ParseWhole(text, ReadType); }
QualifiedName ParseQualifiedName(std::string_view text) { return ParseWhole(text, ReadName); }

}  // namespace varve::sql
