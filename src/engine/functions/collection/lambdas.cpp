// Functions of arrays and maps that take lambdas, and work on one row at a time.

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

template <RowFunction kFunction>
Term Lower(Invocation& call) {
  return ApplyHigherOrder(call, kFunction);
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

Value TransformKeys(const Items& given, Closure& lambda, const CallSite& site) {
  Items keys = lambda.Map(given);
  Items entries = given;
  for (size_t i = 0; i < keys.size(); ++i) {
    entries[2 * i] = std::move(keys[i]);
  }
  return CheckedMap(site.result.children[0], std::move(entries));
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
  AddElementLambdas(list);
  list.Add("array_sort", "(array(T), function(T, T, integer)) -> array(T)",
           "Sorts the elements by a comparator that gives -1, 0 or 1", LowerOverItems<Sort>);
  list.Add("zip_with", "(array(T), array(U), function(T, U, R)) -> array(R)",
           "Applies a function to the elements at each index", Lower<ZipWith>);
  list.Add("transform_keys", "(map(K, V), function(K, V, R)) -> map(R, V)", "Replaces each key by a function's result",
           LowerOverItems<TransformKeys>);
  list.Add("map_zip_with", "(map(K, V), map(K, W), function(K, V, W, R)) -> map(K, R)",
           "Applies a function to each key and its values in two maps", Lower<MapZipWith>);
}

}  // namespace varve::engine
