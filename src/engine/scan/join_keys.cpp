#include "engine/scan/join_keys.h"

#include <algorithm>
#include <duckdb/planner/filter/table_filter_functions.hpp>
#include <numeric>

namespace varve::engine {
namespace {

template <typename T>
JoinKeys TryEach(const duckdb::PrefixRangeFilter& filter, const duckdb::LogicalType& type, Interval bounds) {
  const uint64_t count = static_cast<uint64_t>(bounds.greatest) - bounds.least + 1;
  JoinKeys keys{{INT64_MAX, INT64_MIN}, std::vector<uint32_t>((count + 31) / 32), bounds.least};
  duckdb::Vector candidates(type, Selection::kCapacity);
  duckdb::SelectionVector passing(Selection::kCapacity);
  uint64_t key_count = 0;
  for (uint64_t done = 0; done < count; done += Selection::kCapacity) {
    const std::span values(duckdb::FlatVector::GetDataMutableUnsafe<T>(candidates),
                           std::min<uint64_t>(Selection::kCapacity, count - done));
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<T>(bounds.least + done + i);
    }
    duckdb::FlatVector::SetSize(candidates, values.size());
    const std::span places(passing.data(), filter.LookupKeys(candidates, passing, values.size()));
    for (const size_t place : places) {
      keys.bits[(done + place) / 32] |= uint32_t{1} << (place % 32);
    }
    if (!places.empty()) {
      keys.interval = {std::min<int64_t>(keys.interval.least, values[places.front()]), values[places.back()]};
      key_count += places.size();
    }
  }
  // The join itself drops the rows that get through.
  if (key_count == 0 || key_count > static_cast<uint64_t>(keys.interval.greatest - keys.interval.least) / 10 * 9) {
    keys.bits.clear();
  }
  return keys;
}

}  // namespace

std::optional<JoinKeys> JoinKeys::Of(const duckdb::Expression& condition, Interval bounds) {
  if (condition.GetExpressionClass() != duckdb::ExpressionClass::BOUND_FUNCTION) {
    return std::nullopt;
  }
  const auto& call = condition.Cast<duckdb::BoundFunctionExpression>();
  if (call.Function().GetName() != duckdb::PrefixRangeScalarFun::NAME ||
      call.GetChildren()[0]->GetExpressionClass() != duckdb::ExpressionClass::BOUND_REF) {
    return std::nullopt;
  }
  const auto& join = call.BindInfo()->Cast<duckdb::PrefixRangeFunctionData>();
  const duckdb::LogicalType& type = call.GetChildren()[0]->GetReturnType();
  if (!join.filter || !join.filter->IsInitialized() || !join.filters_null_values || join.key_type != type) {
    return std::nullopt;
  }
  switch (type.InternalType()) {
    case duckdb::PhysicalType::INT32:
      return TryEach<int32_t>(*join.filter, type, bounds);
    case duckdb::PhysicalType::INT64:
      return TryEach<int64_t>(*join.filter, type, bounds);
    default:
      return std::nullopt;
  }
}

}  // namespace varve::engine
