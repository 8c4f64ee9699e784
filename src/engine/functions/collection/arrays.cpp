// Functions that read, search, cut and join arrays.

#include <algorithm>
#include <numeric>
#include <random>

#include "base/error.h"
#include "base/ids.h"
#include "engine/functions/cast.h"
#include "engine/functions/collections.h"
#include "engine/functions/comparison.h"
#include "engine/functions/families.h"
#include "engine/functions/result_size.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using analyzer::TypeKind;

constexpr ErrorKind kInvalid = ErrorKind::kInvalidFunctionArgument;

/// The kernel of a function of two arguments that needs the type of the first one's elements.
template <auto kFunction>
Kernel OfElements() {
  return Kernel([](const CallSite& site) {
    return [&type = site.arguments[0].children[0]](const Value& array, const Value& other) {
      return kFunction(type, array.items(), other);
    };
  });
}

void CheckIndex(int64_t index) {
  if (index == 0) {
    Fail(kInvalid, "SQL array indices start at 1");
  }
}

Value Subscript(const Value& array, int64_t index) {
  CheckIndex(index);
  const int64_t size = std::ssize(array.items());
  if (index < 0) {
    Fail(kInvalid, "Array subscript is negative: {}", index);
  }
  if (index > size) {
    Fail(kInvalid, "Array subscript must be less than or equal to array length: {} > {}", index, size);
  }
  return array.items()[index - 1];
}

Value ElementAt(const Value& array, int64_t index) {
  CheckIndex(index);
  const int64_t size = std::ssize(array.items());
  return index > size || index < -size ? Value() : array.items()[index > 0 ? index - 1 : size + index];
}

Term LowerSubscript(Invocation& call) {
  static const Kernel positive([](int64_t index) { return index > 0 ? std::optional(index) : std::nullopt; });
  const Term& index = call.arguments[1];
  Term usable = call.Apply("positive", positive.NeverFails(), index.type(), TermsOf(index));
  Term quick = call.Builtin("list_extract", call.result, TermsOf(call.arguments[0], std::move(usable)));
  return QuickOr(call, std::move(quick), Kernel([](const Value& array, int64_t i) { return Subscript(array, i); }));
}

Term LowerElementAt(Invocation& call) {
  const Value* index = call.arguments[1].constant();
  if (index != nullptr && !index->is_null() && index->integer() != 0 && std::in_range<int32_t>(index->integer())) {
    return call.Builtin("list_extract", call.result, std::move(call.arguments));
  }
  return call.Run(Kernel([](const Value& array, int64_t i) { return ElementAt(array, i); }));
}

/// `element = wanted`, where a NULL element is just not the one wanted, and a NULL inside one is an error.
bool Matches(const Type& type, const Value& element, const Value& wanted) {
  if (element.is_null()) {
    return false;
  }
  const std::optional<bool> equal = Equal(type, element, wanted);
  if (!equal) {
    Fail(ErrorKind::kNotSupported, "Cannot search an array whose elements contain null");
  }
  return *equal;
}

int64_t PositionOf(const Type& type, const Items& items, const Value& wanted) {
  const auto found = std::ranges::find_if(items, [&](const Value& item) { return Matches(type, item, wanted); });
  return found == items.end() ? 0 : found - items.begin() + 1;
}

bool HasNull(const Items& items) { return std::ranges::any_of(items, &Value::is_null); }

std::optional<bool> Contains(const Type& type, const Items& items, const Value& wanted) {
  if (PositionOf(type, items, wanted) > 0) {
    return true;
  }
  return HasNull(items) ? std::nullopt : std::optional(false);
}

Term LowerContains(Invocation& call) {
  const Type type = call.arguments[1].type();
  if (!HasPlainEquality(type) || !CanRepeatArguments(call)) {
    return call.Run(OfElements<Contains>());
  }
  Term first_null =
      call.Builtin("list_position", {TypeKind::kInteger}, TermsOf(call.arguments[0], Term(type, Value())));
  Term unless_found = call.If(call.IsNull(std::move(first_null)), {call.result, Value(false)}, {call.result, Value()});
  Term found = call.Builtin("list_contains", call.result, std::move(call.arguments));
  return call.Or(TermsOf(std::move(found), std::move(unless_found)));
}

bool ContainsSequence(const Type& type, const Items& items, const Value& sequence) {
  const auto same = [&](const Value& a, const Value& b) { return Order(type, a, b) == 0; };
  return sequence.items().empty() || !std::ranges::search(items, sequence.items(), same).empty();
}

Value Remove(const Type& type, Items items, const Value& unwanted) {
  std::erase_if(items, [&](const Value& item) { return Matches(type, item, unwanted); });
  return items;
}

/// Appends the items that `seen` lacks, each once.
void AppendUnseen(const Items& items, ValueIndex& seen, Items& out) {
  out.reserve(out.size() + items.size());
  std::ranges::copy_if(items, std::back_inserter(out), [&](const Value& item) { return seen.Add(item).second; });
}

ValueIndex IndexOf(const Type& type, const Items& items) {
  ValueIndex index(type);
  for (const Value& item : items) {
    index.Add(item);
  }
  return index;
}

