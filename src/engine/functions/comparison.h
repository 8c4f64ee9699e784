#pragma once

// Trino has two notions of sameness. By `=`, NaN equals nothing, and a NULL inside an array leaves the answer unknown.
// By IS NOT DISTINCT FROM, which grouping and sets go by, both equal themselves. DuckDB has only the second.

#include <array>
#include <compare>
#include <map>
#include <optional>

#include "analyzer/type.h"
#include "base/value.h"
#include "engine/functions/term.h"

namespace varve::engine {

/// `left = right`
std::optional<bool> Equal(const analyzer::Type& type, const Value& left, const Value& right);

/// The order of ORDER BY, with NaN and then NULL last. Values that are not distinct are equivalent.
std::weak_ordering Order(const analyzer::Type& type, const Value& left, const Value& right);

/// The greatest or least of values that are not NULL. NaN is neither, unless there is nothing else.
const Value& Extreme(const analyzer::Type& type, std::span<const Value> values, bool greatest);

bool ContainsNull(const Value& value);

/// Numbers values by their first appearance, giving the same number to those that are not distinct. It refers to them.
class ValueIndex {
 public:
  explicit ValueIndex(const analyzer::Type& type) : numbers_(Less{&type}) {}

  /// The value's number, and whether it is new.
  std::pair<size_t, bool> Add(const Value& value);
  std::optional<size_t> Find(const Value& value) const;

 private:
  struct Less {
    const analyzer::Type* type;
    bool operator()(const Value* left, const Value* right) const { return Order(*type, *left, *right) < 0; }
  };

  /// Most arrays and maps are short, and for them a search costs less than a tree's allocations.
  std::array<const Value*, 12> first_{};
  std::map<const Value*, size_t, Less> numbers_;
  size_t size_ = 0;
};

/// Whether values of the type can be held differently and yet not be distinct: by their zone, or the order of a map.
bool NeedsKey(const analyzer::Type& type);

/// A value of the same type that DuckDB groups and joins as Trino does the term: it is in UTC, and its maps are sorted.
Term GroupingKey(Builder& builder, Term term);

/// What DuckDB sorts as Trino does the term.
Term SortingKey(Builder& builder, Term term);

/// `terms[0] IN (terms[1], ...)`
Term InList(Builder& builder, Terms terms);

/// As Builder::Compare, for a filter or a join, where false and NULL are alike. Equality stays fit for a hash join.
Term CompareToFilter(Builder& builder, analyzer::Comparison comparison, Term left, Term right);

}  // namespace varve::engine
