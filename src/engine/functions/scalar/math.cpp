// Functions of numbers, apart from the arithmetic operators.

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <numbers>
#include <random>
#include <unordered_map>

#include "base/error.h"
#include "base/ids.h"
#include "base/number_text.h"
#include "engine/functions/cast_value.h"
#include "engine/functions/scalar_families.h"

namespace varve::engine {
namespace {

constexpr ErrorKind kInvalid = ErrorKind::kInvalidFunctionArgument;
constexpr std::array kIntegers{"tinyint", "smallint", "integer", "bigint"};
constexpr std::array kFloats{"real", "double"};

/// `pattern` with `type` in place of each {0}.
std::string_view Signature(fmt::format_string<const char*&> pattern, const char* type) {
  return FunctionList::Keep(fmt::format(pattern, type));
}

Kernel Unary(double (*function)(double)) {
  return Kernel([function](double x) { return function(x); }).NeverFails();
}

Term Unchanged(Invocation& call) { return call.Take(0); }

double RoundTo(double value, int64_t places) {
  const bool is_usual = places >= 0 && places <= std::numeric_limits<int64_t>::digits10;
  const double factor = is_usual ? static_cast<double>(static_cast<int64_t>(kPowersOfTen[places]))
                                 : std::pow(10.0, static_cast<double>(places));
  const double scaled = std::abs(value) * factor;
  return std::isfinite(scaled) ? (value < 0 ? -1 : 1) * (std::round(scaled) / factor) : value + 0.0;
}

/// Clears the last `count` digits, rounding the rest or not.
Int128 ClearDigits(Int128 value, int64_t count, bool rounding) {
  if (count <= 0 || count > kMaxDecimalPrecision) {
    return count <= 0 ? value : 0;
  }
  const Int128 unit = kPowersOfTen[count];
  return (rounding ? DivideRounding(value, unit) : value / unit) * unit;
}

Kernel ClearDigitsKernel(bool rounding) {
  return Kernel([rounding](const CallSite& site) {
    // Trino fails where the power of ten that it would round to overflows.
    const int most = IsInteger(site.result) ? kShortDecimalDigits : kMaxDecimalPrecision;
    const bool checked = rounding && (IsInteger(site.result) || site.result.precision > kShortDecimalDigits);
    return [=, scale = site.result.scale](Int128 value, int64_t places) {
      if (checked && scale - places > most) {
        Fail(ErrorKind::kNumericValueOutOfRange, "Cannot round to {} places", places);
      }
      return ClearDigits(value, scale - places, rounding);
    };
  });
}

/// From a decimal to a whole one, by a way of dividing.
Kernel WholeKernel(Int128 (*divide)(Int128, Int128)) {
  return Kernel([divide](const CallSite& site) {
           return [divide, unit = kPowersOfTen[site.arguments[0].scale]](Int128 value) { return divide(value, unit); };
         })
      .NeverFails();
}

void AddRounding(FunctionList& list) {
  constexpr std::string_view kUp = "Rounds up to a whole number";
  constexpr std::string_view kDown = "Rounds down to a whole number";
  constexpr std::string_view kNearest = "Rounds to a whole number, or to so many places, halves away from zero";
  constexpr std::string_view kCut = "Drops the fraction, or its digits beyond so many places";
  for (const char* type : kIntegers) {
    const std::string_view same = Signature("({0}) -> {0}", type);
    list.Add("ceiling ceil", same, kUp, Unchanged);
    list.Add("floor", same, kDown, Unchanged);
    list.Add("round", same, kNearest, Unchanged);
    list.Add("round", Signature("({0}, integer) -> {0}", type), kNearest, ClearDigitsKernel(true));
  }
  for (const char* type : kFloats) {
    const std::string_view same = Signature("({0}) -> {0}", type);
    list.Add("ceiling ceil", same, kUp, Builtin{"ceil"});
    list.Add("floor", same, kDown, Builtin{"floor"});
    list.Add("truncate", same, kCut, Builtin{"trunc"});
    list.Add("round", same, kNearest, Unary([](double x) { return x == 0 ? 0 : std::round(x); }));
    list.Add("round", Signature("({0}, integer) -> {0}", type), kNearest,
             Kernel([](double x, int64_t places) { return RoundTo(x, places); }).NeverFails());
  }
  constexpr std::string_view kToWhole = "(decimal(p, s)) -> decimal(p - s + min(s, 1), 0)";
  list.Add("ceiling ceil", kToWhole, kUp,
           WholeKernel([](Int128 value, Int128 unit) { return -FloorDiv(-value, unit); }));
  list.Add("floor", kToWhole, kDown, WholeKernel(FloorDiv<Int128>));
  list.Add("round", kToWhole, kNearest, WholeKernel(DivideRounding<Int128>));
  list.Add("round", "(decimal(p, s), integer) -> decimal(min(38, p + 1), s)", kNearest, ClearDigitsKernel(true));
  list.Add("truncate", "(decimal(p, s)) -> decimal(max(1, p - s), 0)", kCut,
           WholeKernel([](Int128 value, Int128 unit) { return value / unit; }));
  list.Add("truncate", "(decimal(p, s), integer) -> decimal(p, s)", kCut, ClearDigitsKernel(false));
}

void AddSigns(FunctionList& list) {
  constexpr std::string_view kAbsolute = "The value without its sign";
  constexpr std::string_view kSign = "-1, 0 or 1, as the value is negative, zero or positive";
  const Kernel sign = Kernel([](Int128 x) -> int64_t { return x < 0 ? -1 : (x > 0 ? 1 : 0); }).NeverFails();
  for (const char* type : kIntegers) {
    const std::string_view same = Signature("({0}) -> {0}", type);
    list.Add("abs", same, kAbsolute, [](Int128 x) { return x < 0 ? -x : x; });
    list.Add("sign", same, kSign, sign);
  }
  for (const char* type : kFloats) {
    const std::string_view same = Signature("({0}) -> {0}", type);
    list.Add("abs", same, kAbsolute, Builtin{"abs"});
    list.Add("sign", same, kSign, Unary([](double x) { return x < 0 ? -1 : (x > 0 ? 1 : x); }));
  }
  list.Add("abs", "(decimal(p, s)) -> decimal(p, s)", kAbsolute, Builtin{"abs"});
  list.Add("sign", "(decimal(p, s)) -> decimal(1, 0)", kSign, sign);
}

void AddConstants(FunctionList& list) {
  list.Add("e", "() -> double", "Euler's number", [] { return std::numbers::e; });
  list.Add("pi", "() -> double", "The ratio of a circle's circumference to its diameter",
           [] { return std::numbers::pi; });
  list.Add("nan", "() -> double", "The value that is not a number", [] { return std::nan(""); });
  list.Add("infinity", "() -> double", "Positive infinity", [] { return HUGE_VAL; });
  list.Add("is_nan", "(double) -> boolean", "Whether the value is not a number", Builtin{"isnan"});
  list.Add("is_finite", "(double) -> boolean", "Whether the value is a finite number", Builtin{"isfinite"});
  list.Add("is_infinite", "(double) -> boolean", "Whether the value is an infinity", Builtin{"isinf"});
}

/// DuckDB's versions fail where these give NaN or an infinity.
void AddElementary(FunctionList& list) {
  const auto add = [&](std::string_view name, std::string_view description, double (*function)(double)) {
    list.Add(name, "(double) -> double", description, Unary(function));
  };
  add("sqrt", "The square root", [](double x) { return std::sqrt(x); });
  add("cbrt", "The cube root", [](double x) -> double { return std::cbrt(static_cast<long double>(x)); });
  add("exp", "Euler's number to a power", [](double x) { return std::exp(x); });
  add("ln", "The natural logarithm", [](double x) { return std::log(x); });
  add("log2", "The logarithm to base 2", [](double x) { return std::log(x) / std::numbers::ln2; });
  add("log10", "The logarithm to base 10", [](double x) { return std::log10(x); });
  add("sin", "The sine", [](double x) { return std::sin(x); });
  add("cos", "The cosine", [](double x) { return std::cos(x); });
  add("tan", "The tangent", [](double x) { return std::tan(x); });
  add("asin", "The arc sine", [](double x) { return std::asin(x); });
  add("acos", "The arc cosine", [](double x) { return std::acos(x); });
  add("atan", "The arc tangent", [](double x) { return std::atan(x); });
  add("sinh", "The hyperbolic sine", [](double x) { return std::sinh(x); });
  add("cosh", "The hyperbolic cosine", [](double x) { return std::cosh(x); });
  add("tanh", "The hyperbolic tangent", [](double x) { return std::tanh(x); });
  add("degrees", "From radians to degrees", [](double x) { return x * (180 / std::numbers::pi); });
  add("radians", "From degrees to radians", [](double x) { return x * (std::numbers::pi / 180); });
  constexpr std::string_view kOfTwo = "(double, double) -> double";
  list.Add("atan2", kOfTwo, "The arc tangent of a quotient", Builtin{"atan2"});
  list.Add("log", kOfTwo, "The logarithm of the second value to the base of the first",
           [](double base, double x) { return std::log(x) / std::log(base); });
  list.Add("power pow", kOfTwo, "The first value to the power of the second", [](double x, double power) {
    return std::abs(x) == 1 && !std::isfinite(power) ? std::nan("") : std::pow(x, power);
  });
}

std::mt19937_64& Generator() {
  thread_local std::mt19937_64 generator(RandomId());
  return generator;
}

int64_t RandomIn(int64_t low, int64_t beyond) {
  if (low >= beyond) {
    Fail(kInvalid, "No number is at least {} and less than {}", low, beyond);
  }
  return std::uniform_int_distribution<int64_t>(low, beyond - 1)(Generator());
}

void AddRandom(FunctionList& list) {
  list.Add("random rand", "() -> double", "A random number that is at least 0 and less than 1",
           Kernel([] { return static_cast<double>(Generator()() >> 11) * 0x1p-53; }).Volatile());
  for (const char* type : kIntegers) {
    list.Add("random rand", Signature("({0}) -> {0}", type), "A random number from 0 up to, but not including, a bound",
             Kernel([](int64_t beyond) { return RandomIn(0, beyond); }).Volatile());
    list.Add("random rand", Signature("({0}, {0}) -> {0}", type),
             "A random number from the first value up to, but not including, the second",
             Kernel([](int64_t low, int64_t beyond) { return RandomIn(low, beyond); }).Volatile());
  }
}

/// `shift` gets the value's bits and a distance below 64. Its result is cut to the type's width.
Kernel ShiftKernel(uint64_t (*shift)(uint64_t bits, int64_t distance)) {
  return Kernel([shift](const CallSite& site) {
    return [shift, unused = 64 - BitsOf(site.result)](int64_t value, int64_t distance) -> int64_t {
      const uint64_t bits = static_cast<uint64_t>(value) << unused >> unused;
      return distance >= 64 ? 0 : static_cast<int64_t>(shift(bits, distance & 63) << unused) >> unused;
    };
  });
}

int64_t CountBits(int64_t value, int64_t width) {
  if (width < 2 || width > 64) {
    Fail(kInvalid, "The number of bits must be from 2 to 64, not {}", width);
  }
  if (const int64_t beyond = value >> (width - 1); beyond != 0 && beyond != -1) {
    Fail(kInvalid, "{} does not fit in {} bits", value, width);
  }
  return std::popcount(static_cast<uint64_t>(value) << (64 - width));
}

void AddBitwise(FunctionList& list) {
  constexpr std::string_view kOfTwo = "(bigint, bigint) -> bigint";
  list.Add("bitwise_and", kOfTwo, "The bits that are set in both", Builtin{"&"});
  list.Add("bitwise_or", kOfTwo, "The bits that are set in either", Builtin{"|"});
  list.Add("bitwise_xor", kOfTwo, "The bits that are set in just one", Builtin{"xor"});
  list.Add("bitwise_not", "(bigint) -> bigint", "The bits that are not set", Builtin{"~"});
  list.Add("bit_count", kOfTwo, "How many bits are set, in two's complement of a width",
           [](int64_t value, int64_t width) { return CountBits(value, width); });
  for (const char* type : kIntegers) {
    const std::string_view signature = Signature("({0}, integer) -> {0}", type);
    list.Add("bitwise_left_shift", signature, "Shifts the bits left",
             ShiftKernel([](uint64_t bits, int64_t distance) { return bits << distance; }));
    list.Add("bitwise_right_shift", signature, "Shifts the bits right, filling with zeros",
             ShiftKernel([](uint64_t bits, int64_t distance) { return bits >> distance; }));
    list.Add("bitwise_right_shift_arithmetic", signature, "Shifts the bits right, keeping the sign",
             [](int64_t value, int64_t distance) { return value >> (std::min<int64_t>(distance, 63) & 63); });
  }
}

int Radix(int64_t radix) {
  if (radix < 2 || radix > 36) {
    Fail(kInvalid, "The radix must be from 2 to 36, not {}", radix);
  }
  return static_cast<int>(radix);
}

void AddRadixes(FunctionList& list) {
  list.Add("to_base", "(bigint, bigint) -> varchar(64)", "Writes a number in a radix",
           [](int64_t value, int64_t radix) {
             std::array<char, 65> digits{};
             return std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), value, Radix(radix)).ptr);
           });
  list.Add("from_base", "(varchar, bigint) -> bigint", "Reads a number in a radix",
           [](std::string_view text, int64_t radix) {
             const auto value = ParseInteger(text, Radix(radix));
             if (!value) {
               Fail(kInvalid, "Not a valid base-{} number: {}", radix, text);
             }
             return *value;
           });
}

