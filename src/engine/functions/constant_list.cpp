#include "engine/functions/constant_list.h"

#include <algorithm>
#include <bit>
#include <duckdb/common/operator/comparison_operators.hpp>
#include <duckdb/common/types/hash.hpp>
#include <duckdb/common/vector_operations/unary_executor.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/storage/statistics/base_statistics.hpp>

#include "base/error.h"
#include "engine/functions/bound.h"
#include "engine/functions/kernel_call.h"
#include "engine/types.h"

namespace varve::engine {
namespace {

using duckdb::PhysicalType;
using duckdb::Vector;

constexpr size_t kLongList = 16;

/// So sparse a table settles most rows with one well predicted branch.
constexpr size_t kSlotsPerItem = 16;

/// Calls `use<T>()` with the C++ type in which DuckDB holds values of `type`.
template <typename Use>
void WithHeldType(const duckdb::LogicalType& type, const Use& use) {
  switch (type.InternalType()) {
    case PhysicalType::BOOL:
      return use.template operator()<bool>();
    case PhysicalType::INT8:
      return use.template operator()<int8_t>();
    case PhysicalType::INT16:
      return use.template operator()<int16_t>();
    case PhysicalType::INT32:
      return use.template operator()<int32_t>();
    case PhysicalType::INT64:
      return use.template operator()<int64_t>();
    case PhysicalType::INT128:
      return use.template operator()<duckdb::hugeint_t>();
    case PhysicalType::FLOAT:
      return use.template operator()<float>();
    case PhysicalType::DOUBLE:
      return use.template operator()<double>();
    case PhysicalType::VARCHAR:
      return use.template operator()<duckdb::string_t>();
    default:
      Bug("the items of a constant list are not nested");
  }
}

class ItemSet {
 public:
  ItemSet(const duckdb::LogicalType& type, std::span<const Term> items)
      : held_(type, items.size()), slots_(std::bit_ceil(items.size() * kSlotsPerItem), kFree) {
    duckdb::FlatVector::SetSize(held_, items.size());
    values_.reserve(items.size());
    for (size_t i = 0; i < items.size(); ++i) {
      WriteValue(values_.emplace_back(*items[i].constant()), held_, i);
    }
    WithHeldType(type, [this]<typename T>() {
      const T* held = duckdb::FlatVector::GetData<T>(held_);
      for (uint32_t i = 0; i < values_.size(); ++i) {
        if (values_[i].is_null()) {
          has_null_ = true;
        } else {
          slots_[SlotOf(held, held[i])] = i;
          boxed_.push_back(held_.GetValue(i));
        }
      }
    });
  }

  const std::vector<Value>& values() const { return values_; }
  const duckdb::Value& first() const { return boxed_.front(); }

  void Test(const Vector& subjects, Vector& result) const {
    WithHeldType(held_.GetType(), [&]<typename T>() {
      const T* held = duckdb::FlatVector::GetData<T>(held_);
      duckdb::UnaryExecutor::Execute<T, bool>(subjects, result, [&](T subject) -> duckdb::optional<bool> {
        const bool found = slots_[SlotOf(held, subject)] != kFree;
        return found || !has_null_ ? duckdb::optional<bool>(found) : duckdb::optional<bool>();
      });
    });
  }

  /// Whether a value that fits the statistics may be an item.
  bool MayMeet(const duckdb::BaseStatistics& statistics) const {
    const auto kind = statistics.GetStatsType();
    if (statistics.GetType() != held_.GetType() || !statistics.CanHaveNoNull() ||
        (kind != duckdb::StatisticsType::NUMERIC_STATS && kind != duckdb::StatisticsType::STRING_STATS)) {
      return true;
    }
    const duckdb::array_ptr<const duckdb::Value> items(boxed_.data(), boxed_.size());
    constexpr auto kEqual = duckdb::ExpressionType::COMPARE_EQUAL;
    return (kind == duckdb::StatisticsType::NUMERIC_STATS
                ? duckdb::NumericStats::CheckZonemap(statistics, kEqual, items)
                : duckdb::StringStats::CheckZonemap(statistics, kEqual, items)) !=
           duckdb::FilterPropagateResult::FILTER_ALWAYS_FALSE;
  }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;

