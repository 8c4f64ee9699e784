#pragma once

// Numbers to and from text, as Trino writes and reads them. A decimal is its unscaled digits and a scale.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/numbers.h"

namespace varve {

void AppendInteger(std::string& out, int64_t value);
/// With zeros in front, up to `width` digits.
void AppendPadded(std::string& out, uint64_t value, int width);

/// `-0.50`
void AppendDecimal(std::string& out, Int128 unscaled, int scale);

/// As Java's toString, which is how results are shown: `12.5`, `1.0E10`, `NaN`, `-Infinity`.
void AppendDouble(std::string& out, double value);
void AppendReal(std::string& out, float value);

/// As a cast to varchar: `1.25E1`, `0E0`.
void AppendScientific(std::string& out, double value);

/// The shortest digits that tell a finite number from its neighbours: the number is `digits` times ten to `exponent`.
struct ShortestDigits {
  int64_t digits;
  int exponent;
};

ShortestDigits ShortestDigitsOf(double value);
ShortestDigits ShortestDigitsOf(float value);

/// An optional sign and digits. Nothing if malformed or out of range.
std::optional<int64_t> ParseInteger(std::string_view text, int radix = 10);

/// As Java reads them, with surrounding white space, `NaN` and `Infinity`. Too large a number gives an infinity.
std::optional<double> ParseDouble(std::string_view text);
std::optional<float> ParseReal(std::string_view text);

/// Digits with an optional sign, point and exponent, rounded to `scale`. Nothing if malformed or over `precision`.
std::optional<Int128> ParseDecimal(std::string_view text, int precision, int scale);

struct DecimalLiteral {
  Int128 unscaled;
  int precision;
  int scale;
};

/// Digits with an optional sign and point, and the type that Trino gives them. Nothing if malformed or over 38 digits.
std::optional<DecimalLiteral> ParseDecimalLiteral(std::string_view text);

inline bool FitsPrecision(Int128 unscaled, int precision) {
  return unscaled < kPowersOfTen[precision] && unscaled > -kPowersOfTen[precision];
}

/// Halves round away from zero. `divisor` is positive.
template <typename T>
constexpr T DivideRounding(T value, std::type_identity_t<T> divisor) {
  const T remainder = value % divisor;
  const T distance = remainder < 0 ? -remainder : remainder;
  return (value / divisor) + (distance < divisor - distance ? 0 : (value < 0 ? -1 : 1));
}

/// From one scale, which may be any number, to another, rounding as DivideRounding. Nothing if over `precision`.
std::optional<Int128> Rescale(Int128 unscaled, int from_scale, int precision, int scale);

/// The nearest double or real.
double DecimalToDouble(Int128 unscaled, int scale);
float DecimalToReal(Int128 unscaled, int scale);

}  // namespace varve
