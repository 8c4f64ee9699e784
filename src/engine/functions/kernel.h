#pragma once

// A kernel is a function of ours that runs over vectors, written as a lambda over one row's values:
//
//   [](std::string_view text, int64_t times) -> std::string { ... }
//
// Parameters and results are those of varve::Value, whatever the width of the SQL type:
//
//   bool, int64_t, double, Int128     Int128 takes any decimal and any wide time; int64_t also takes a short decimal
//   std::string_view                  text, bytes, a UUID or an address; a result may also be a std::string
//   const Value&                      any type, and the way to arrays, maps and rows; a result is a Value
//
// A row with a NULL argument gives NULL, without a call, unless that parameter is a std::optional of one of the plain
// types, or a `const Value*`. A last parameter std::span<const Value> takes all remaining arguments, NULLs included.
// To give NULL, return a std::optional. A result that does not fit its integer or decimal type is an error.
//
// A kernel that needs to know more is written as a lambda that makes the first one:
//
//   [](const CallSite& site) { return [scale = site.arguments[0].scale](Int128 value) { ... }; }
//
// That runs once in each thread, just before its first row. So what it makes may be `mutable`, may keep a buffer and
// return a view of it, and may refer to `site`. It may also take just a Frame&, and work on the vectors themselves.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "analyzer/type.h"
#include "base/value.h"
#include "engine/engine.h"

namespace duckdb {
class Vector;
}

namespace varve::engine {

struct CallSite {
  std::vector<analyzer::Type> arguments;
  analyzer::Type result;
  /// For each argument, its value if that is the same in every row.
  std::vector<std::optional<Value>> constants;
  const StatementContext& statement;
};

/// One run of a kernel over some rows. All that does not depend on the kernel is here, and so is compiled once.
class Frame {
 public:
  /// One argument's values. `mask` is 0 for a constant, so that every row reads the first.
  template <typename T>
  struct Input {
    const T* values;
    const bool* nulls;
    uint32_t mask;
  };

  struct State;
  explicit Frame(State& state) : state_(state) {}

  /// T is bool, int64_t, double, Int128, std::string_view, Value or std::span<const Value>. Unless `nullable`, the
  /// rows in which the argument is NULL give NULL and leave `rows()`.
  template <typename T>
  Input<T> Read(size_t argument, bool nullable);

  /// Where results go. T is bool, int64_t, double or Int128.
  template <typename T>
  T* Output();

  std::span<const uint32_t> rows() const;
  std::span<const duckdb::Vector> vectors() const;
  duckdb::Vector& result();
  void SetNull(uint32_t row);
  void Set(uint32_t row, std::string_view bytes);
  void Set(uint32_t row, const Value& value);

 private:
  State& state_;
};

/// A kernel, as one thread runs it.
class Loop {
 public:
  virtual ~Loop() = default;
  virtual void Run(Frame& frame) = 0;
};

namespace kernel_detail {

template <typename T>
struct Parameter {
  using Stored = T;
  static constexpr bool kNullable = false;
  static const T& Get(const Frame::Input<T>& input, uint32_t row) { return input.values[row & input.mask]; }
};

template <typename T>
struct Parameter<std::optional<T>> {
  using Stored = T;
  static constexpr bool kNullable = true;
  static std::optional<T> Get(const Frame::Input<T>& input, uint32_t row) {
    return input.nulls[row & input.mask] ? std::nullopt : std::optional<T>(input.values[row & input.mask]);
  }
};

template <>
struct Parameter<const Value*> {
  using Stored = Value;
  static constexpr bool kNullable = true;
  static const Value* Get(const Frame::Input<Value>& input, uint32_t row) {
    return input.nulls[row & input.mask] ? nullptr : &input.values[row & input.mask];
  }
};

template <typename T>
struct Result {
  static constexpr bool kFixed = std::is_arithmetic_v<T> || std::is_same_v<T, Int128>;
  static_assert(!std::is_arithmetic_v<T> || std::is_same_v<T, bool> || std::is_same_v<T, int64_t> ||
                    std::is_same_v<T, double> || std::is_same_v<T, Int128>,
                "a kernel's number is an int64_t, a double or an Int128");

