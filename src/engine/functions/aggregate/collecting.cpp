// The aggregates that gather values into an array, a map, a text or a state of the user's.

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "engine/functions/aggregate_call.h"
#include "engine/functions/closure.h"
#include "engine/functions/collections.h"
#include "engine/functions/comparison.h"

namespace varve::engine {
namespace {

using analyzer::Type;

constexpr ErrorKind kInvalid = ErrorKind::kInvalidFunctionArgument;

/// The first argument in the rows whose keys are the greatest, or the least. The last two arguments are the key and
/// the number of rows wanted.
template <bool kGreatest>
class Top {
 public:
  void Add(std::span<const Value> row, const CallSite& site) {
    constexpr int64_t kMaxCount = 10'000;
    if (count_ == 0) {
      const int64_t count = row.back().integer();
      if (count <= 0 || count > kMaxCount) {
        Fail(kInvalid, "The number of values to keep must be from 1 to {}: {}", kMaxCount, count);
      }
      count_ = count;
    }
    Offer(row[row.size() - 2], row[0], site);
  }

  void Merge(const Top& later, const CallSite& site) {
    for (const Entry& entry : later.best_) {
      Offer(entry.key, entry.value, site);
    }
  }

  Value Finish(const CallSite& /*site*/) const {
    Items values;
    std::ranges::transform(best_, std::back_inserter(values), &Entry::value);
    return values;
  }

  size_t HeldBytes() const { return (best_.capacity() * sizeof(Entry)) + held_bytes_; }

 private:
  struct Entry {
    size_t HeldBytes() const { return engine::HeldBytes(key) + engine::HeldBytes(value); }

    Value key;
    Value value;
  };

  void Offer(const Value& key, const Value& value, const CallSite& site) {
    const Type& type = site.arguments[site.arguments.size() - 2];
    const auto outranks = [&](const Value& a, const Value& b) { return Outranks(type, a, b, kGreatest); };
    if (best_.size() == count_) {
      if (!outranks(key, best_.back().key)) {
        return;
      }
      held_bytes_ -= best_.back().HeldBytes();
      best_.pop_back();
    }
    held_bytes_ += best_.insert(std::ranges::upper_bound(best_, key, outranks, &Entry::key), {key, value})->HeldBytes();
  }

  size_t count_ = 0;
  std::vector<Entry> best_;
  size_t held_bytes_ = 0;
};

/// A map whose keys are in the order of their first rows. `kCombine` adds a later value to the one that a key has,
/// and returns the bytes that this takes.
template <size_t (*kCombine)(Value& kept, const Value& later)>
class Grouped {
 public:
  void Merge(const Grouped& later, const CallSite& site) { PutAll(later.entries_, site); }
  Value Finish(const CallSite& /*site*/) const { return entries_; }
  size_t HeldBytes() const { return (entries_.capacity() * sizeof(Value)) + held_bytes_; }

 protected:
  void Put(const Value& key, const Value& value, const CallSite& site) {
    const Type* type = site.result.children.data();
    if (places_.empty()) {
      places_ = Places(Less{type});
    }
    const auto [place, is_new] = places_.try_emplace(key, entries_.size() + 1);
    if (is_new) {
      entries_.insert(entries_.end(), {key, value});
      held_bytes_ += kNodeBytes + (2 * engine::HeldBytes(key)) + engine::HeldBytes(value);
    } else {
      held_bytes_ += kCombine(entries_[place->second], value);
    }
  }

  void PutAll(const Items& entries, const CallSite& site) {
    for (size_t i = 0; i < entries.size(); i += 2) {
      Put(entries[i], entries[i + 1], site);
    }
  }

  Items entries_;

 private:
  struct Less {
    const Type* type;
    bool operator()(const Value& left, const Value& right) const { return Order(*type, left, right) < 0; }
  };
  using Places = std::map<Value, size_t, Less>;

