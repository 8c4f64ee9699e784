#include "engine/functions/kernel.h"

#include <duckdb/common/vector/flat_vector.hpp>
#include <duckdb/execution/expression_executor_state.hpp>
#include <duckdb/function/scalar_function.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <limits>
#include <numeric>

#include "engine/errors.h"
#include "engine/functions/kernel_call.h"
#include "engine/types.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using analyzer::TypeKind;
using duckdb::FlatVector;
using duckdb::PhysicalType;

constexpr uint32_t kEveryRow = ~uint32_t{0};

/// Room for a vector's worth of plain values, kept from one vector to the next.
class Scratch {
 public:
  template <typename T>
  T* For(size_t count) {
    const size_t words = (count * sizeof(T) / sizeof(Int128)) + 1;
    if (words > words_) {
      data_ = std::make_unique_for_overwrite<Int128[]>(words);
      words_ = words;
    }
    return reinterpret_cast<T*>(data_.get());
  }

 private:
  std::unique_ptr<Int128[]> data_;
  size_t words_ = 0;
};

/// One argument's vector, in the form that the kernel takes.
struct Argument {
  bool ready = false;
  const void* values = nullptr;
  const bool* nulls = nullptr;
  uint32_t mask = 0;

  Scratch value_room;
  Scratch null_room;
  std::vector<Value> boxed;
  std::vector<std::string> uuids;
};

template <typename T>
bool IsAligned(const void* address) {
  return reinterpret_cast<uintptr_t>(address) % alignof(T) == 0;
}

template <typename From, typename To>
const To* Widen(const duckdb::UnifiedVectorFormat& format, size_t count, Scratch& room) {
  const auto* from = reinterpret_cast<const From*>(format.data);
  const duckdb::sel_t* selection = format.sel->data();
  if (std::is_same_v<From, To> && selection == nullptr && IsAligned<To>(from)) {
    return reinterpret_cast<const To*>(from);
  }
  To* to = room.For<To>(count);
  for (size_t i = 0; i < count; ++i) {
    From value;
    std::memcpy(&value, format.data + (sizeof(From) * (selection == nullptr ? i : selection[i])), sizeof(From));
    to[i] = value;  // NOLINT(bugprone-signed-char-misuse): a tinyint is a number.
  }
  return to;
}

template <typename T>
const T* ReadPlain(const duckdb::UnifiedVectorFormat& format, size_t count, Argument& argument) {
  const PhysicalType type = format.physical_type;
  if constexpr (std::is_same_v<T, bool>) {
    if (type == PhysicalType::BOOL) {
      return reinterpret_cast<const bool*>(Widen<uint8_t, uint8_t>(format, count, argument.value_room));
    }
  } else if constexpr (std::is_same_v<T, double>) {
    if (type == PhysicalType::FLOAT) {
      return Widen<float, T>(format, count, argument.value_room);
    }
    if (type == PhysicalType::DOUBLE) {
      return Widen<double, T>(format, count, argument.value_room);
    }
  } else {
    switch (type) {
      case PhysicalType::INT8:
        return Widen<int8_t, T>(format, count, argument.value_room);
      case PhysicalType::INT16:
        return Widen<int16_t, T>(format, count, argument.value_room);
      case PhysicalType::INT32:
        return Widen<int32_t, T>(format, count, argument.value_room);
      case PhysicalType::INT64:
        return Widen<int64_t, T>(format, count, argument.value_room);
      default:
        if (std::is_same_v<T, Int128> && type == PhysicalType::INT128) {
          return Widen<T, T>(format, count, argument.value_room);
        }
    }
  }
  Bug("a kernel's parameter suits its argument");
}

