#include "engine/functions/comparison.h"

#include <cmath>
#include <duckdb/planner/expression/bound_comparison_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <limits>

#include "analyzer/type_rules.h"
#include "base/error.h"
#include "engine/functions/bound.h"
#include "engine/functions/collections.h"
#include "engine/functions/constant_list.h"
#include "engine/functions/families.h"
#include "engine/value_text.h"

namespace varve::engine {
namespace {

using analyzer::Comparison;
using analyzer::Type;
using analyzer::TypeKind;
using duckdb::ExpressionType;

const Type kBoolean{TypeKind::kBoolean};
constexpr Int128 kZoneBits = 0xFFFF;

bool IsNan(const Value& value) { return std::holds_alternative<double>(value) && std::isnan(value.floating()); }

bool CarriesZone(const Type& type) {
  return (type.kind == TypeKind::kTimeWithZone || type.kind == TypeKind::kTimestampWithZone) && type.IsWide();
}

/// The type of the item at `index` of an array, a map or a row.
const Type& ItemType(const Type& type, size_t index) { return type.children[index % type.children.size()]; }

Items SortedByKey(const Type& map, const Items& items) {
  std::vector<const Value*> keys;
  for (size_t i = 0; i < items.size(); i += 2) {
    keys.push_back(&items[i]);
  }
  std::ranges::sort(keys, [&](const Value* a, const Value* b) { return Order(map.children[0], *a, *b) < 0; });
  Items sorted;
  sorted.reserve(items.size());
  for (const Value* key : keys) {
    sorted.insert(sorted.end(), key, key + 2);
  }
  return sorted;
}

std::weak_ordering OrderOfItems(const Type& type, const Items& left, const Items& right) {
  for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    if (const auto order = Order(ItemType(type, i), left[i], right[i]); order != 0) {
      return order;
    }
  }
  return left.size() <=> right.size();
}

std::optional<bool> EqualItems(const Type& type, const Items& left, const Items& right) {
  if (left.size() != right.size()) {
    return false;
  }
  std::optional<bool> result = true;
  for (size_t i = 0; i < left.size(); ++i) {
    const std::optional<bool> equal = Equal(ItemType(type, i), left[i], right[i]);
    if (equal == false) {
      return false;
    }
    if (!equal) {
      result.reset();
    }
  }
  return result;
}

/// The order of `<`, which does not place NaN, and refuses to place a NULL inside an array or a row.
std::partial_ordering OrderOfOperators(const Type& type, const Value& left, const Value& right) {
  if (!IsNested(type)) {
    return IsNan(left) || IsNan(right) ? std::partial_ordering::unordered : Order(type, left, right);
  }
  const Items& a = left.items();
  const Items& b = right.items();
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (a[i].is_null() || b[i].is_null()) {
      Fail(ErrorKind::kNotSupported, "{}",
           type.kind == TypeKind::kArray ? "ARRAY comparison not supported for arrays with null elements"
                                         : "ROW comparison not supported for fields with null elements");
    }
    if (const auto order = OrderOfOperators(ItemType(type, i), a[i], b[i]); order != 0) {
      return order;
    }
  }
  return a.size() <=> b.size();
}

Value KeyOf(const Type& type, const Value& value) {
  if (value.is_null() || !NeedsKey(type)) {
    return value;
  }
  if (!IsNested(type)) {
    return value.unscaled() & ~kZoneBits;
  }
  Items items = type.kind == TypeKind::kMap ? SortedByKey(type, value.items()) : value.items();
  for (size_t i = 0; i < items.size(); ++i) {
    items[i] = KeyOf(ItemType(type, i), items[i]);
  }
  return items;
}

/// Appends a mark for each floating zero in `value` that tells its sign.
void MarkZeros(const Type& type, const Value& value, std::string& marks) {
  if (const auto* number = std::get_if<double>(&value); number != nullptr && *number == 0) {
    marks += std::signbit(*number) ? '-' : '+';
  } else if (const auto* items = std::get_if<Items>(&value)) {
    for (size_t i = 0; i < items->size(); ++i) {
      MarkZeros(ItemType(type, i), (*items)[i], marks);
    }
  }
}