  /// With the links of the tree.
  static constexpr size_t kNodeBytes = sizeof(typename Places::value_type) + (5 * sizeof(void*));

  Places places_;
  size_t held_bytes_ = 0;
};

size_t KeepFirst(Value& /*kept*/, const Value& /*later*/) { return 0; }

size_t AddCount(Value& kept, const Value& later) {
  std::get<int64_t>(kept) += later.integer();
  return 0;
}

size_t Append(Value& kept, const Value& later) {
  std::ranges::copy(later.items(), std::back_inserter(std::get<Items>(kept)));
  return HeldBytes(later);
}

struct MapOfRows : Grouped<KeepFirst> {
  void Add(std::span<const Value> row, const CallSite& site) { Put(row[0], row[1], site); }
};

struct MapUnion : Grouped<KeepFirst> {
  void Add(std::span<const Value> row, const CallSite& site) { PutAll(row[0].items(), site); }
  Value Finish(const CallSite& /*site*/) const { return entries_.empty() ? Value() : entries_; }
};

struct Multimap : Grouped<Append> {
  void Add(std::span<const Value> row, const CallSite& site) { Put(row[0], Items(1, row[1]), site); }
};

struct Histogram : Grouped<AddCount> {
  void Add(std::span<const Value> row, const CallSite& site) { Put(row[0], int64_t{1}, site); }
};

/// The arguments are the number of values wanted, the value, and a capacity. The counts are exact.
struct MostFrequent : Grouped<AddCount> {
  void Add(std::span<const Value> row, const CallSite& site) {
    if (entries_.empty()) {
      if (row[0].integer() < 2 || row[2].integer() < 1) {
        Fail(kInvalid, "approx_most_frequent needs more than one bucket, and a positive capacity");
      }
      wanted = std::min(row[0].integer(), row[2].integer());
    }
    Put(row[1], int64_t{1}, site);
  }

  Value Finish(const CallSite& /*site*/) const {
    std::vector<const Value*> keys;
    for (size_t i = 0; i < entries_.size(); i += 2) {
      keys.push_back(&entries_[i]);
    }
    std::ranges::stable_sort(keys, [](const Value* a, const Value* b) { return a[1].integer() > b[1].integer(); });
    Items entries;
    for (const Value* key : std::span(keys).first(std::min(wanted, keys.size()))) {
      entries.insert(entries.end(), key, key + 2);
    }
    return entries;
  }

  size_t wanted = 0;
};

struct ArrayOfRows {
  void Add(std::span<const Value> row, const CallSite& /*site*/) { held_bytes += Append(array, Items(1, row[0])); }
  void Merge(const ArrayOfRows& later, const CallSite& /*site*/) { held_bytes += Append(array, later.array); }
  Value Finish(const CallSite& /*site*/) const { return array; }
  size_t HeldBytes() const { return held_bytes; }