const std::string_view* ReadBytes(const duckdb::UnifiedVectorFormat& format, size_t count, Argument& argument) {
  auto* views = argument.value_room.For<std::string_view>(count);
  if (format.physical_type == PhysicalType::INT128) {
    argument.uuids.resize(count);
    for (size_t i = 0; i < count; ++i) {
      argument.uuids[i] = UuidBytes(format.GetData<duckdb::hugeint_t>()[format.sel->get_index(i)]);
      views[i] = argument.uuids[i];
    }
    return views;
  }
  const auto* strings = format.GetData<duckdb::string_t>();
  for (size_t i = 0; i < count; ++i) {
    const duckdb::string_t& string = strings[format.sel->get_index(i)];
    views[i] = {string.GetData(), string.GetSize()};
  }
  return views;
}

}  // namespace

struct Frame::State {
  State(Kernel kernel, CallSite site)
      : kernel(std::move(kernel)), site(std::move(site)), arguments(this->site.arguments.size() + 1) {}

  void Run(std::span<const duckdb::Vector> vectors, size_t row_count, duckdb::Vector& target) {
    inputs = vectors;
    count = row_count;
    result = &target;
    narrow = nullptr;
    for (Argument& argument : arguments) {
      argument.ready = false;
    }
    if (live.size() != count || !all_live) {
      live.resize(count);
      std::iota(live.begin(), live.end(), 0);
      all_live = true;
    }
    rows = live;
    target.SetVectorType(duckdb::VectorType::FLAT_VECTOR);
    FlatVector::SetSize(target, count);
    if (!Attempt()) {
      for (size_t i = 0; i < live.size(); ++i) {
        rows = {&live[i], 1};
        if (!Attempt()) {
          FlatVector::SetNull(target, live[i], true);
        }
      }
    }
  }

  /// False if `rows` hold one that is to give NULL in place of its error.
  bool Attempt() {
    try {
      if (loop == nullptr) {
        loop = kernel.make(kernel.captured.get(), site);
      }
      Frame frame(*this);
      loop->Run(frame);
      if (narrow != nullptr) {
        (this->*narrow)();
      }
      return true;
    } catch (const Error& error) {
      if (!kernel.null_on_error || !TryCatches(error.kind())) {
        throw;
      }
      return false;
    }
  }

  template <typename T>
  void Load(size_t index, bool nullable) {
    Argument& argument = arguments[index];
    const duckdb::Vector& vector = inputs[index];
    const bool constant = vector.GetVectorType() == duckdb::VectorType::CONSTANT_VECTOR;
    const size_t size = constant ? 1 : count;
    duckdb::UnifiedVectorFormat format;
    vector.ToUnifiedFormat(format);

    argument.mask = constant ? 0 : kEveryRow;
    if constexpr (std::is_same_v<T, Value>) {
      argument.boxed.resize(size);
      ReadValues(vector, argument.boxed);
      argument.values = argument.boxed.data();
    } else if (site.arguments[index].kind == TypeKind::kUnknown) {
      argument.values = std::memset(argument.value_room.For<Int128>(size), 0, size * sizeof(Int128));
    } else if constexpr (std::is_same_v<T, std::string_view>) {
      argument.values = ReadBytes(format, size, argument);
    } else {
      argument.values = ReadPlain<T>(format, size, argument);
    }
    if (nullable || format.validity.CanHaveNull()) {
      LoadNulls(argument, format, size, nullable);
    }
  }

  void LoadNulls(Argument& argument, const duckdb::UnifiedVectorFormat& format, size_t size, bool nullable) {
    bool* nulls = argument.null_room.For<bool>(size);
    for (size_t i = 0; i < size; ++i) {
      nulls[i] = !format.validity.RowIsValid(format.sel->get_index(i));
    }
    argument.nulls = nulls;
    if (nullable) {
      return;
    }
    std::erase_if(live, [&](uint32_t row) {
      if (nulls[row & argument.mask]) {
        FlatVector::SetNull(*result, row, true);
        all_live = false;
      }
      return nulls[row & argument.mask];
    });
    rows = live;
  }

  /// The arguments from `first` on, as one span for each row.
  void LoadRest(size_t first) {
    Argument& argument = arguments[first];
    const size_t width = inputs.size() - first;
    argument.boxed.resize(count * width);
    auto* spans = argument.value_room.For<std::span<const Value>>(count);
    for (size_t i = 0; i < width && count > 0; ++i) {
      ReadValues(inputs[first + i], std::span(argument.boxed).subspan(i), width);
    }
    for (size_t row = 0; row < count; ++row) {
      spans[row] = {argument.boxed.data() + (row * width), width};
    }
    argument.values = spans;
    argument.mask = kEveryRow;
  }

