#include "engine/lower/accumulation.h"

#include <duckdb/function/aggregate_function.hpp>
#include <duckdb/main/extension/extension_loader.hpp>

#include "engine/errors.h"
#include "engine/functions/comparison.h"
#include "engine/lower/embedding.h"
#include "engine/memory_charge.h"
#include "engine/state.h"
#include "engine/types.h"

namespace varve::engine {
namespace {

using duckdb::idx_t;

/// What DuckDB keeps for each group. Null until the group has a row.
using Slot = std::unique_ptr<Accumulator>;

/// Keeps the rows, and at the end gives the first of each kind to another accumulator.
class DistinctRows final : public Accumulator {
 public:
  explicit DistinctRows(Accumulation::Maker make) : make_(make) {}

  void Add(std::span<const Value> row, const CallSite& /*site*/) override {
    held_bytes_ += HeldBytes(rows_.emplace_back(std::vector(row.begin(), row.end())));
  }

  void Merge(const Accumulator& later, const CallSite& /*site*/) override {
    const auto& other = static_cast<const DistinctRows&>(later);
    std::ranges::copy(other.rows_, std::back_inserter(rows_));
    held_bytes_ += other.held_bytes_;
  }

  Value Finish(const CallSite& site) const override {
    const analyzer::Type type{.kind = analyzer::TypeKind::kRow, .children = site.arguments};
    const Slot inner = make_();
    ValueIndex seen(type);
    for (const Value& row : rows_) {
      if (seen.Add(row).second) {
        inner->Add(row.items(), site);
      }
    }
    return inner->Finish(site);
  }

  Slot Copy() const override { return std::make_unique<DistinctRows>(*this); }
  size_t MemoryUsage() const override { return sizeof(*this) + (rows_.capacity() * sizeof(Value)) + held_bytes_; }

 private:
  Accumulation::Maker make_;
  std::vector<Value> rows_;
  size_t held_bytes_ = 0;
};

int64_t Weigh(const Slot& slot) { return slot ? static_cast<int64_t>(slot->MemoryUsage()) : 0; }

/// Counts the states of one call against the memory limit. They cannot spill.
class StateCharge {
 public:
  explicit StateCharge(duckdb::ClientContext& client) : charge_(client) {}

  /// Only growth can fail.
  void Change(int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    total_ += bytes;
    const auto total = static_cast<size_t>(std::max<int64_t>(total_, 0));
    charge_.Set(bytes > 0 ? total : std::min(total, charge_.bytes()));
  }

 private:
  std::mutex mutex_;
  int64_t total_ = 0;
  MemoryCharge charge_;
};

struct BoundAccumulation final : duckdb::FunctionData {
  BoundAccumulation(std::shared_ptr<const Accumulation> call, std::shared_ptr<StateCharge> charge)
      : call(std::move(call)), charge(std::move(charge)) {}

  duckdb::unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<BoundAccumulation>(call, charge); }
  bool Equals(const FunctionData& other) const override { return call == other.Cast<BoundAccumulation>().call; }

  std::shared_ptr<const Accumulation> call;
  std::shared_ptr<StateCharge> charge;
};

const Accumulation& CallOf(const duckdb::AggregateInputData& data) {
  return *data.bind_data->Cast<BoundAccumulation>().call;
}

void Charge(const duckdb::AggregateInputData& data, int64_t bytes) {
  data.bind_data->Cast<BoundAccumulation>().charge->Change(bytes);
}

class Slots {
 public:
  explicit Slots(const duckdb::Vector& states) { states.ToUnifiedFormat(format_); }
  Slot& operator[](idx_t row) const { return *format_.GetData<Slot*>()[format_.sel->get_index(row)]; }

