#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "engine/functions/collections.h"
#include "engine/functions/comparison.h"
#include "engine/functions/families.h"
#include "engine/value_text.h"

namespace varve::engine {
namespace {

using analyzer::Type;

constexpr ErrorKind kInvalid = ErrorKind::kInvalidFunctionArgument;

const Value* Find(const Type& key_type, const Value& map, const Value& key) {
  const Items& entries = map.items();
  for (size_t i = 0; i < entries.size(); i += 2) {
    if (Equal(key_type, entries[i], key) == true) {
      return &entries[i + 1];
    }
  }
  return nullptr;
}

Term LowerSubscript(Invocation& call) {
  static const Kernel subscript([](const CallSite& site) {
    return [&type = site.arguments[1]](const Value& map, const Value& key) {
      const Value* value = Find(type, map, key);
      if (value == nullptr) {
        Fail(kInvalid, "Key not present in map: {}", ToText(type, key));
      }
      return *value;
    };
  });
  if (!HasPlainEquality(call.arguments[1].type())) {
    return call.Run(subscript);
  }
  return QuickOr(call, call.Builtin("map_extract_value", call.result, call.arguments), subscript);
}

Term LowerElementAt(Invocation& call) {
  if (HasPlainEquality(call.arguments[1].type())) {
    return call.Builtin("map_extract_value", call.result, std::move(call.arguments));
  }
  return call.Run(Kernel([](const CallSite& site) {
    return [&type = site.arguments[1]](const Value& map, const Value& key) {
      const Value* value = Find(type, map, key);
      return value == nullptr ? Value() : *value;
    };
  }));
}

Value FromArrays(const Type& key_type, const Items& keys, const Items& values) {
  if (keys.size() != values.size()) {
    Fail(kInvalid, "Key and value arrays must be the same length");
  }
  Items entries;
  entries.reserve(2 * keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    if (!keys[i].is_null() && ContainsNull(keys[i])) {
      Fail(kInvalid, "map key cannot be indeterminate: {}", ToText(key_type, keys[i]));
    }
    entries.push_back(keys[i]);
    entries.push_back(values[i]);
  }
  return CheckedMap(key_type, std::move(entries));
}

/// The key and the value of a row that is to be a map's entry.
const Items& FieldsOfEntry(const Value& entry) {
  if (entry.is_null() || entry.items()[0].is_null()) {
    Fail(kInvalid, "map {} cannot be null", entry.is_null() ? "entry" : "key");
  }
  return entry.items();
}

Value FromEntries(const Type& key_type, const Items& rows) {
  Items entries;
  for (const Value& row : rows) {
    std::ranges::copy(FieldsOfEntry(row), std::back_inserter(entries));
  }
  return CheckedMap(key_type, std::move(entries));
}

Value MultimapFromEntries(const Type& key_type, const Items& rows) {
  ValueIndex keys(key_type);
  Items entries;
  for (const Value& row : rows) {
    const Items& fields = FieldsOfEntry(row);
    const auto [number, is_new] = keys.Add(fields[0]);
    if (is_new) {
      entries.insert(entries.end(), {fields[0], Items()});
    }
    std::get<Items>(entries[(2 * number) + 1]).push_back(fields[1]);
  }
  return entries;
}

Value Entries(const Items& entries) {
  Items rows;
  rows.reserve(entries.size() / 2);
  for (size_t i = 0; i < entries.size(); i += 2) {
    rows.emplace_back(Items{entries[i], entries[i + 1]});
  }
  return rows;
}

/// The last map's entries come first, and win.
Value Concat(const Type& key_type, std::span<const Value> maps) {
  ValueIndex keys(key_type);
  Items entries;
  for (const Value& map : std::views::reverse(maps)) {
    if (map.is_null()) {
      return {};
    }
    for (auto entry = map.items().begin(); entry != map.items().end(); entry += 2) {
      if (keys.Add(*entry).second) {
        entries.insert(entries.end(), entry, entry + 2);
      }
    }
  }
  return entries;
}

Term LowerConcat(Invocation& call) {
  if (call.arguments.size() < 2) {
    Fail(kInvalid, "There must be two or more concatenation arguments to map_concat");
  }
  return call.Run(Kernel([](const CallSite& site) {
    return [&site](std::span<const Value> maps) { return Concat(site.result.children[0], maps); };
  }));
}

}  // namespace

void AddMapFunctions(FunctionList& list) {
  list.Add("$subscript", "(map(K, V), K) -> V", "The value of a key", LowerSubscript);
  list.Add("element_at", "(map(K, V), K) -> V", "The value of a key, or NULL", LowerElementAt);
  list.Add("cardinality", "(map(K, V)) -> bigint", "The number of entries", Builtin{"cardinality"});
  list.Add("map_keys", "(map(K, V)) -> array(K)", "The keys", Builtin{"map_keys"});
  list.Add("map_values", "(map(K, V)) -> array(V)", "The values", Builtin{"map_values"});
  list.Add("map_entries", "(map(K, V)) -> array(row(K, V))", "A row of each key and its value",
           [](const Value& map) { return Entries(map.items()); });
  list.Add("map", "() -> map(K, V)", "An empty map", [](Invocation& call) { return Term(call.result, Items()); });
  list.Add("map", "(array(K), array(V)) -> map(K, V)", "A map of the keys and the values", [](const CallSite& site) {
    return [&site](const Value& keys, const Value& values) {
      return FromArrays(site.result.children[0], keys.items(), values.items());
    };
  });
  list.Add("map_from_entries", "(array(row(K, V))) -> map(K, V)", "A map of rows that each hold a key and its value",
           [](const CallSite& site) {
             return [&site](const Value& rows) { return FromEntries(site.result.children[0], rows.items()); };
           });
  list.Add("multimap_from_entries", "(array(row(K, V))) -> map(K, array(V))",
           "A map from each key in the rows to all of its values", [](const CallSite& site) {
             return [&site](const Value& rows) { return MultimapFromEntries(site.result.children[0], rows.items()); };
           });
  list.Add("map_concat", "(map(K, V)...) -> map(K, V)", "The entries of all the maps, the last value of a key winning",
           LowerConcat);
}

}  // namespace varve::engine