/// Tells apart values that are not distinct, but differ in the sign of a zero.
Term NegativeZeros(Invocation& call) {
  static const Kernel plain([](double number) { return int64_t{number == 0 && std::signbit(number) ? 1 : 0}; });
  static const Kernel nested([](const CallSite& site) {
    return [&type = site.arguments[0]](const Value& value) {
      std::string marks;
      MarkZeros(type, KeyOf(type, value), marks);
      return marks;
    };
  });
  return call.Run((IsNested(call.arguments[0].type()) ? nested : plain).NeverFails());
}

bool IsOrdering(Comparison comparison) {
  return comparison != Comparison::kEqual && comparison != Comparison::kNotEqual && comparison != Comparison::kDistinct;
}

Term Native(Builder& builder, Comparison comparison, Term left, Term right) {
  const auto key = IsOrdering(comparison) ? SortingKey : GroupingKey;
  return {kBoolean, duckdb::BoundComparisonExpression::Create(ComparisonOperator(comparison),
                                                              ToBound(key(builder, std::move(left))),
                                                              ToBound(key(builder, std::move(right))))};
}

/// Trino's answer for any type, but opaque to the optimizer.
Term ByKernel(Builder& builder, Comparison comparison, Term left, Term right) {
  static const Kernel equal([](const CallSite& site) {
    return [&type = site.arguments[0]](const Value& a, const Value& b) { return Equal(type, a, b); };
  });
  static const Kernel less([](const CallSite& site) {
    return [&type = site.arguments[0]](const Value& a, const Value& b) { return OrderOfOperators(type, a, b) < 0; };
  });
  static const Kernel at_most([](const CallSite& site) {
    return [&type = site.arguments[0]](const Value& a, const Value& b) { return OrderOfOperators(type, a, b) <= 0; };
  });
  if (comparison == Comparison::kGreater || comparison == Comparison::kGreaterOrEqual) {
    std::swap(left, right);
  }
  Terms operands = TermsOf(std::move(left), std::move(right));
  if (comparison == Comparison::kLess || comparison == Comparison::kGreater) {
    return builder.Apply("less", less, kBoolean, std::move(operands));
  }
  if (IsOrdering(comparison)) {
    return builder.Apply("less_or_equal", at_most, kBoolean, std::move(operands));
  }
  Term result = builder.Apply("equal", equal.NeverFails(), kBoolean, std::move(operands));
  return comparison == Comparison::kEqual ? std::move(result) : builder.Not(std::move(result));
}

bool CanRepeat(const Term& term) { return term.constant() != nullptr || !term.expression()->IsVolatile(); }

bool MayBeNan(const Term& term) { return term.constant() == nullptr || IsNan(*term.constant()); }

Kernel FloatingKernel(Comparison comparison) {
  switch (comparison) {
    case Comparison::kEqual:
      return Kernel([](double a, double b) { return a == b; });
    case Comparison::kNotEqual:
      return Kernel([](double a, double b) { return a != b; });
    case Comparison::kGreater:
      return Kernel([](double a, double b) { return a > b; });
    default:
      return Kernel([](double a, double b) { return a >= b; });
  }
}

/// DuckDB puts NaN above infinity and equal to itself. So its answer is right unless the side that is claimed to be the
/// greater one is NaN.
Term CompareFloating(Builder& builder, Comparison comparison, Term left, Term right, bool null_is_false) {
  if (comparison == Comparison::kLess || comparison == Comparison::kLessOrEqual) {
    const Comparison mirrored = comparison == Comparison::kLess ? Comparison::kGreater : Comparison::kGreaterOrEqual;
    return CompareFloating(builder, mirrored, std::move(right), std::move(left), null_is_false);
  }
  if (!MayBeNan(left) || (!IsOrdering(comparison) && !MayBeNan(right))) {
    return Native(builder, comparison, std::move(left), std::move(right));
  }
  const Type type = left.type();
  if (!MayBeNan(right) && !right.constant()->is_null() && CanRepeat(left)) {
    // Two plain comparisons, both of which can reach the scan.
    Term is_number = Native(builder, Comparison::kLessOrEqual, left, {type, std::numeric_limits<double>::infinity()});
    return builder.And(TermsOf(Native(builder, comparison, std::move(left), std::move(right)), std::move(is_number)));
  }
  if (null_is_false && comparison != Comparison::kNotEqual) {
    // Still a comparison, as a join needs.
    static const Kernel unless_nan([](double x) { return std::isnan(x) ? std::nullopt : std::optional(x); });
    Term number = builder.Apply("unless_nan", unless_nan.NeverFails(), type, TermsOf(std::move(left)));
    return Native(builder, comparison, std::move(number), std::move(right));
  }
  const std::string_view name = comparison == Comparison::kEqual      ? "equal"
                                : comparison == Comparison::kNotEqual ? "not_equal"
                                : comparison == Comparison::kGreater  ? "greater"
                                                                      : "greater_or_equal";
  return builder.Apply(name, FloatingKernel(comparison).NeverFails(), kBoolean,
                       TermsOf(std::move(left), std::move(right)));
}