Value Union(const Type& type, const Items& left, const Value& right) {
  ValueIndex seen(type);
  Items items;
  AppendUnseen(left, seen, items);
  AppendUnseen(right.items(), seen, items);
  return items;
}

/// As in Trino, an array from which nothing at all is taken keeps its repeats.
Value Except(const Type& type, const Items& left, const Value& right) {
  if (right.items().empty()) {
    return left;
  }
  ValueIndex seen = IndexOf(type, right.items());
  Items items;
  AppendUnseen(left, seen, items);
  return items;
}

/// In the order of the longer array.
Value Intersect(const Type& type, const Items& left, const Value& right) {
  const bool left_leads = left.size() >= right.items().size();
  const ValueIndex shorter = IndexOf(type, left_leads ? right.items() : left);
  ValueIndex seen(type);
  Items items;
  for (const Value& item : left_leads ? left : right.items()) {
    if (shorter.Find(item) && seen.Add(item).second) {
      items.push_back(item);
    }
  }
  return items;
}

Items Sorted(const Type& type, Items items) {
  std::ranges::stable_sort(
      items, [&](const Value& a, const Value& b) { return !a.is_null() && (b.is_null() || Rank(type, a, b) < 0); });
  return items;
}

std::optional<bool> Overlap(const Type& type, const Items& left, const Value& right) {
  if (left.empty() || right.items().empty()) {
    return false;
  }
  const Items a = Sorted(type, left);
  const Items b = Sorted(type, right.items());
  for (size_t i = 0, j = 0; i < a.size() && j < b.size() && !a[i].is_null() && !b[j].is_null();) {
    const auto order = Rank(type, a[i], b[j]);
    if (order == 0) {
      return true;
    }
    ++(order < 0 ? i : j);
  }
  return a.back().is_null() || b.back().is_null() ? std::nullopt : std::optional(false);
}

template <bool kGreatest>
Kernel ExtremeElement() {
  return Kernel([](const CallSite& site) {
    return [&site](const Value& array) {
      const Items& items = array.items();
      // What comes before a NULL is still compared, which can fail.
      const std::span known(items.begin(), std::ranges::find_if(items, &Value::is_null));
      const Value extreme = known.empty() ? Value() : Extreme(site.result, known, kGreatest);
      return known.size() == items.size() ? extreme : Value();
    };
  });
}

Value Slice(const Items& items, int64_t start, int64_t length) {
  if (length < 0) {
    Fail(kInvalid, "length must be greater than or equal to 0");
  }
  CheckIndex(start);
  const int64_t size = std::ssize(items);
  if (start > size || start < -size) {
    return Items();
  }
  const auto first = items.begin() + (start > 0 ? start - 1 : size + start);
  return Items(first, first + std::min(length, items.end() - first));
}

Value Trim(const Value& array, int64_t count) {
  const Items& items = array.items();
  if (count < 0 || count > std::ssize(items)) {
    Fail(kInvalid, "size must be from 0 to the array's cardinality {}: {}", items.size(), count);
  }
  return Items(items.begin(), items.end() - count);
}

/// Leaves out the arrays that are NULL.
Value Flatten(std::span<const Value> arrays) {
  const auto size_of = [](const Value& array) { return array.is_null() ? 0 : array.items().size(); };
  Items items;
  items.reserve(std::transform_reduce(arrays.begin(), arrays.end(), size_t{0}, std::plus(), size_of));
  for (const Value& array : arrays) {
    if (!array.is_null()) {
      items.insert(items.end(), array.items().begin(), array.items().end());
    }
  }
  return items;
}

Term LowerConcat(Invocation& call) {
  if (call.arguments.size() < 2) {
    Fail(kInvalid, "There must be two or more arguments to concat");
  }
  return call.Run(Kernel([](std::span<const Value> arrays) {
    return std::ranges::any_of(arrays, &Value::is_null) ? Value() : Flatten(arrays);
  }));
}

Value Inserted(Items items, size_t position, const Value& item) {
  items.insert(items.begin() + static_cast<ptrdiff_t>(position), item);
  return items;
}

Value Join(const Value& texts, std::string_view delimiter, std::span<const Value> replacement) {
  if (!replacement.empty() && replacement[0].is_null()) {
    return {};
  }
  std::string joined;
  std::string_view before;
  for (const Value& text : texts.items()) {
    if (!text.is_null() || !replacement.empty()) {
      joined += std::exchange(before, delimiter);
      joined += (text.is_null() ? replacement[0] : text).bytes();
      CheckResultSize("array_join", joined.size());
    }
  }
  return joined;
}

Term LowerJoin(Invocation& call) {
  const Type element = call.arguments[0].type().children[0];
  if (!element.children.empty() || element.kind == TypeKind::kVarbinary) {
    Fail(ErrorKind::kOperatorNotFound, "Cannot cast {} to varchar", element.ToString());
  }
  call.arguments[0] = LowerCast(call, call.Take(0), Type::Array(Type::Varchar()), analyzer::Cast::Mode::kPlain);
  return call.Run(Kernel([](const Value& texts, std::string_view delimiter, std::span<const Value> replacement) {
    return Join(texts, delimiter, replacement);
  }));
}

