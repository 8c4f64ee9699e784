#include "engine/functions/json/path_evaluator.h"

#include <algorithm>

namespace varve::engine::json {
namespace {

using analyzer::Type;
using analyzer::TypeKind;
using Op = sql::JsonPath::Op;

bool IsUsers(const Error& error) { return InfoOf(error.kind()).fault == Fault::kUser; }

Item ItemOf(Scalar scalar) { return {.scalar = std::move(scalar)}; }

Item LiteralOf(const sql::JsonPath::Step& literal) {
  const Value& value = literal.value;
  if (value.is_null()) {
    return NullItem();
  }
  if (std::holds_alternative<int64_t>(value)) {
    return ItemOf(Scalar::Integer(value.integer()));
  }
  if (std::holds_alternative<Int128>(value)) {
    return ItemOf({Type::Decimal(literal.precision, literal.scale), value});
  }
  if (std::holds_alternative<std::string>(value)) {
    return ItemOf({Type::Varchar(), value});
  }
  return ItemOf({{std::holds_alternative<bool>(value) ? TypeKind::kBoolean : TypeKind::kDouble}, value});
}

void AddChildren(const Node& node, Items& found) {
  for (const Node& child : node.items) {
    found.emplace_back(&child);
  }
}

void AddDescendants(const Node& node, std::string_view key, Items& found) {
  if (const Node* member = node.Find(key)) {
    found.emplace_back(member);
  }
  for (const Node& child : node.items) {
    AddDescendants(child, key, found);
  }
}

bool Satisfies(Op comparison, std::partial_ordering order) {
  switch (comparison) {
    case Op::kEqual:
      return order == 0;
    case Op::kNotEqual:
      return order != 0;
    case Op::kLess:
      return order < 0;
    case Op::kLessOrEqual:
      return order <= 0;
    case Op::kGreater:
      return order > 0;
    default:
      return order >= 0;
  }
}

/// One side of a comparison, sorted by what its items can be compared with.
struct Operand {
  explicit Operand(const Items& items) {
    for (const Item& item : items) {
      if (item.Is(Token::kNull) || item.IsContainer()) {
        (item.IsContainer() ? has_container : has_null) = true;
      } else {
        scalars.push_back(item.ToScalar());
      }
    }
  }

  bool HasOtherThanNull() const { return has_container || !scalars.empty(); }