/// The fields of a row that is a constant or is built on the spot, unless one of them is random or can fail.
std::optional<Terms> FieldsOf(const Term& row) {
  const Type& type = row.type();
  if (type.kind != TypeKind::kRow) {
    return std::nullopt;
  }
  Terms fields;
  fields.reserve(type.children.size());
  if (const Value* constant = row.constant()) {
    for (size_t i = 0; i < type.children.size(); ++i) {
      fields.emplace_back(type.children[i], constant->is_null() ? Value() : constant->items()[i]);
    }
    return fields;
  }
  const duckdb::Expression& call = *row.expression();
  if (call.GetExpressionClass() != duckdb::ExpressionClass::BOUND_FUNCTION || call.IsVolatile() || call.CanThrow() ||
      call.Cast<duckdb::BoundFunctionExpression>().Function().GetName() != "row") {
    return std::nullopt;
  }
  for (const Bound& field : call.Cast<duckdb::BoundFunctionExpression>().GetChildren()) {
    fields.emplace_back(type.children[fields.size()], field->Copy());
  }
  return fields;
}

/// `(a, b) = (c, d)` as `a = c AND b = d`, which is quicker, and can reach the scan or make a join.
std::optional<Term> EqualByFields(Builder& builder, const Term& left, const Term& right, bool null_is_false) {
  std::optional<Terms> a = FieldsOf(left);
  std::optional<Terms> b = FieldsOf(right);
  if (!a || !b || (left.constant() != nullptr && right.constant() != nullptr)) {
    return std::nullopt;
  }
  for (size_t i = 0; i < a->size(); ++i) {
    Term& x = (*a)[i];
    x = null_is_false ? CompareToFilter(builder, Comparison::kEqual, std::move(x), std::move((*b)[i]))
                      : builder.Compare(Comparison::kEqual, std::move(x), std::move((*b)[i]));
  }
  return builder.And(*std::move(a));
}

template <bool kGreatest>
Term ExtremeOfArguments(Invocation& call) {
  const Type& type = call.result;
  Kernel of_two([](const CallSite& site) {
    return [&site](const Value& a, const Value& b) { return Extreme(site.result, std::array{a, b}, kGreatest); };
  });
  if (IsFloating(type)) {
    of_two = Kernel([](double a, double b) { return std::isnan(a) || (kGreatest ? b > a : b < a) ? b : a; });
  } else if (IsExactNumber(type) || type.kind == TypeKind::kDate || (type.HasTimeOfDay() && !CarriesZone(type))) {
    of_two = Kernel([](Int128 a, Int128 b) { return kGreatest ? std::max(a, b) : std::min(a, b); });
  } else if (type.kind == TypeKind::kVarchar) {
    of_two = Kernel([](std::string_view a, std::string_view b) { return kGreatest ? std::max(a, b) : std::min(a, b); });
  }
  Term result = call.Take(0);
  for (size_t i = 1; i < call.arguments.size(); ++i) {
    result = call.Apply(call.name, IsNested(type) ? of_two : of_two.NeverFails(), type,
                        TermsOf(std::move(result), call.Take(i)));
  }
  return result;
}

}  // namespace

void AddComparisonFunctions(FunctionList& list) {
  list.Add("greatest", "(T:orderable...) -> T", "The greatest of the values, or NULL if any is",
           ExtremeOfArguments<true>);
  list.Add("least", "(T:orderable...) -> T", "The least of the values, or NULL if any is", ExtremeOfArguments<false>);
  list.Add("$negative_zeros", "(any) -> varbinary", "", NegativeZeros).result_type = [](std::span<const Type> types) {
    return Type{IsNested(types[0]) ? TypeKind::kVarbinary : TypeKind::kTinyint};
  };
}