int64_t EqualBucket(double value, double first, double last, int64_t count) {
  if (count <= 0 || std::isnan(value) || !std::isfinite(first) || !std::isfinite(last) || first == last) {
    Fail(kInvalid, "width_bucket needs a number, two different finite bounds and a positive count of buckets");
  }
  const auto [low, high] = std::minmax(first, last);
  Int128 bucket = value < low ? 0 : Int128{count} + 1;
  if (value >= low && value < high) {
    const double place = (static_cast<double>(count) * (value - low) / (high - low)) + 1;
    bucket = place < 0x1p63 ? static_cast<int64_t>(place) : (std::isnan(place) ? 0 : INT64_MAX);  // As Java casts.
  }
  const Int128 result = first < last ? bucket : count - bucket + 1;
  if (std::max(bucket, result) > INT64_MAX) {
    Fail(ErrorKind::kNumericValueOutOfRange, "Too many buckets: {}", count);
  }
  return static_cast<int64_t>(result);
}

/// Like Trino, this checks only the bounds that its search meets.
int64_t ListedBucket(double value, std::span<const Value> bounds) {
  if (std::isnan(value) || bounds.empty()) {
    Fail(kInvalid, "width_bucket needs a number, and at least one bound");
  }
  if (std::ranges::any_of(bounds, &Value::is_null)) {
    Fail(ErrorKind::kNotSupported, "A bound of width_bucket cannot be null");
  }
  int64_t passed = 0;
  while (!bounds.empty()) {
    const size_t half = bounds.size() / 2;
    if (bounds.front().floating() > bounds.back().floating() || !std::isfinite(bounds[half].floating())) {
      Fail(kInvalid, "The bounds of width_bucket must be finite, and in ascending order");
    }
    const bool is_below = value < bounds[half].floating();
    passed += is_below ? 0 : static_cast<int64_t>(half) + 1;
    bounds = is_below ? bounds.first(half) : bounds.subspan(half + 1);
  }
  return passed;
}