  /// Where the kernel writes values that end up as `To`: in the result itself, if it can.
  template <typename From, typename To>
  From* OutputAs() {
    auto* data = FlatVector::GetDataMutableUnsafe(*result);
    const bool in_place = std::is_same_v<From, To> && IsAligned<From>(data);
    const bool checked = kernel.can_fail && site.result.kind == TypeKind::kDecimal;
    narrow = in_place && !checked ? nullptr : &State::Narrow<From, To>;
    From* values = in_place ? reinterpret_cast<From*>(data) : output_room.For<From>(count);
    output = values;
    return values;
  }

  template <typename From, typename To>
  void Narrow() {
    const auto* values = static_cast<const From*>(output);
    auto* data = FlatVector::GetDataMutableUnsafe(*result);
    const duckdb::ValidityMask& validity = FlatVector::Validity(*result);
    // Both ends of a decimal's range are tested by one comparison of unsigned numbers.
    const bool is_decimal = site.result.kind == TypeKind::kDecimal;
    const UInt128 most = is_decimal ? kPowersOfTen[site.result.precision] - 1 : 0;
    const bool has_nulls = validity.CanHaveNull();
    for (const uint32_t row : rows) {
      if (has_nulls && !validity.RowIsValid(row)) {
        continue;
      }
      const auto value = static_cast<To>(values[row]);
      if constexpr (!std::is_floating_point_v<From>) {
        if (value != values[row] || (is_decimal && static_cast<UInt128>(value) + most > 2 * most)) [[unlikely]] {
          Fail(ErrorKind::kNumericValueOutOfRange, "Value is out of range for {}", site.result.ToString());
        }
      }
      std::memcpy(data + (row * sizeof(To)), &value, sizeof(To));
    }
  }

  const Kernel kernel;
  const CallSite site;
  std::unique_ptr<Loop> loop;

  std::span<const duckdb::Vector> inputs;
  std::vector<Argument> arguments;
  size_t count = 0;
  /// The rows with no NULL argument that makes them NULL, and those of them that the kernel is now to compute.
  std::vector<uint32_t> live;
  bool all_live = false;
  std::span<const uint32_t> rows;

  duckdb::Vector* result = nullptr;
  Scratch output_room;
  const void* output = nullptr;
  /// Checks `output` and moves it into `result`, if that is needed.
  void (State::*narrow)() = nullptr;
};

template <typename T>
Frame::Input<T> Frame::Read(size_t argument, bool nullable) {
  Argument& loaded = state_.arguments.at(argument);
  if (!loaded.ready) {
    if constexpr (std::is_same_v<T, std::span<const Value>>) {
      state_.LoadRest(argument);
    } else {
      Check(argument < state_.inputs.size(), "a kernel has an argument for each parameter");
      state_.Load<T>(argument, nullable);
    }
    loaded.ready = true;
  }
  return {static_cast<const T*>(loaded.values), loaded.nulls, loaded.mask};
}

template Frame::Input<bool> Frame::Read(size_t, bool);
template Frame::Input<int64_t> Frame::Read(size_t, bool);
template Frame::Input<double> Frame::Read(size_t, bool);
template Frame::Input<Int128> Frame::Read(size_t, bool);
template Frame::Input<std::string_view> Frame::Read(size_t, bool);
template Frame::Input<Value> Frame::Read(size_t, bool);
template Frame::Input<std::span<const Value>> Frame::Read(size_t, bool);