std::optional<bool> Equal(const Type& type, const Value& left, const Value& right) {
  if (left.is_null() || right.is_null()) {
    return std::nullopt;
  }
  if (const auto* integer = std::get_if<int64_t>(&left)) {
    return *integer == right.integer();
  }
  if (type.kind == TypeKind::kMap) {
    return EqualItems(type, SortedByKey(type, left.items()), SortedByKey(type, right.items()));
  }
  return IsNested(type) ? EqualItems(type, left.items(), right.items()) : OrderOfOperators(type, left, right) == 0;
}

std::weak_ordering Order(const Type& type, const Value& left, const Value& right) {
  if (left.is_null() || right.is_null()) {
    return left.is_null() <=> right.is_null();
  }
  if (const auto* integer = std::get_if<int64_t>(&left)) {
    return *integer <=> right.integer();
  }
  if (const auto* bytes = std::get_if<std::string>(&left)) {
    return type.kind == TypeKind::kChar ? Padded(*bytes, type.precision) <=> Padded(right.bytes(), type.precision)
                                        : *bytes <=> right.bytes();
  }
  if (const auto* number = std::get_if<double>(&left)) {
    return IsNan(left) || IsNan(right) ? IsNan(left) <=> IsNan(right) : std::weak_order(*number, right.floating());
  }
  if (const auto* wide = std::get_if<Int128>(&left)) {
    return CarriesZone(type) ? (*wide & ~kZoneBits) <=> (right.unscaled() & ~kZoneBits) : *wide <=> right.unscaled();
  }
  if (const auto* boolean = std::get_if<bool>(&left)) {
    return *boolean <=> right.boolean();
  }
  return type.kind == TypeKind::kMap
             ? OrderOfItems(type, SortedByKey(type, left.items()), SortedByKey(type, right.items()))
             : OrderOfItems(type, left.items(), right.items());
}

const Value& Extreme(const Type& type, std::span<const Value> values, bool greatest) {
  const Value* best = &values.front();
  for (const Value& value : values.subspan(1)) {
    if (Outranks(type, value, *best, greatest)) {
      best = &value;
    }
  }
  return *best;
}

bool ContainsNull(const Value& value) {
  const auto* items = std::get_if<Items>(&value);
  return value.is_null() || (items != nullptr && std::ranges::any_of(*items, ContainsNull));
}

std::pair<size_t, bool> ValueIndex::Add(const Value& value) {
  if (const std::optional<size_t> number = Find(value)) {
    return {*number, false};
  }
  if (size_ < first_.size()) {
    first_[size_] = &value;
  } else {
    if (numbers_.empty()) {
      for (const Value* earlier : first_) {
        numbers_.emplace(earlier, numbers_.size());
      }
    }
    numbers_.emplace(&value, size_);
  }
  return {size_++, true};
}

std::optional<size_t> ValueIndex::Find(const Value& value) const {
  for (size_t number = 0; numbers_.empty() && number < size_; ++number) {
    if (Order(*numbers_.key_comp().type, *first_[number], value) == 0) {
      return number;
    }
  }
  const auto entry = numbers_.find(&value);
  return entry == numbers_.end() ? std::nullopt : std::optional(entry->second);
}

bool NeedsKey(const Type& type) {
  return CarriesZone(type) || type.kind == TypeKind::kMap || std::ranges::any_of(type.children, NeedsKey);
}

Term GroupingKey(Builder& builder, Term term) {
  if (!NeedsKey(term.type())) {
    return term;
  }
  static const Kernel instant([](Int128 packed) { return packed & ~kZoneBits; });
  static const Kernel nested(
      [](const CallSite& site) { return [&site](const Value& value) { return KeyOf(site.result, value); }; });
  const Type type = term.type();
  return builder.Apply("key", (IsNested(type) ? nested : instant).NeverFails(), type, TermsOf(std::move(term)));
}

Term SortingKey(Builder& builder, Term term) {
  if (term.type().kind != TypeKind::kChar) {
    return GroupingKey(builder, std::move(term));
  }
  static const Kernel padded([](const CallSite& site) {
    return [length = site.arguments[0].precision](std::string_view text) { return Padded(text, length); };
  });
  return builder.Apply("padded", padded.NeverFails(), Type::Varchar(), TermsOf(std::move(term)));
}