Value Histogram(const Type& type, const Items& items) {
  ValueIndex seen(type);
  Items entries;
  for (const Value& item : items) {
    if (item.is_null()) {
      continue;
    }
    const auto [number, is_new] = seen.Add(item);
    if (is_new) {
      entries.insert(entries.end(), {item, int64_t{0}});
    }
    ++std::get<int64_t>(entries[(2 * number) + 1]);
  }
  return entries;
}

void AddAccess(FunctionList& list) {
  list.Add("$subscript", "(array(T), bigint) -> T", "The element at an index", LowerSubscript);
  list.Add("element_at", "(array(T), bigint) -> T", "The element at an index, from the end if negative, or NULL",
           LowerElementAt);
  list.Add("cardinality", "(array(T)) -> bigint", "The number of elements", Builtin{"len"});
  list.Add("contains", "(array(T), T) -> boolean", "Whether the array has the element", LowerContains);
  list.Add("contains_sequence", "(array(T), array(T)) -> boolean", "Whether the second array is a part of the first",
           OfElements<ContainsSequence>());
  list.Add("array_position", "(array(T), T) -> bigint", "The first index of the element, or 0",
           OfElements<PositionOf>());
  list.Add("array_max", "(array(T:orderable)) -> T", "The greatest element", ExtremeElement<true>());
  list.Add("array_min", "(array(T:orderable)) -> T", "The least element", ExtremeElement<false>());
  for (const std::string_view signature :
       {"(array(T), varchar) -> varchar", "(array(T), varchar, varchar) -> varchar"}) {
    list.Add("array_join", signature, "Joins the elements with a delimiter, skipping or replacing NULLs", LowerJoin);
  }
}

void AddSets(FunctionList& list) {
  constexpr std::string_view kOfTwo = "(array(T), array(T)) -> array(T)";
  list.Add("array_union", kOfTwo, "The distinct elements of either array", OfElements<Union>());
  list.Add("array_intersect", kOfTwo, "The distinct elements that both arrays have", OfElements<Intersect>());
  list.Add("array_except", kOfTwo, "The distinct elements that only the first array has", OfElements<Except>());
  list.Add("arrays_overlap", "(array(T:orderable), array(T)) -> boolean", "Whether the arrays share an element",
           OfElements<Overlap>());
  list.Add("array_distinct", "(array(T)) -> array(T)", "Removes repeated elements", [](const CallSite& site) {
    return [&site](const Value& array) { return Union(site.result.children[0], array.items(), Items()); };
  });
  list.Add("array_histogram", "(array(T)) -> map(T, bigint)", "How often each element occurs",
           [](const CallSite& site) {
             return [&site](const Value& array) { return Histogram(site.result.children[0], array.items()); };
           });
}

void AddEdits(FunctionList& list) {
  list.Add("concat", "(array(T)...) -> array(T)", "Joins the arrays", LowerConcat);
  list.Add("concat", "(array(T), T) -> array(T)", "Adds an element at the end",
           [](const Value& array, const Value& item) { return Inserted(array.items(), array.items().size(), item); });
  list.Add("concat", "(T, array(T)) -> array(T)", "Adds an element at the start",
           [](const Value& item, const Value& array) { return Inserted(array.items(), 0, item); });
  list.Add("flatten", "(array(array(T))) -> array(T)", "Joins the arrays in an array",
           [](const Value& arrays) { return Flatten(arrays.items()); });
  list.Add("array_remove", "(array(T), T) -> array(T)", "Removes the elements that equal a value",
           OfElements<Remove>());
  list.Add("slice", "(array(T), bigint, bigint) -> array(T)", "A number of elements, from an index on",
           [](const Value& array, int64_t start, int64_t length) { return Slice(array.items(), start, length); });
  list.Add("trim_array", "(array(T), bigint) -> array(T)", "Removes a number of elements from the end",
           [](const Value& array, int64_t count) { return Trim(array, count); });
  list.Add("reverse", "(array(T)) -> array(T)", "Reverses the elements",
           [](const Value& array) { return Value(Items(array.items().rbegin(), array.items().rend())); });
  list.Add("array_sort", "(array(T:orderable)) -> array(T)", "Sorts the elements, NULLs last",
           [](const CallSite& site) {
             return [&site](const Value& array) { return Value(Sorted(site.result.children[0], array.items())); };
           });
  const Kernel shuffle([](const CallSite& /*site*/) {
    return [generator = std::mt19937_64(RandomId())](const Value& array) mutable {
      Items items = array.items();
      std::ranges::shuffle(items, generator);
      return Value(std::move(items));
    };
  });
  list.Add("shuffle", "(array(T)) -> array(T)", "Puts the elements in a random order", shuffle.Volatile());
}

}  // namespace

void AddArrayFunctions(FunctionList& list) {
  AddAccess(list);
  AddSets(list);
  AddEdits(list);
  AddArrayGenerators(list);
}

}  // namespace varve::engine
