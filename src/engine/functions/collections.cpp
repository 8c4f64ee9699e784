#include "engine/functions/collections.h"

#include <algorithm>

#include "base/error.h"
#include "engine/functions/bound.h"
#include "engine/functions/cast_value.h"
#include "engine/functions/comparison.h"
#include "engine/value_text.h"

namespace varve::engine {
namespace {

int CollectionDepth(const analyzer::Type& type) {
  int deepest = 0;
  for (const analyzer::Type& child : type.children) {
    deepest = std::max(deepest, CollectionDepth(child));
  }
  return deepest + (type.kind == analyzer::TypeKind::kArray || type.kind == analyzer::TypeKind::kMap ? 1 : 0);
}

}  // namespace

using analyzer::Type;
using analyzer::TypeKind;

std::weak_ordering Rank(const Type& type, const Value& left, const Value& right, bool nan_first) {
  if (nan_first && IsFloating(type)) {
    return Order(type, -right.floating(), -left.floating());
  }
  if (type.children.empty()) {
    return Order(type, left, right);
  }
  const Items& a = left.items();
  const Items& b = right.items();
  const bool is_array = type.kind == TypeKind::kArray;
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (a[i].is_null() || b[i].is_null()) {
      Fail(ErrorKind::kNotSupported, "{} comparison not supported for {} with null elements",
           is_array ? "ARRAY" : "ROW", is_array ? "arrays" : "fields");
    }
    if (const auto order = Rank(type.children[is_array ? 0 : i], a[i], b[i], nan_first); order != 0) {
      return order;
    }
  }
  return a.size() <=> b.size();
}

bool Outranks(const Type& type, const Value& left, const Value& right, bool greater) {
  const auto order = Rank(type, left, right, greater);
  return greater ? order > 0 : order < 0;
}

bool IsOrderedAlike(const Type& type) {
  return type.children.empty() && type.kind != TypeKind::kChar && !NeedsKey(type);
}

bool HasPlainEquality(const Type& type) { return type.children.empty() && !IsFloating(type) && !NeedsKey(type); }

Value CheckedMap(const Type& key, Items entries) {
  ValueIndex keys(key);
  for (size_t i = 0; i < entries.size(); i += 2) {
    if (entries[i].is_null()) {
      Fail(ErrorKind::kInvalidFunctionArgument, "map key cannot be null");
    }
    if (!keys.Add(entries[i]).second) {
      Fail(ErrorKind::kInvalidFunctionArgument, "Duplicate map keys ({}) are not allowed", ToText(key, entries[i]));
    }
  }
  return entries;
}

bool CanRepeatArguments(const Invocation& call) {
  return std::ranges::all_of(call.arguments, [](const Term& argument) {
    return argument.constant() != nullptr || !argument.expression()->IsVolatile();
  });
}

Term QuickOr(Invocation& call, Term quick, const Kernel& kernel) {
  // Each subscript of a chain would double the ones before it.
  constexpr int kDeepestRepeated = 3;
  const bool can_repeat = CollectionDepth(call.result) <= kDeepestRepeated && CanRepeatArguments(call);
  Term exact = call.Run(kernel);
  if (exact.constant() != nullptr || !can_repeat) {
    return exact;
  }
  return call.Coalesce(TermsOf(std::move(quick), std::move(exact)));
}

}  // namespace varve::engine