std::optional<double> CosineSimilarity(const std::vector<Value>& left, const std::vector<Value>& right) {
  std::unordered_map<std::string_view, double> weights;
  double product = 0;
  std::array<double, 2> squares{};
  for (size_t side = 0; side < 2; ++side) {
    const std::vector<Value>& entries = side == 0 ? left : right;
    for (size_t i = 0; i < entries.size(); i += 2) {
      if (entries[i + 1].is_null()) {
        return std::nullopt;
      }
      const double weight = entries[i + 1].floating();
      squares[side] += weight * weight;
      if (const auto [other, is_new] = weights.try_emplace(entries[i].bytes(), weight); !is_new) {
        product += weight * other->second;
      }
    }
  }
  return product / (std::sqrt(squares[0]) * std::sqrt(squares[1]));
}

Kernel WilsonBound(double side) {
  return Kernel([side](int64_t successes, int64_t trials, double z) {
    if (successes < 0 || trials <= 0 || successes > trials || !(z >= 0)) {
      Fail(kInvalid,
           "A Wilson interval needs at least one trial, from none to all of them successes, and z of 0 or more");
    }
    const auto n = static_cast<double>(trials);
    const double p = static_cast<double>(successes) / n;
    const double spread = z * std::sqrt((p * (1 - p) / n) + (z * z / (4 * n * n)));
    return (p + (z * z / (2 * n)) + (side * spread)) / (1 + (z * z / n));
  });
}