  /// The slot of the item that equals `value`, or else a free one.
  template <typename T>
  size_t SlotOf(const T* held, const T& value) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = duckdb::Hash<T>(value) & mask;
    while (slots_[slot] != kFree && !duckdb::Equals::Operation<T>(held[slots_[slot]], value)) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  std::vector<Value> values_;
  Vector held_;
  /// Indexes of items.
  std::vector<uint32_t> slots_;
  bool has_null_ = false;
  /// Those that are not NULL.
  std::vector<duckdb::Value> boxed_;
};

struct BoundList final : duckdb::FunctionData {
  explicit BoundList(std::shared_ptr<const ItemSet> items) : items(std::move(items)) {}

  duckdb::unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<BoundList>(items); }
  bool Equals(const FunctionData& other) const override {
    const std::shared_ptr<const ItemSet>& others = other.Cast<BoundList>().items;
    return items == others || items->values() == others->values();
  }

  std::shared_ptr<const ItemSet> items;
};

void Execute(duckdb::DataChunk& arguments, duckdb::ExpressionState& state, Vector& result) {
  const auto& call = state.expr.Cast<duckdb::BoundFunctionExpression>();
  call.BindInfo()->Cast<BoundList>().items->Test(arguments.data[0], result);
}

duckdb::FilterPropagateResult Prune(const duckdb::FunctionStatisticsPruneInput& input) {
  const auto statistics = input.ChildStats(0);
  return !statistics || input.bind_data->Cast<BoundList>().items->MayMeet(*statistics)
             ? duckdb::FilterPropagateResult::NO_PRUNING_POSSIBLE
             : duckdb::FilterPropagateResult::FILTER_FALSE_OR_NULL;
}

std::string Describe(duckdb::FunctionToStringInput& input) {
  const ItemSet& items = *input.bind_data->Cast<BoundList>().items;
  return fmt::format("({} IN ({} and {} more))", input.children[0]->ToString(), items.first().ToSQLString(),
                     items.values().size() - 1);
}

duckdb::shared_ptr<const duckdb::ScalarFunction> MakeFunction() {
  auto function = MakeOwnFunction("varve_in_list", Execute);
  function->SetFilterPruneCallback(Prune);
  function->SetToStringCallback(Describe);
  return function;
}

}  // namespace

bool IsLongConstantList(std::span<const Term> items) {
  return items.size() >= kLongList &&
         std::ranges::all_of(items, [](const Term& item) { return item.constant() != nullptr; }) &&
         std::ranges::any_of(items, [](const Term& item) { return !item.constant()->is_null(); });
}

Term InConstantList(Term subject, std::span<const Term> items) {
  static const auto definition = MakeFunction();
  duckdb::vector<Bound> children;
  children.push_back(ToBound(std::move(subject)));
  const duckdb::LogicalType type = children[0]->GetReturnType();
  duckdb::BoundScalarFunction function(definition);
  function.SetReturnType(duckdb::LogicalType::BOOLEAN);
  function.GetArguments().push_back(type);
  return {{analyzer::TypeKind::kBoolean},
          std::make_unique<duckdb::BoundFunctionExpression>(
              std::move(function), std::move(children),
              duckdb::make_uniq<BoundList>(std::make_shared<const ItemSet>(type, items)))};
}

const std::vector<Value>* ConstantListOf(const duckdb::Expression& expression) {
  if (expression.GetExpressionClass() != duckdb::ExpressionClass::BOUND_FUNCTION) {
    return nullptr;
  }
  const auto* list =
      dynamic_cast<const BoundList*>(expression.Cast<duckdb::BoundFunctionExpression>().BindInfo().get());
  return list == nullptr ? nullptr : &list->items->values();
}

}  // namespace varve::engine