Term InList(Builder& builder, Terms terms) {
  const Type type = terms[0].type();
  if (terms[0].constant() == nullptr &&
      std::ranges::all_of(terms, [](const Term& each) { return FieldsOf(each).has_value(); })) {
    Terms tests;
    std::transform(terms.begin() + 1, terms.end(), std::back_inserter(tests),
                   [&](const Term& item) { return builder.Compare(Comparison::kEqual, terms[0], item); });
    return builder.Or(std::move(tests));
  }
  // DuckDB would stop at the item that matches, and Trino computes them all.
  const auto needs_kernel = [&](const Term& item) {
    return (IsFloating(type) && MayBeNan(item)) || (item.constant() == nullptr && item.expression()->CanThrow());
  };
  if (IsNested(type) || std::any_of(terms.begin() + 1, terms.end(), needs_kernel)) {
    static const Kernel in([](const CallSite& site) {
      return [&type = site.arguments[0]](const Value& value, std::span<const Value> list) {
        std::optional<bool> found = false;
        for (size_t i = 0; i < list.size() && found != true; ++i) {
          if (const std::optional<bool> equal = Equal(type, value, list[i]); equal != false) {
            found = equal;
          }
        }
        return found;
      };
    });
    return builder.Apply("in", in.NeverFails(), kBoolean, std::move(terms));
  }
  for (Term& term : terms) {
    term = GroupingKey(builder, std::move(term));
  }
  if (const auto items = std::span(terms).subspan(1); terms[0].constant() == nullptr && IsLongConstantList(items)) {
    return InConstantList(std::move(terms[0]), items);
  }
  return MakeOperator(ExpressionType::COMPARE_IN, kBoolean, std::move(terms));
}

Term Builder::Compare(Comparison comparison, Term left, Term right) {
  if (comparison == Comparison::kEqual || comparison == Comparison::kNotEqual) {
    if (std::optional<Term> equal = EqualByFields(*this, left, right, false)) {
      return comparison == Comparison::kEqual ? *std::move(equal) : Not(*std::move(equal));
    }
  }
  if (comparison != Comparison::kDistinct && IsNested(left.type())) {
    return ByKernel(*this, comparison, std::move(left), std::move(right));
  }
  if (comparison != Comparison::kDistinct && IsFloating(left.type())) {
    return CompareFloating(*this, comparison, std::move(left), std::move(right), false);
  }
  return Native(*this, comparison, std::move(left), std::move(right));
}

Term CompareToFilter(Builder& builder, Comparison comparison, Term left, Term right) {
  if (comparison != Comparison::kDistinct && IsFloating(left.type())) {
    return CompareFloating(builder, comparison, std::move(left), std::move(right), true);
  }
  if (comparison != Comparison::kEqual || !IsNested(left.type()) || !CanRepeat(left) || !CanRepeat(right)) {
    return builder.Compare(comparison, std::move(left), std::move(right));
  }
  if (std::optional<Term> equal = EqualByFields(builder, left, right, true)) {
    return *std::move(equal);
  }
  Term hashable = Native(builder, comparison, left, right);
  return builder.And(TermsOf(std::move(hashable), builder.Compare(comparison, std::move(left), std::move(right))));
}

ExpressionType ComparisonOperator(Comparison comparison) {
  switch (comparison) {
    case Comparison::kEqual:
      return ExpressionType::COMPARE_EQUAL;
    case Comparison::kNotEqual:
      return ExpressionType::COMPARE_NOTEQUAL;
    case Comparison::kLess:
      return ExpressionType::COMPARE_LESSTHAN;
    case Comparison::kLessOrEqual:
      return ExpressionType::COMPARE_LESSTHANOREQUALTO;
    case Comparison::kGreater:
      return ExpressionType::COMPARE_GREATERTHAN;
    case Comparison::kGreaterOrEqual:
      return ExpressionType::COMPARE_GREATERTHANOREQUALTO;
    case Comparison::kDistinct:
      return ExpressionType::COMPARE_DISTINCT_FROM;
  }
  Bug("a comparison has a kind");
}

}  // namespace varve::engine