void AddStatistics(FunctionList& list) {
  list.Add(
      "width_bucket", "(double, double, double, bigint) -> bigint",
      "Which of so many equal buckets between two bounds holds the value",
      [](double value, double first, double last, int64_t count) { return EqualBucket(value, first, last, count); });
  list.Add("width_bucket", "(double, array(double)) -> bigint", "How many of the sorted bounds the value reaches",
           [](double value, const Value& bounds) { return ListedBucket(value, bounds.items()); });
  list.Add("cosine_similarity", "(map(varchar, double), map(varchar, double)) -> double",
           "The cosine of the angle between two sparse vectors",
           [](const Value& left, const Value& right) { return CosineSimilarity(left.items(), right.items()); });
  constexpr std::string_view kOfTrials = "(bigint, bigint, double) -> double";
  list.Add("wilson_interval_lower", kOfTrials, "The lower end of the Wilson score interval", WilsonBound(-1));
  list.Add("wilson_interval_upper", kOfTrials, "The upper end of the Wilson score interval", WilsonBound(1));
}

}  // namespace

void AddMathFunctions(FunctionList& list) {
  AddRounding(list);
  AddSigns(list);
  AddConstants(list);
  AddElementary(list);
  AddRandom(list);
  AddBitwise(list);
  AddRadixes(list);
  AddStatistics(list);
}

}  // namespace varve::engine
