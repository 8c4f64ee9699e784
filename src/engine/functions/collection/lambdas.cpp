// Functions of arrays and maps that take lambdas.

#include <algorithm>
#include <array>

#include "base/error.h"
#include "engine/functions/closure.h"
#include "engine/functions/collections.h"
#include "engine/functions/comparison.h"
#include "engine/functions/families.h"

namespace varve::engine {
namespace {

/// A function of one array or map that is not NULL, and one lambda.
using OverItems = Value (*)(const Items& items, Closure& lambda, const CallSite& site);

template <OverItems kFunction>
Term LowerOverItems(Invocation& call) {
  return ApplyHigherOrder(call, [](std::span<const Value> values, std::span<Closure> lambdas, const CallSite& site) {
    return values[0].is_null() ? Value() : kFunction(values[0].items(), lambdas[0], site);
  });
}

template <HigherOrder kFunction>
Term Lower(Invocation& call) {
  return ApplyHigherOrder(call, kFunction);
}

Value Transform(const Items& items, Closure& lambda, const CallSite& /*site*/) { return lambda.Map(items); }

/// Keeps elements of an array, or entries of a map.
Value Filter(const Items& items, Closure& lambda, const CallSite& site) {
  const size_t width = site.result.children.size();
  const Items verdicts = lambda.Map(items);
  Items kept;
  for (size_t i = 0; i < items.size(); ++i) {
    if (verdicts[i / width] == Value(true)) {
      kept.push_back(items[i]);
    }
  }
  return kept;
}

/// The lambda's verdicts, at least up to the first that is `decisive`. Elements after that one cannot make it fail.
Items VerdictsUntil(bool decisive, const Items& items, Closure& lambda) {
  try {
    return lambda.Map(items);
  } catch (const std::exception&) {
    Items verdicts;
    for (size_t i = 0; i < items.size() && (i == 0 || verdicts.back() != Value(decisive)); ++i) {
      verdicts.push_back(lambda({&items[i], 1}));
    }
    return verdicts;
  }
}

/// `kAnswer` if some verdict is `kDecisive`, else NULL if some is NULL, else the opposite.
template <bool kDecisive, bool kAnswer>
Value Match(const Items& items, Closure& lambda, const CallSite& /*site*/) {
  const Items verdicts = VerdictsUntil(kDecisive, items, lambda);
  if (std::ranges::contains(verdicts, Value(kDecisive))) {
    return kAnswer;
  }
  return std::ranges::any_of(verdicts, &Value::is_null) ? Value() : Value(!kAnswer);
}

/// A merge sort, which unlike the library's sorts is safe with a comparator that contradicts itself.
Value Sort(const Items& items, Closure& comparator, const CallSite& site) {
  if (items.size() < 2) {
    return items;
  }
  const auto middle = items.begin() + (std::ssize(items) / 2);
  const Value left = Sort(Items(items.begin(), middle), comparator, site);
  const Value right = Sort(Items(middle, items.end()), comparator, site);
  Items merged;
  std::ranges::merge(left.items(), right.items(), std::back_inserter(merged), [&](const Value& a, const Value& b) {
    const Value order = comparator(std::array{a, b});
    if (order.is_null() || std::abs(order.integer()) > 1) {
      Fail(ErrorKind::kInvalidFunctionArgument, "Lambda comparator must return either -1, 0, or 1");
    }
    return order.integer() < 0;
  });
  return merged;
}

Value Reduce(std::span<const Value> values, std::span<Closure> lambdas, const CallSite& /*site*/) {
  if (values[0].is_null()) {
    return {};
  }
  Value state = values[1];
  for (const Value& item : values[0].items()) {
    state = lambdas[0](std::array{std::move(state), item});
  }
  return lambdas[1]({&state, 1});
}

Value ZipWith(std::span<const Value> arrays, std::span<Closure> lambdas, const CallSite& /*site*/) {
  if (arrays[0].is_null() || arrays[1].is_null()) {
    return {};
  }
  Items pairs(2 * std::max(arrays[0].items().size(), arrays[1].items().size()));
  for (size_t side = 0; side < 2; ++side) {
    for (size_t i = 0; i < arrays[side].items().size(); ++i) {
      pairs[(2 * i) + side] = arrays[side].items()[i];
    }
  }
  return lambdas[0].Map(pairs);
}

/// The entries, with the lambda's results in place of their keys (0) or their values (1).
Items Replaced(Items entries, size_t side, Closure& lambda) {
  Items results = lambda.Map(entries);
  for (size_t i = 0; i < results.size(); ++i) {
    entries[(2 * i) + side] = std::move(results[i]);
  }
  return entries;
}

Value TransformKeys(const Items& entries, Closure& lambda, const CallSite& site) {
  return CheckedMap(site.result.children[0], Replaced(entries, 0, lambda));
}

Value TransformValues(const Items& entries, Closure& lambda, const CallSite& /*site*/) {
  return Replaced(entries, 1, lambda);
}

Value MapZipWith(std::span<const Value> maps, std::span<Closure> lambdas, const CallSite& site) {
  if (maps[0].is_null() || maps[1].is_null()) {
    return {};
  }
  ValueIndex keys(site.result.children[0]);
  Items triples;
  for (size_t side = 0; side < 2; ++side) {
    const Items& entries = maps[side].items();
    for (size_t i = 0; i < entries.size(); i += 2) {
      const auto [number, is_new] = keys.Add(entries[i]);
      if (is_new) {
        triples.insert(triples.end(), {entries[i], Value(), Value()});
      }
      triples[(3 * number) + 1 + side] = entries[i + 1];
    }
  }
  Items results = lambdas[0].Map(triples);
  Items entries;
  entries.reserve(2 * results.size());
  for (size_t i = 0; i < results.size(); ++i) {
    entries.push_back(std::move(triples[3 * i]));
    entries.push_back(std::move(results[i]));
  }
  return entries;
}

}  // namespace

void AddLambdaFunctions(FunctionList& list) {
  list.Add("transform", "(array(T), function(T, U)) -> array(U)", "Applies a function to each element",
           LowerOverItems<Transform>);
  list.Add("filter", "(array(T), function(T, boolean)) -> array(T)", "The elements that meet a condition",
           LowerOverItems<Filter>);
  constexpr std::string_view kMatch = "(array(T), function(T, boolean)) -> boolean";
  list.Add("any_match", kMatch, "Whether some element meets a condition", LowerOverItems<Match<true, true>>);
  list.Add("all_match", kMatch, "Whether every element meets a condition", LowerOverItems<Match<false, false>>);
  list.Add("none_match", kMatch, "Whether no element meets a condition", LowerOverItems<Match<true, false>>);
  list.Add("array_sort", "(array(T), function(T, T, integer)) -> array(T)",
           "Sorts the elements by a comparator that gives -1, 0 or 1", LowerOverItems<Sort>);
  list.Add("reduce", "(array(T), S, function(S, T, S), function(S, R)) -> R",
           "Folds the elements into a state, and makes a result of that", Lower<Reduce>);
  list.Add("zip_with", "(array(T), array(U), function(T, U, R)) -> array(R)",
           "Applies a function to the elements at each index", Lower<ZipWith>);

  list.Add("map_filter", "(map(K, V), function(K, V, boolean)) -> map(K, V)", "The entries that meet a condition",
           LowerOverItems<Filter>);
  list.Add("transform_keys", "(map(K, V), function(K, V, R)) -> map(R, V)", "Replaces each key by a function's result",
           LowerOverItems<TransformKeys>);
  list.Add("transform_values", "(map(K, V), function(K, V, R)) -> map(K, R)",
           "Replaces each value by a function's result", LowerOverItems<TransformValues>);
  list.Add("map_zip_with", "(map(K, V), map(K, W), function(K, V, W, R)) -> map(K, R)",
           "Applies a function to each key and its values in two maps", Lower<MapZipWith>);
}

}  // namespace varve::engine