  explicit Result(Frame& frame) : frame(frame) {
    if constexpr (kFixed) {
      values = frame.Output<T>();
    }
  }

  void Set(uint32_t row, const T& value) {
    if constexpr (kFixed) {
      values[row] = value;
    } else if constexpr (std::is_same_v<T, Value>) {
      frame.Set(row, value);
    } else {
      frame.Set(row, std::string_view(value));
    }
  }

  Frame& frame;
  T* values = nullptr;
};

template <typename T>
struct Result<std::optional<T>> : Result<T> {
  using Result<T>::Result;

  void Set(uint32_t row, const std::optional<T>& value) {
    if (value) {
      Result<T>::Set(row, *value);
    } else {
      this->frame.SetNull(row);
    }
  }
};

template <typename R, typename... Parameters>
struct Shape {
  template <typename Body>
  static void Run(Body& body, Frame& frame) {
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      Each(body, frame, frame.Read<typename Parameters::Stored>(kIndex, Parameters::kNullable)...);
    }(std::index_sequence_for<Parameters...>());
  }

  template <typename Body>
  static void Each(Body& body, Frame& frame, Frame::Input<typename Parameters::Stored>... inputs) {
    Result<R> result(frame);
    for (const uint32_t row : frame.rows()) {
      result.Set(row, body(Parameters::Get(inputs, row)...));
    }
  }
};

template <typename R, typename Body, typename... Arguments>
Shape<std::remove_cvref_t<R>, Parameter<std::remove_cvref_t<Arguments>>...> ShapeOf(R (Body::*)(Arguments...));
template <typename R, typename Body, typename... Arguments>
Shape<std::remove_cvref_t<R>, Parameter<std::remove_cvref_t<Arguments>>...> ShapeOf(R (Body::*)(Arguments...) const);

template <typename Body>
class LoopOf final : public Loop {
 public:
  explicit LoopOf(Body body) : body_(std::move(body)) {}
  void Run(Frame& frame) override {
    if constexpr (std::is_invocable_v<Body&, Frame&>) {
      body_(frame);
    } else {
      decltype(ShapeOf(&Body::operator()))::Run(body_, frame);
    }
  }

 private:
  Body body_;
};

template <typename Lambda>
std::unique_ptr<Loop> MakeLoop([[maybe_unused]] const void* captured, const CallSite& site) {
  Lambda lambda = [&] {
    if constexpr (std::is_default_constructible_v<Lambda> && std::is_empty_v<Lambda>) {
      return Lambda();
    } else {
      return *static_cast<const Lambda*>(captured);
    }
  }();
  if constexpr (std::is_invocable_v<Lambda, const CallSite&>) {
    return std::unique_ptr<Loop>(new LoopOf(lambda(site)));
  } else {
    return std::unique_ptr<Loop>(new LoopOf(std::move(lambda)));
  }
}

}  // namespace kernel_detail

struct Kernel {
  /// From a lambda of either form. Calls of one that captures nothing are recognized as equal and computed once.
  template <typename Lambda>
    requires requires { &Lambda::operator(); }
  explicit Kernel(Lambda lambda) : make(&kernel_detail::MakeLoop<Lambda>) {
    if constexpr (!(std::is_default_constructible_v<Lambda> && std::is_empty_v<Lambda>)) {
      captured = std::make_shared<Lambda>(std::move(lambda));
    }
  }

  /// A promise that no input makes it throw, which lets it run once for each entry of a dictionary, and lets filters
  /// that use it move freely.
  Kernel NeverFails() const;

  /// Gives NULL for the rows in which it would fail with an error that TRY catches.
  Kernel OrNull() const;

  /// Runs for every row, even if its arguments are constant.
  Kernel Volatile() const;

  bool operator==(const Kernel&) const = default;

  std::unique_ptr<Loop> (*make)(const void* captured, const CallSite& site);
  std::shared_ptr<const void> captured;
  bool can_fail = true;
  bool null_on_error = false;
  bool is_volatile = false;
};

}  // namespace varve::engine