 private:
  duckdb::UnifiedVectorFormat format_;
};

duckdb::unique_ptr<duckdb::FunctionData> Bind(duckdb::BindAggregateFunctionInput& input) {
  const auto number = input.GetConstant(idx_t{0}).GetValue<int64_t>();
  auto call = Connection::State::Of(input.GetClientContext()).objects->accumulations.at(number);
  input.GetBoundFunction().SetReturnType(ToLogicalType(call->site.result));
  return duckdb::make_uniq<BoundAccumulation>(std::move(call), std::make_shared<StateCharge>(input.GetClientContext()));
}

idx_t SlotSize(duckdb::AggregateStateInput& /*input*/) { return sizeof(Slot); }

void Initialize(duckdb::AggregateStateInput& /*input*/, duckdb::data_ptr_t* states, idx_t count) {
  for (idx_t i = 0; i < count; ++i) {
    new (states[i]) Slot();
  }
}

void Destroy(duckdb::Vector& states, duckdb::AggregateInputData& data, idx_t count) {
  const Slots slots(states);
  int64_t freed = 0;
  for (idx_t i = 0; i < count; ++i) {
    freed += Weigh(slots[i]);
    slots[i].reset();
  }
  Charge(data, -freed);
}

void Update(duckdb::Vector* inputs, duckdb::AggregateInputData& data, idx_t input_count, duckdb::Vector& states,
            idx_t count) {
  const Accumulation& call = CallOf(data);
  const Slots slots(states);
  std::vector<Value> row(input_count - 1);
  int64_t growth = 0;
  InCallback([&] {
    for (idx_t i = 0; i < count; ++i) {
      bool skipped = false;
      for (size_t column = 0; column < row.size() && !skipped; ++column) {
        row[column] = ReadValue(inputs[column + 1], i);
        skipped = row[column].is_null() && call.nullable != column;
      }
      if (skipped) {
        continue;
      }
      Slot& slot = slots[i];
      growth -= Weigh(slot);
      if (slot == nullptr) {
        slot = call.distinct ? std::make_unique<DistinctRows>(call.make) : call.make();
      }
      slot->Add(row, call.site);
      growth += Weigh(slot);
    }
  });
  Charge(data, growth);
}

void Combine(duckdb::Vector& sources, duckdb::Vector& targets, duckdb::AggregateInputData& data, idx_t count) {
  const bool may_take = data.combine_type == duckdb::AggregateCombineType::ALLOW_DESTRUCTIVE;
  const Slots from(sources);
  const Slots into(targets);
  int64_t growth = 0;
  InCallback([&] {
    for (idx_t i = 0; i < count; ++i) {
      growth -= Weigh(from[i]) + Weigh(into[i]);
      if (from[i] != nullptr && into[i] != nullptr) {
        into[i]->Merge(*from[i], CallOf(data).site);
      } else if (from[i] != nullptr) {
        into[i] = may_take ? std::move(from[i]) : from[i]->Copy();
      }
      growth += Weigh(from[i]) + Weigh(into[i]);
    }
  });
  Charge(data, growth);
}

void Finalize(duckdb::Vector& states, duckdb::AggregateFinalizeInputData& data, duckdb::Vector& result, idx_t count,
              idx_t offset) {
  const Slots slots(states);
  InCallback([&] {
    for (idx_t i = 0; i < count; ++i) {
      WriteValue(slots[i] == nullptr ? Value() : slots[i]->Finish(CallOf(data).site), result, offset + i);
    }
  });
}

void Register(duckdb::DatabaseInstance& database) {
  duckdb::AggregateFunction function(duckdb::Identifier(kAccumulateFunction), {}, duckdb::LogicalType::ANY, SlotSize,
                                     Initialize, Update, Combine, Finalize,
                                     duckdb::FunctionNullHandling::SPECIAL_HANDLING, nullptr, Bind, Destroy);
  function.GetSignature().AddArgs("inputs", duckdb::LogicalType::ANY);
  function.SetCollationHandling(duckdb::FunctionCollationHandling::IGNORE_COLLATIONS);
  function.SetFallible();
  duckdb::ExtensionLoader(database, "varve").RegisterFunction(std::move(function));
}

}  // namespace

Term PrepareAccumulation(Connection::State& connection, Accumulation accumulation) {
  connection.engine.RegisterOnce(std::string(kAccumulateFunction), Register);
  auto& calls = connection.objects->accumulations;
  calls.push_back(std::make_shared<Accumulation>(std::move(accumulation)));
  return {{analyzer::TypeKind::kBigint}, Value(std::ssize(calls) - 1)};
}

}  // namespace varve::engine
