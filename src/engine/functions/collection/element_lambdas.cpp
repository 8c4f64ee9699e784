// The functions that call a lambda on each element or entry. They run it over those of many rows at once.

#include <duckdb/common/vector/flat_vector.hpp>
#include <duckdb/common/vector/list_vector.hpp>
#include <duckdb/common/vector/struct_vector.hpp>

#include "engine/functions/closure.h"
#include "engine/functions/collections.h"
#include "engine/types.h"

namespace varve::engine {
namespace {

using duckdb::FlatVector;
using duckdb::list_entry_t;
using duckdb::ListVector;
using duckdb::StructVector;
using duckdb::Vector;
using Places = std::vector<uint32_t>;

/// The arrays or maps that are a function's first argument. Rows where that is NULL give NULL.
class Lists {
 public:
  explicit Lists(Frame& frame) : lists_(frame.vectors()[0]), entries_(lists_.Values<list_entry_t>()) {
    for (const uint32_t row : frame.rows()) {
      if (entries_[row].IsValid()) {
        rows_.push_back(row);
      } else {
        frame.SetNull(row);
      }
    }
  }

  const Places& rows() const { return rows_; }
  list_entry_t Of(uint32_t row) const { return entries_[row].GetValue(); }
  Vector Elements(const Places& places) const { return Pick(ListVector::GetChild(lists_), places); }
  bool are_maps() const { return lists_.GetType().id() == duckdb::LogicalTypeId::MAP; }

 private:
  const Vector& lists_;
  duckdb::VectorIterator<list_entry_t> entries_;
  Places rows_;
};

/// Some elements in order, the row of each, and what the lambda gave for each.
struct Calls {
  const Vector& elements;
  const Places& rows;
  const Vector& results;
};

/// Calls the lambda for the elements of each row, `at_once` at a time, for as long as the row `is_open`.
void CallOnEach(const Lists& lists, Closure& lambda, const std::function<void(const Calls&)>& take, size_t at_once,
                const auto& is_open) {
  Places places;
  Places rows;
  const auto run = [&] {
    const Vector elements = lists.Elements(places);
    if (lists.are_maps()) {
      elements.Flatten();
    }
    const auto parameters = lists.are_maps() ? std::span(StructVector::GetEntries(elements)) : std::span(&elements, 1);
    take({elements, rows, lambda.Run(parameters, rows)});
    places.clear();
    rows.clear();
  };
  for (const uint32_t row : lists.rows()) {
    const auto [offset, length] = lists.Of(row);
    for (size_t i = 0; i < length && is_open(row); ++i) {
      places.push_back(offset + i);
      rows.push_back(row);
      if (rows.size() == at_once) {
        run();
      }
    }
  }
  if (!rows.empty()) {
    run();
  }
}

void CallOnEach(const Lists& lists, Closure& lambda, const std::function<void(const Calls&)>& take) {
  CallOnEach(lists, lambda, take, STANDARD_VECTOR_SIZE, [](uint32_t /*row*/) { return true; });
}

/// The arrays or maps of a result, which start empty and are filled in the order of their rows.
class ListWriter {
 public:
  ListWriter(Frame& frame, const Places& rows)
      : lists_(frame.result()), entries_(FlatVector::GetDataMutable<list_entry_t>(lists_)) {
    for (const uint32_t row : rows) {
      entries_[row] = {0, 0};
    }
  }

  void Append(const Vector& elements, const Places& rows) {
    for (size_t place = ListVector::GetListSize(lists_); const uint32_t row : rows) {
      entries_[row].offset = place++ - entries_[row].length++;
    }
    ListVector::Append(lists_, elements, rows.size());
  }