  bool has_null = false;
  bool has_container = false;
  std::vector<std::optional<Scalar>> scalars;
};

}  // namespace

Item NullItem() {
  static const Node null;
  return {&null};
}

Items PathEvaluator::Run(const sql::JsonPath& path) {
  lax_ = path.lax;
  try {
    return Evaluate(path.root, {});
  } catch (const Error& error) {
    if (!IsUsers(error)) {
      throw;
    }
    Fail(ErrorKind::kPathEvaluationError, "JSON path evaluation failed: {}", error.what());
  }
}

Items PathEvaluator::Evaluate(const Step& step, const Scope& scope) {
  switch (step.op) {
    case Op::kLiteral:
      return {LiteralOf(step)};
    case Op::kDocument:
      return {{&document_}};
    case Op::kVariable:
      return std::ranges::find(variables_, step.name, &Variable::name)->items;
    case Op::kCurrent:
      if (scope.current == nullptr) {
        Fail(ErrorKind::kPathEvaluationError, "@ is outside any filter");
      }
      return {*scope.current};
    case Op::kLast:
      if (!scope.last) {
        Fail(ErrorKind::kPathEvaluationError, "last is outside any subscript");
      }
      return {ItemOf(Scalar::Integer(*scope.last))};
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMultiply:
    case Op::kDivide:
    case Op::kModulus: {
      const Scalar left = OnlyNumber(Unwrapped(step.operands[0], scope));
      return {ItemOf(Calculate(step.op, left, OnlyNumber(Unwrapped(step.operands[1], scope)), context_))};
    }
    default:
      break;
  }
  const bool takes_arrays =
      step.op == Op::kElements || step.op == Op::kDescendants || step.op == Op::kSize || step.op == Op::kType;
  Items found;
  for (const Item& item : takes_arrays ? Evaluate(step.operands[0], scope) : Unwrapped(step.operands[0], scope)) {
    Apply(step, item, scope, found);
  }
  return found;
}

Items PathEvaluator::Unwrapped(const Step& step, const Scope& scope) {
  Items items = Evaluate(step, scope);
  if (!lax_ || std::ranges::none_of(items, [](const Item& item) { return item.Is(Token::kArray); })) {
    return items;
  }
  Items unwrapped;
  for (Item& item : items) {
    if (item.Is(Token::kArray)) {
      AddChildren(*item.node, unwrapped);
    } else {
      unwrapped.push_back(std::move(item));
    }
  }
  return unwrapped;
}

Scalar PathEvaluator::OnlyNumber(const Items& items) const {
  if (items.size() != 1) {
    Fail(ErrorKind::kPathEvaluationError, "expected one number, but found {} items", items.size());
  }
  return items[0].ToNumber();
}

void PathEvaluator::Apply(const Step& step, const Item& item, const Scope& scope, Items& found) {
  switch (step.op) {
    case Op::kMember:
    case Op::kMembers:
      return AddMembers(step, item, found);
    case Op::kElements:
      return AddElements(step, item, scope, found);
    case Op::kKeyValue:
      return AddPairs(item, found);
    case Op::kDescendants:
      if (item.node != nullptr) {
        AddDescendants(*item.node, step.name, found);
      }
      return;
    case Op::kFilter:
      if (Test(step.operands[1], {&item, scope.last}).value_or(false)) {
        found.push_back(item);
      }
      return;
    case Op::kType:
      return found.push_back(ItemOf({Type::Varchar(), std::string(item.TypeName())}));
    case Op::kSize:
      if (!lax_ && !item.Is(Token::kArray)) {
        FailOnType("array", item);
      }
      return found.push_back(ItemOf(Scalar::Integer(item.Is(Token::kArray) ? std::ssize(item.node->items) : 1)));
    case Op::kDouble: {
      const std::optional<std::string> text = item.ToString();
      const Scalar source = text ? Scalar{Type::Varchar(), *text} : item.ToNumber();
      const Type type{TypeKind::kDouble};
      return found.push_back(ItemOf({type, CastValue(source.value, source.type, type, context_)}));
    }
    default:
      return found.push_back(ItemOf(Calculate(step.op, item.ToNumber())));
  }
}

void PathEvaluator::AddMembers(const Step& step, const Item& item, Items& found) const {
  if (!item.Is(Token::kObject)) {
    if (!lax_) {
      FailOnType("object", item);
    }
  } else if (step.op == Op::kMembers) {
    AddChildren(*item.node, found);
  } else if (const Node* member = item.node->Find(step.name)) {
    found.emplace_back(member);
  } else if (!lax_) {
    Fail(ErrorKind::kPathEvaluationError, "an object has no member '{}'", step.name);
  }
}

void PathEvaluator::AddElements(const Step& step, const Item& item, const Scope& scope, Items& found) {
  // In lax mode anything else counts as an array of one.
  const bool is_array = item.Is(Token::kArray);
  if (!is_array && !lax_) {
    FailOnType("array", item);
  }
  const int64_t last = is_array ? std::ssize(item.node->items) - 1 : 0;
  const auto add_range = [&](int64_t from, int64_t to) {
    for (int64_t i = std::max<int64_t>(from, 0); i <= std::min(to, last); ++i) {
      found.push_back(is_array ? Item{&item.node->items[i]} : item);
    }
  };
  if (step.operands.size() == 1 || (lax_ && last < 0)) {
    return add_range(0, last);
  }
  const Scope inner{scope.current, last};
  for (const Step& subscript : std::span(step.operands).subspan(1)) {
    const bool is_range = subscript.op == Op::kRange;
    const int64_t from = IndexOf(is_range ? subscript.operands[0] : subscript, inner);
    const int64_t to = is_range ? IndexOf(subscript.operands[1], inner) : from;
    if (!lax_ && (from < 0 || from > to || to > last)) {
      Fail(ErrorKind::kPathEvaluationError, "subscript [{} to {}] does not fit an array of size {}", from, to,
           last + 1);
    }
    add_range(from, to);
  }
}

int64_t PathEvaluator::IndexOf(const Step& step, const Scope& scope) {
  const Items items = Evaluate(step, scope);
  Scalar number = OnlyNumber(items);
  // A JSON fraction is cut off, but a SQL one is rounded.
  if (items[0].Is(Token::kFloat)) {
    number = Calculate(number.value.floating() < 0 ? Op::kCeiling : Op::kFloor, number);
  }
  return CastValue(number.value, number.type, {TypeKind::kBigint}, context_).integer();
}

void PathEvaluator::AddPairs(const Item& item, Items& found) {
  if (!item.Is(Token::kObject)) {
    FailOnType("object", item);
  }
  const Node id{.kind = Token::kInteger, .text = std::to_string(objects_seen_++), .key = "id"};
  for (const Node& member : item.node->items) {
    Node& pair = pairs_.emplace_back(Token::kObject);
    pair.items = {{.kind = Token::kString, .text = member.key, .key = "name"}, member, id};
    pair.items[1].key = "value";
    found.emplace_back(&pair);
  }
}

std::optional<bool> PathEvaluator::Test(const Step& predicate, const Scope& scope) {
  const std::vector<Step>& operands = predicate.operands;
  if (predicate.op == Op::kAnd || predicate.op == Op::kOr) {
    const bool decisive = predicate.op == Op::kOr;
    const std::optional<bool> left = Test(operands[0], scope);
    const std::optional<bool> right = left == decisive ? left : Test(operands[1], scope);
    return left || right == decisive ? right : std::nullopt;
  }
  if (predicate.op == Op::kNot || predicate.op == Op::kIsUnknown) {
    const std::optional<bool> truth = Test(operands[0], scope);
    return predicate.op == Op::kNot ? truth.transform(std::logical_not()) : !truth.has_value();
  }
  try {
    if (predicate.op == Op::kExists) {
      return !Evaluate(operands[0], scope).empty();
    }
    return predicate.op == Op::kStartsWith ? TestPrefix(predicate, scope) : TestComparison(predicate, scope);
  } catch (const Error& error) {
    if (!IsUsers(error)) {
      throw;
    }
    return std::nullopt;
  }
}

// True if any pair of items compares so. Lax mode stops at the first such pair; strict mode wants all comparable.
std::optional<bool> PathEvaluator::TestComparison(const Step& comparison, const Scope& scope) {
  const Operand left(Unwrapped(comparison.operands[0], scope));
  const Operand right(Unwrapped(comparison.operands[1], scope));
  if ((left.has_container && right.HasOtherThanNull()) || (right.has_container && left.HasOtherThanNull())) {
    return std::nullopt;
  }
  // Null equals null, differs from all else, and has no order.
  bool found = comparison.op == Op::kEqual && left.has_null && right.has_null;
  if (comparison.op == Op::kNotEqual) {
    found = (left.has_null && right.HasOtherThanNull()) || (right.has_null && left.HasOtherThanNull());
  }
  for (const std::optional<Scalar>& a : left.scalars) {
    for (const std::optional<Scalar>& b : right.scalars) {
      if (found && lax_) {
        return true;
      }
      const std::optional<std::partial_ordering> order = a && b ? Compare(*a, *b, context_) : std::nullopt;
      if (!order) {
        return std::nullopt;
      }
      found = found || Satisfies(comparison.op, *order);
    }
  }
  return found;
}

std::optional<bool> PathEvaluator::TestPrefix(const Step& test, const Scope& scope) {
  const Items prefixes = Evaluate(test.operands[1], scope);
  const std::optional<std::string> prefix = prefixes.size() == 1 ? prefixes[0].ToString() : std::nullopt;
  if (!prefix) {
    return std::nullopt;
  }
  bool found = false;
  for (const Item& item : Unwrapped(test.operands[0], scope)) {
    const std::optional<std::string> text = item.ToString();
    if (!text) {
      return std::nullopt;
    }
    found = found || text->starts_with(*prefix);
    if (found && lax_) {
      break;
    }
  }
  return found;
}

}  // namespace varve::engine::json
