// Operators, by precedence climbing, and the expressions that they join.

#include <array>
#include <utility>

#include "sql/grammar/grammar.h"

namespace varve::sql {
namespace {

/// From the loosest to the tightest.
enum class Precedence : uint8_t { kNone, kOr, kAnd, kNot, kPredicate, kConcat, kSum, kProduct, kSign, kTimeZone };

struct Infix {
  std::string_view phrase;
  Precedence precedence = Precedence::kNone;
  /// Left out where the phrase is more than a symbol between two operands.
  std::optional<Operator> op;
};

constexpr auto kInfixes = std::to_array<Infix>({
    {"OR", Precedence::kOr, Operator::kOr},
    {"AND", Precedence::kAnd, Operator::kAnd},
    {"=", Precedence::kPredicate, Operator::kEqual},
    {"<>", Precedence::kPredicate, Operator::kNotEqual},
    {"!=", Precedence::kPredicate, Operator::kNotEqual},
    {"<", Precedence::kPredicate, Operator::kLess},
    {"<=", Precedence::kPredicate, Operator::kLessOrEqual},
    {">", Precedence::kPredicate, Operator::kGreater},
    {">=", Precedence::kPredicate, Operator::kGreaterOrEqual},
    {"IS", Precedence::kPredicate},
    {"NOT", Precedence::kPredicate},
    {"IN", Precedence::kPredicate},
    {"LIKE", Precedence::kPredicate},
    {"BETWEEN", Precedence::kPredicate},
    {"||", Precedence::kConcat},
    {"+", Precedence::kSum, Operator::kAdd},
    {"-", Precedence::kSum, Operator::kSubtract},
    {"*", Precedence::kProduct, Operator::kMultiply},
    {"/", Precedence::kProduct, Operator::kDivide},
    {"%", Precedence::kProduct, Operator::kModulus},
    {"AT TIME ZONE", Precedence::kTimeZone, Operator::kAtTimeZone},
});

Infix NextInfix(const Cursor& in) {
  // Long lists of values come this way for each one.
  if (in.Is(",") || in.Is(")")) {
    return {};
  }
  for (const Infix& infix : kInfixes) {
    if (in.Is(infix.phrase)) {
      return infix;
    }
  }
  return {};
}

ExpressionPtr ReadTighterThan(Cursor& in, Precedence floor);

ExpressionPtr MakeOperation(Position position, Operator op, std::vector<ExpressionPtr> operands) {
  return MakeExpression(position, Operation{op, std::move(operands)});
}

ExpressionPtr ReadCase(Cursor& in, Position position) {
  Case node;
  if (!in.Is("WHEN")) {
    node.operand = ReadExpression(in);
  }
  in.Expect("WHEN");
  do {
    ExpressionPtr when = ReadExpression(in);
    in.Expect("THEN");
    node.branches.push_back({std::move(when), ReadExpression(in)});
  } while (in.Accept("WHEN"));
  node.otherwise = AcceptClause(in, "ELSE");
  in.Expect("END");
  return MakeExpression(position, std::move(node));
}

ExpressionPtr ReadCast(Cursor& in, Position position) {
  Cast cast{.is_try = in.Is("TRY_CAST")};
  in.Take();
  in.Expect("(");
  cast.operand = ReadExpression(in);
  in.Expect("AS");
  cast.type = ReadType(in);
  in.Expect(")");
  return MakeExpression(position, std::move(cast));
}

ExpressionPtr ReadLambda(Cursor& in, Position position) {
  Lambda lambda;
  lambda.parameters = in.AcceptQuietly("(") ? ReadListUntil(in, ")", ReadIdentifier) : std::vector{ReadIdentifier(in)};
  in.Expect("->");
  lambda.body = ReadExpression(in);
  return MakeExpression(position, std::move(lambda));
}

ExpressionPtr ReadParenthesized(Cursor& in, Position position) {
  if (StartsQuery(in, 1)) {
    return MakeExpression(position, Subquery{Subquery::Kind::kScalar, ReadQueryInParentheses(in)});
  }
  std::vector<ExpressionPtr> items = ReadListInParentheses(in, ReadExpression);
  return items.size() == 1 ? items.front() : MakeOperation(position, Operator::kRow, std::move(items));
}

ExpressionPtr ReadColumn(Cursor& in) {
  const Position position = in.position();
  return MakeExpression(position, ColumnReference{ReadName(in)});
}

ExpressionPtr ReadNameOrCall(Cursor& in, Position position) {
  if (!IsIdentifier(in.Peek())) {
    in.Unexpected("an expression");
  }
  QualifiedName name = ReadName(in);
  return in.Is("(") ? ReadCall(in, std::move(name)) : MakeExpression(position, ColumnReference{std::move(name)});
}

ExpressionPtr ReadPrimary(Cursor& in) {
  if (ExpressionPtr literal = AcceptLiteral(in)) {
    return literal;
  }
  const Position position = in.position();
  if (in.Is("->", in.Peek().span + 1)) {
    return ReadLambda(in, position);
  }
  if (in.Is("(")) {
    return ReadParenthesized(in, position);
  }
  if (in.AcceptQuietly("CASE")) {
    return ReadCase(in, position);
  }
  if (in.IsAny({"CAST", "TRY_CAST ("})) {
    return ReadCast(in, position);
  }
  if (in.AcceptQuietly("EXISTS")) {
    return MakeExpression(position, Subquery{Subquery::Kind::kExists, ReadQueryInParentheses(in)});
  }
  if (in.AcceptQuietly("ARRAY [")) {
    return MakeOperation(position, Operator::kArray, ReadListUntil(in, "]", ReadExpression));
  }
  if (in.Is("ROW (")) {
    in.Take();
    return MakeOperation(position, Operator::kRow, ReadListInParentheses(in, ReadExpression));
  }
  if (in.AcceptQuietly("GROUPING (")) {
    return MakeOperation(position, Operator::kGrouping, ReadListUntil(in, ")", ReadColumn));
  }
  ExpressionPtr call = AcceptSpecialCall(in);
  return call ? call : ReadNameOrCall(in, position);
}

ExpressionPtr ReadPostfixed(Cursor& in) {
  ExpressionPtr base = ReadPrimary(in);
  while (in.Is("[") || (in.Is(".") && !in.Is(". *"))) {
    in.Sink();
    if (in.Take().text == ".") {
      base = MakeExpression(base->position, FieldAccess{base, ReadIdentifier(in)});
    } else {
      base = MakeOperation(base->position, Operator::kSubscript, {base, ReadValue(in)});
      in.Expect("]");
    }
  }
  return base;
}

ExpressionPtr ReadIs(Cursor& in, Position position, const ExpressionPtr& value) {
  if (in.Accept("NULL")) {
    return MakeOperation(position, Operator::kIsNull, {value});
  }
  in.Expect("DISTINCT FROM");
  return MakeOperation(position, Operator::kIsDistinctFrom, {value, ReadValue(in)});
}

ExpressionPtr ReadInLikeOrBetween(Cursor& in, Position position, const ExpressionPtr& value) {
  const auto op =
      in.ExpectOne<Operator>({{"IN", Operator::kIn}, {"LIKE", Operator::kLike}, {"BETWEEN", Operator::kBetween}});
  if (op == Operator::kIn) {
    if (in.Is("(") && StartsQuery(in, 1)) {
      return MakeExpression(position, Subquery{Subquery::Kind::kAny, ReadQueryInParentheses(in), value});
    }
    std::vector<ExpressionPtr> operands = ReadListInParentheses(in, ReadExpression);
    operands.insert(operands.begin(), value);
    return MakeOperation(position, op, std::move(operands));
  }
  std::vector<ExpressionPtr> operands{value, ReadValue(in)};
  if (op == Operator::kBetween) {
    in.Expect("AND");
  }
  if (op == Operator::kBetween || in.Accept("ESCAPE")) {
    operands.push_back(ReadValue(in));
  }
  return MakeOperation(position, op, std::move(operands));
}

ExpressionPtr ReadWordPredicate(Cursor& in, Position position, const ExpressionPtr& value) {
  const bool is = in.AcceptQuietly("IS");
  const bool negated = in.Accept("NOT");
  ExpressionPtr predicate = is ? ReadIs(in, position, value) : ReadInLikeOrBetween(in, position, value);
  return negated ? MakeOperation(position, Operator::kNot, {predicate}) : predicate;
}

ExpressionPtr ReadInfix(Cursor& in, const Infix& infix, const ExpressionPtr& left) {
  const Position position = in.position();
  if (infix.precedence == Precedence::kPredicate && !infix.op) {
    return ReadWordPredicate(in, position, left);
  }
  in.Expect(infix.phrase);
  if (!infix.op) {
    return MakeCall(position, "concat", {left, ReadTighterThan(in, infix.precedence)});
  }
  if (infix.precedence == Precedence::kPredicate && in.IsAny({"ALL (", "ANY (", "SOME ("})) {
    const Subquery::Kind kind = in.Is("ALL") ? Subquery::Kind::kAll : Subquery::Kind::kAny;
    in.Take();
    return MakeExpression(position, Subquery{kind, ReadQueryInParentheses(in), left, *infix.op});
  }
  std::vector<ExpressionPtr> operands{left};
  do {
    operands.push_back(ReadTighterThan(in, infix.precedence));
  } while (infix.precedence <= Precedence::kAnd && in.AcceptQuietly(infix.phrase));
  return MakeOperation(position, *infix.op, std::move(operands));
}

ExpressionPtr ReadTighterThan(Cursor& in, Precedence floor) {
  const Cursor::Level level(in);
  const Position position = in.position();
  // An operator may not bind tighter than the one before it, and predicates do not chain.
  Precedence ceiling = Precedence::kTimeZone;
  ExpressionPtr left;
  if (floor <= Precedence::kNot && in.AcceptQuietly("NOT")) {
    left = MakeOperation(position, Operator::kNot, {ReadTighterThan(in, Precedence::kNot)});
    ceiling = Precedence::kNot;
  } else if (in.Is("+") || (in.Is("-") && !IsNumber(in.Peek(1)))) {
    const Operator op = in.Take().text == "+" ? Operator::kPlus : Operator::kNegate;
    left = MakeOperation(position, op, {ReadTighterThan(in, Precedence::kSign)});
  } else {
    left = ReadPostfixed(in);
  }
  for (Infix infix = NextInfix(in); floor < infix.precedence && infix.precedence <= ceiling; infix = NextInfix(in)) {
    in.Sink();
    left = ReadInfix(in, infix, left);
    ceiling = infix.precedence == Precedence::kPredicate ? Precedence::kNot : infix.precedence;
  }
  return left;
}

}  // namespace

ExpressionPtr ReadExpression(Cursor& in) { return ReadTighterThan(in, Precedence::kNone); }

ExpressionPtr ReadValue(Cursor& in) { return ReadTighterThan(in, Precedence::kPredicate); }

ExpressionPtr AcceptClause(Cursor& in, std::string_view keyword) {
  return in.Accept(keyword) ? ReadExpression(in) : nullptr;
}

}  // namespace varve::sql