  Value array = Items();
  size_t held_bytes = 0;
};

Term LowerArrayAgg(AggregateInvocation& call) {
  return call.distinct && !IsOrderedAlike(call.arguments[0].type()) ? call.Accumulate<ArrayOfRows>(0)
                                                                    : call.Collect(call.Take(0));
}

Value JoinTexts(const Items& texts, std::string_view separator, bool fails, std::string_view filler, bool counts) {
  constexpr size_t kMaxLength = size_t{1} << 20;
  constexpr size_t kMaxFillerLength = 65'536;
  if (filler.size() > kMaxFillerLength) {
    Fail(kInvalid, "Overflow filler length {} exceeds maximum length {}", filler.size(), kMaxFillerLength);
  }
  const auto total = static_cast<size_t>(std::ranges::count(texts, false, &Value::is_null));
  std::string joined;
  size_t done = 0;
  for (const Value& text : texts) {
    if (text.is_null()) {
      continue;
    }
    joined += done > 0 ? separator : "";
    if (joined.size() + text.bytes().size() > kMaxLength) {
      if (fails) {
        Fail(ErrorKind::kExceededFunctionMemoryLimit, "Concatenated string is longer than {} bytes", kMaxLength);
      }
      return fmt::format("{}{}{}", joined, filler, counts ? fmt::format("({})", total - done) : "");
    }
    joined += text.bytes();
    ++done;
  }
  return total == 0 ? Value() : Value(std::move(joined));
}

/// All arguments but the first are literals.
Term LowerListagg(AggregateInvocation& call) {
  call.arguments[0] = call.Collect(call.Take(0));
  return call.Run(Kernel([](const Value& texts, std::string_view separator, bool fails, std::string_view filler,
                            bool counts) { return JoinTexts(texts.items(), separator, fails, filler, counts); }));
}

/// The values are rows of an input and an initial state. One thread folds them all, so no states are combined.
Value ReduceRows(std::span<const Value> values, std::span<Closure> lambdas, const CallSite& /*site*/) {
  Value state;
  if (!values[0].is_null()) {
    for (const Value& row : values[0].items()) {
      const Items& fields = row.items();
      if (!fields[0].is_null() && !fields[1].is_null()) {
        state = lambdas[0](std::array{state.is_null() ? fields[1] : state, fields[0]});
      }
    }
  }
  return state;
}

Term LowerReduce(AggregateInvocation& call) {
  Term step = call.Take(2);
  call.arguments.erase(call.arguments.begin() + 2, call.arguments.end());
  Term rows = call.CollectArguments();
  call.arguments = TermsOf(std::move(rows), std::move(step));
  return ApplyHigherOrder(call, ReduceRows);
}

}  // namespace

void AddCollectingAggregates(FunctionList& list) {
  AddAggregate(list, "array_agg", "(T) -> array(T)", "An array of the values", LowerArrayAgg);
  AddAggregate(list, "listagg", "(varchar, varchar, boolean, varchar, boolean) -> varchar",
               "Joins the texts with a separator", LowerListagg);
  AddAggregate(list, "reduce_agg", "(T, S, function(S, T, S), function(S, S, S)) -> S", "Folds the values into a state",
               LowerReduce);

  AddAggregate(list, "min", "(T:orderable, bigint) -> array(T)", "A number of the least values",
               Accumulating<Top<false>>);
  AddAggregate(list, "max", "(T:orderable, bigint) -> array(T)", "A number of the greatest values",
               Accumulating<Top<true>>);
  AddAggregate(list, "min_by", "(V, K:orderable, bigint) -> array(V)", "A number of the values with the least keys",
               [](AggregateInvocation& call) { return call.Accumulate<Top<false>>(0); });
  AddAggregate(list, "max_by", "(V, K:orderable, bigint) -> array(V)", "A number of the values with the greatest keys",
               [](AggregateInvocation& call) { return call.Accumulate<Top<true>>(0); });

  AddAggregate(list, "map_agg", "(K, V) -> map(K, V)", "A map of the keys and their values",
               [](AggregateInvocation& call) { return call.Accumulate<MapOfRows>(1); });
  AddAggregate(list, "multimap_agg", "(K, V) -> map(K, array(V))", "A map from each key to all of its values",
               [](AggregateInvocation& call) { return call.Accumulate<Multimap>(1); });
  AddAggregate(list, "map_union", "(map(K, V)) -> map(K, V)", "The entries of all the maps", Accumulating<MapUnion>);
  AddAggregate(list, "histogram", "(T) -> map(T, bigint)", "How often each value occurs", Accumulating<Histogram>);
  for (const std::string_view signature :
       {"(bigint, bigint, bigint) -> map(bigint, bigint)", "(bigint, varchar, bigint) -> map(varchar, bigint)"}) {
    AddAggregate(list, "approx_most_frequent", signature, "A number of the most frequent values, with their counts",
                 Accumulating<MostFrequent>);
  }
}

}  // namespace varve::engine