template <typename T>
T* Frame::Output() {
  const PhysicalType type = state_.result->GetType().InternalType();
  if constexpr (std::is_same_v<T, bool>) {
    if (type == PhysicalType::BOOL) {
      return FlatVector::GetDataMutable<bool>(*state_.result);
    }
  } else if constexpr (std::is_same_v<T, double>) {
    if (type == PhysicalType::FLOAT) {
      return state_.OutputAs<T, float>();
    }
    if (type == PhysicalType::DOUBLE) {
      return state_.OutputAs<T, double>();
    }
  } else {
    switch (type) {
      case PhysicalType::INT8:
        return state_.OutputAs<T, int8_t>();
      case PhysicalType::INT16:
        return state_.OutputAs<T, int16_t>();
      case PhysicalType::INT32:
        return state_.OutputAs<T, int32_t>();
      case PhysicalType::INT64:
        return state_.OutputAs<T, int64_t>();
      case PhysicalType::INT128:
        return state_.OutputAs<T, Int128>();
      default:
        break;
    }
  }
  Bug("a kernel's result suits its type");
}

template bool* Frame::Output();
template int64_t* Frame::Output();
template double* Frame::Output();
template Int128* Frame::Output();

std::span<const uint32_t> Frame::rows() const { return state_.rows; }

std::span<const duckdb::Vector> Frame::vectors() const { return state_.inputs; }

duckdb::Vector& Frame::result() { return *state_.result; }

void Frame::SetNull(uint32_t row) { FlatVector::SetNull(*state_.result, row, true); }

void Frame::Set(uint32_t row, std::string_view bytes) {
  duckdb::Vector& result = *state_.result;
  if (state_.site.result.kind == TypeKind::kUuid) {
    FlatVector::GetDataMutable<duckdb::hugeint_t>(result)[row] = UuidFromBytes(bytes);
  } else {
    WriteBytes(bytes, result, row);
  }
}

void Frame::Set(uint32_t row, const Value& value) { WriteValue(value, *state_.result, row); }

Kernel Kernel::NeverFails() const {
  Kernel kernel = *this;
  kernel.can_fail = false;
  return kernel;
}

Kernel Kernel::OrNull() const {
  Kernel kernel = *this;
  kernel.null_on_error = true;
  return kernel;
}

Kernel Kernel::Volatile() const {
  Kernel kernel = *this;
  kernel.is_volatile = true;
  return kernel;
}

namespace {

struct BoundKernel final : duckdb::FunctionData {
  BoundKernel(std::string_view name, Kernel kernel, CallSite site)
      : name(name), kernel(std::move(kernel)), site(std::move(site)) {}

  duckdb::unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<BoundKernel>(name, kernel, site); }

  bool Equals(const FunctionData& other) const override {
    const auto& that = other.Cast<BoundKernel>();
    return kernel == that.kernel && site.arguments == that.site.arguments && site.result == that.site.result;
  }

  std::string name;
  Kernel kernel;
  /// Without its constants, which are known only once DuckDB has optimized the arguments.
  CallSite site;
};

struct ThreadState final : duckdb::FunctionLocalState {
  ThreadState(const Kernel& kernel, CallSite site) : frame(kernel, std::move(site)) {}

  Frame::State frame;
};

duckdb::unique_ptr<duckdb::FunctionLocalState> StartThread(duckdb::ExpressionState& /*state*/,
                                                           const duckdb::BoundFunctionExpression& call,
                                                           duckdb::FunctionData* data) {
  const auto& bound = data->Cast<BoundKernel>();
  CallSite site = bound.site;
  for (const auto& argument : call.GetChildren()) {
    std::optional<Value>& constant = site.constants.emplace_back();
    if (argument->GetExpressionClass() == duckdb::ExpressionClass::BOUND_CONSTANT) {
      constant = FromDuckValue(argument->Cast<duckdb::BoundConstantExpression>().GetValue());
    }
  }
  return duckdb::make_uniq<ThreadState>(bound.kernel, std::move(site));
}

void Execute(duckdb::DataChunk& arguments, duckdb::ExpressionState& state, duckdb::Vector& result) {
  Frame::State& frame = duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<ThreadState>().frame;
  InCallback([&] { frame.Run(arguments.data, arguments.size(), result); });
}