 private:
  Vector& lists_;
  list_entry_t* entries_;
};

void Transform(Frame& frame, std::span<Closure> lambdas) {
  const Lists lists(frame);
  ListWriter out(frame, lists.rows());
  CallOnEach(lists, lambdas[0], [&](const Calls& calls) { out.Append(calls.results, calls.rows); });
}

void TransformValues(Frame& frame, std::span<Closure> lambdas) {
  const Lists maps(frame);
  ListWriter out(frame, maps.rows());
  CallOnEach(maps, lambdas[0], [&](const Calls& calls) {
    const size_t count = calls.rows.size();
    Vector entries(duckdb::ListType::GetChildType(frame.result().GetType()), count);
    StructVector::GetEntries(entries)[0].Append(StructVector::GetEntries(calls.elements)[0], count);
    StructVector::GetEntries(entries)[1].Append(calls.results, count);
    FlatVector::SetSize(entries, count);
    out.Append(entries, calls.rows);
  });
}

void Filter(Frame& frame, std::span<Closure> lambdas) {
  const Lists lists(frame);
  ListWriter out(frame, lists.rows());
  CallOnEach(lists, lambdas[0], [&](const Calls& calls) {
    const auto verdicts = calls.results.Values<bool>();
    Places kept(calls.rows.size());
    Places rows(calls.rows.size());
    size_t count = 0;
    for (uint32_t i = 0; i < calls.rows.size(); ++i) {
      kept[count] = i;
      rows[count] = calls.rows[i];
      count += verdicts[i].IsValid() && verdicts[i].GetValue() ? 1 : 0;
    }
    kept.resize(count);
    rows.resize(count);
    if (count > 0) {
      out.Append(Pick(calls.elements, kept), rows);
    }
  });
}

/// `kAnswer` if some verdict is `kDecisive`, else NULL if some is NULL, else the opposite.
template <bool kDecisive, bool kAnswer>
void Match(Frame& frame, std::span<Closure> lambdas) {
  constexpr uint8_t kDecided = 1;
  constexpr uint8_t kUnknown = 2;
  const Lists lists(frame);
  std::vector<uint8_t> seen(frame.result().size());
  const auto take = [&](const Calls& calls) {
    const auto verdicts = calls.results.Values<bool>();
    for (size_t i = 0; i < calls.rows.size(); ++i) {
      seen[calls.rows[i]] |= !verdicts[i].IsValid() ? kUnknown : verdicts[i].GetValue() == kDecisive ? kDecided : 0;
    }
  };
  const auto is_open = [&](uint32_t row) { return (seen[row] & kDecided) == 0; };
  try {
    CallOnEach(lists, lambdas[0], take, STANDARD_VECTOR_SIZE, is_open);
  } catch (const std::exception&) {
    // Elements after a decisive one must not make the call fail.
    CallOnEach(lists, lambdas[0], take, 1, is_open);
  }
  bool* const answers = frame.Output<bool>();
  for (const uint32_t row : lists.rows()) {
    answers[row] = is_open(row) != kAnswer;
    if (seen[row] == kUnknown) {
      frame.SetNull(row);
    }
  }
}

/// Folds the first element of every row, then the second of those that have one, and so on.
void Reduce(Frame& frame, std::span<Closure> lambdas) {
  const Lists lists(frame);
  Places rows = lists.rows();
  if (rows.empty()) {
    return;
  }
  Vector states = Pick(frame.vectors()[1], rows);
  for (size_t step = 0;; ++step) {
    struct Part {
      Places rows;
      Places states;
    } ended, open;
    Places places;
    for (uint32_t i = 0; i < rows.size(); ++i) {
      const auto [offset, length] = lists.Of(rows[i]);
      Part& part = step < length ? open : ended;
      part.rows.push_back(rows[i]);
      part.states.push_back(i);
      if (step < length) {
        places.push_back(offset + step);
      }
    }
    if (!ended.rows.empty()) {
      const Vector& results = lambdas[1].Run(std::array{Pick(states, ended.states)}, ended.rows);
      for (size_t i = 0; i < ended.rows.size(); ++i) {
        frame.Set(ended.rows[i], ReadValue(results, i));
      }
    }
    rows = std::move(open.rows);
    if (rows.empty()) {
      return;
    }
    const Vector& results = lambdas[0].Run(std::array{Pick(states, open.states), lists.Elements(places)}, rows);
    Vector next(results.GetType(), rows.size());
    next.Append(results, rows.size());
    states.Reference(next);
  }
}

template <VectorFunction kFunction>
Term Lower(Invocation& call) {
  return ApplyHigherOrder(call, kFunction);
}

}  // namespace

void AddElementLambdas(FunctionList& list) {
  list.Add("transform", "(array(T), function(T, U)) -> array(U)", "Applies a function to each element",
           Lower<Transform>);
  list.Add("filter", "(array(T), function(T, boolean)) -> array(T)", "The elements that meet a condition",
           Lower<Filter>);
  constexpr std::string_view kMatch = "(array(T), function(T, boolean)) -> boolean";
  list.Add("any_match", kMatch, "Whether some element meets a condition", Lower<Match<true, true>>);
  list.Add("all_match", kMatch, "Whether every element meets a condition", Lower<Match<false, false>>);
  list.Add("none_match", kMatch, "Whether no element meets a condition", Lower<Match<true, false>>);
  list.Add("reduce", "(array(T), S, function(S, T, S), function(S, R)) -> R",
           "Folds the elements into a state, and makes a result of that", Lower<Reduce>);
  list.Add("map_filter", "(map(K, V), function(K, V, boolean)) -> map(K, V)", "The entries that meet a condition",
           Lower<Filter>);
  list.Add("transform_values", "(map(K, V), function(K, V, R)) -> map(K, R)",
           "Replaces each value by a function's result", Lower<TransformValues>);
}

}  // namespace varve::engine
