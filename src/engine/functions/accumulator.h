#pragma once

// An aggregate that DuckDB lacks is written as the state of one group, which `call.Accumulate<State>()` runs:
//
//   struct State {
//     void Add(std::span<const Value> row, const CallSite& site);
//     void Merge(const State& later, const CallSite& site);
//     Value Finish(const CallSite& site) const;
//     size_t HeldBytes() const;  // If it allocates: about how much. It is asked after every row.
//   };
//
// Rows with a NULL argument are skipped, and a group with no rows left gives NULL, so every state has seen a row.

#include <memory>
#include <optional>
#include <span>

#include "engine/functions/kernel.h"

namespace varve::engine {

/// About the memory that a value has allocated.
inline size_t HeldBytes(const Value& value) {
  if (const auto* items = std::get_if<std::vector<Value>>(&value)) {
    size_t bytes = items->capacity() * sizeof(Value);
    for (const Value& item : *items) {
      bytes += HeldBytes(item);
    }
    return bytes;
  }
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr && text->capacity() > std::string().capacity() ? text->capacity() : 0;
}

class Accumulator {
 public:
  virtual ~Accumulator() = default;
  virtual void Add(std::span<const Value> row, const CallSite& site) = 0;
  virtual void Merge(const Accumulator& later, const CallSite& site) = 0;
  virtual Value Finish(const CallSite& site) const = 0;
  virtual std::unique_ptr<Accumulator> Copy() const = 0;
  virtual size_t MemoryUsage() const = 0;
};

template <typename State>
class AccumulatorOf final : public Accumulator {
 public:
  static std::unique_ptr<Accumulator> Make() { return std::unique_ptr<Accumulator>(new AccumulatorOf()); }

  void Add(std::span<const Value> row, const CallSite& site) override { state_.Add(row, site); }
  void Merge(const Accumulator& later, const CallSite& site) override {
    state_.Merge(static_cast<const AccumulatorOf&>(later).state_, site);
  }
  Value Finish(const CallSite& site) const override { return state_.Finish(site); }
  std::unique_ptr<Accumulator> Copy() const override { return std::unique_ptr<Accumulator>(new AccumulatorOf(*this)); }
  size_t MemoryUsage() const override {
    if constexpr (requires { state_.HeldBytes(); }) {
      return sizeof(*this) + state_.HeldBytes();
    }
    return sizeof(*this);
  }

 private:
  State state_;
};

/// One call of such an aggregate.
struct Accumulation {
  using Maker = std::unique_ptr<Accumulator> (*)();

  Maker make;
  /// The argument, if any, whose NULLs are passed on.
  std::optional<size_t> nullable;
  /// Whether repeated rows are yet to be dropped.
  bool distinct;
  /// Without constants.
  CallSite site;
};

}  // namespace varve::engine