std::string Describe(duckdb::FunctionToStringInput& input) {
  std::string_view name = input.bind_data->Cast<BoundKernel>().name;
  std::string text(name.starts_with('$') ? name.substr(1) : name);
  text += '(';
  for (size_t i = 0; i < input.children.size(); ++i) {
    text += (i == 0 ? "" : ", ") + input.children[i]->ToString();
  }
  return text + ')';
}

/// All kernels go by one name, so that no rule of DuckDB's optimizer takes one for its own function.
duckdb::shared_ptr<const duckdb::ScalarFunction> MakeKernelFunction() {
  auto function = MakeOwnFunction("varve_kernel", Execute);
  function->SetInitStateCallback(StartThread);
  function->SetToStringCallback(Describe);
  return function;
}

CallSite SiteOf(const StatementContext& statement, const Type& result, std::span<const Term> arguments) {
  CallSite site{{}, result, {}, statement};
  site.arguments.reserve(arguments.size());
  for (const Term& argument : arguments) {
    site.arguments.push_back(argument.type());
  }
  return site;
}

}  // namespace

duckdb::shared_ptr<duckdb::ScalarFunction> MakeOwnFunction(const char* name, duckdb::scalar_function_t execute) {
  auto function =
      duckdb::make_shared_ptr<duckdb::ScalarFunction>(name, duckdb::FunctionSignature(), std::move(execute));
  function->SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  // The optimizer copies and compares subplans by serializing them, and leaves alone those that refuse.
  function->SetSerializeCallback(
      [](duckdb::Serializer&, duckdb::optional_ptr<duckdb::FunctionData>, const duckdb::BoundScalarFunction&) {
        throw duckdb::NotImplementedException("A kernel cannot be serialized");
      });
  function->SetDeserializeCallback(
      [](duckdb::Deserializer&, duckdb::BoundScalarFunction&) -> duckdb::unique_ptr<duckdb::FunctionData> {
        Bug("no kernel is serialized");
      });
  return function;
}

Value RunKernel(const Kernel& kernel, const StatementContext& statement, const Type& result,
                std::span<const Term> arguments) {
  CallSite site = SiteOf(statement, result, arguments);
  std::vector<duckdb::Vector> inputs;
  inputs.reserve(arguments.size());
  for (const Term& argument : arguments) {
    site.constants.emplace_back(*argument.constant());
    duckdb::Vector& input = inputs.emplace_back(ToLogicalType(argument.type()), 1);
    FlatVector::SetSize(input, 1);
    WriteValue(*argument.constant(), input, 0);
  }
  duckdb::Vector output(ToLogicalType(result), 1);
  Frame::State(kernel, std::move(site)).Run(inputs, 1, output);
  return ReadValue(output, 0);
}

Term BindKernel(std::string_view name, const Kernel& kernel, const StatementContext& statement, const Type& result,
                Terms arguments) {
  static const auto definition = MakeKernelFunction();
  duckdb::BoundScalarFunction function(definition);
  function.SetReturnType(ToLogicalType(result));
  if (kernel.can_fail) {
    function.SetFallible();
  }
  if (kernel.is_volatile) {
    function.SetVolatile();
  }
  auto data = duckdb::make_uniq<BoundKernel>(name, kernel, SiteOf(statement, result, arguments));
  duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> children;
  for (Term& argument : arguments) {
    children.emplace_back(std::move(argument).Release().release());
    function.GetArguments().push_back(children.back()->GetReturnType());
  }
  return {result,
          std::make_unique<duckdb::BoundFunctionExpression>(std::move(function), std::move(children), std::move(data))};
}

void SwallowErrorsOfKernel(duckdb::Expression& expression) {
  if (expression.GetExpressionClass() != duckdb::ExpressionClass::BOUND_FUNCTION) {
    return;
  }
  auto& call = expression.Cast<duckdb::BoundFunctionExpression>();
  if (auto* bound = dynamic_cast<BoundKernel*>(call.BindInfoMutable().get())) {
    bound->kernel = bound->kernel.OrNull();
  }
}

}  // namespace varve::engine
