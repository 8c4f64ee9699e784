#include "base/number_text.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/text_cursor.h"

namespace varve {
namespace {

/// Digits around an optional point, with an optional sign and exponent.
struct WrittenNumber {
  bool negative = false;
  std::string_view whole;  // Without leading zeros.
  std::string_view fraction;
  std::optional<int64_t> exponent;
};

std::optional<WrittenNumber> Split(std::string_view text) {
  TextCursor cursor(text);
  WrittenNumber number{cursor.TakeSign(), cursor.Digits()};
  if (cursor.Take('.')) {
    number.fraction = cursor.Digits();
  }
  if (number.whole.empty() && number.fraction.empty()) {
    return std::nullopt;
  }
  number.whole.remove_prefix(std::min(number.whole.find_first_not_of('0'), number.whole.size()));
  if (cursor.Take('e') || cursor.Take('E')) {
    const bool negative = cursor.TakeSign();
    const auto exponent = cursor.Number(1, 18);
    if (!exponent) {
      return std::nullopt;
    }
    number.exponent = negative ? -*exponent : *exponent;
  }
  return cursor.AtEnd() ? std::optional(number) : std::nullopt;
}

/// Java writes a large whole number in full, less the digits that are below a quarter of the distance to its
/// neighbours.
ShortestDigits DigitsOfWhole(int64_t whole, int significand_bits) {
  const int64_t slack = int64_t{1} << std::max(0, std::bit_width<uint64_t>(std::abs(whole)) - significand_bits - 2);
  ShortestDigits number{whole, 0};
  while (kPowersOfTen[number.exponent + 1] <= slack) {
    ++number.exponent;
  }
  number.digits = DivideRounding(whole, static_cast<int64_t>(kPowersOfTen[number.exponent]));
  for (; number.digits % 10 == 0; number.digits /= 10) {
    ++number.exponent;
  }
  return number;
}

template <typename Float>
ShortestDigits Shortest(Float value) {
  if (const Float size = std::abs(value); size >= 1 && size < 0x1p63 && value == std::trunc(value)) {
    return DigitsOfWhole(static_cast<int64_t>(value), std::numeric_limits<Float>::digits);
  }
  std::array<char, 32> buffer{};
  char* end = std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific).ptr;
  if (value != 0 && std::fpclassify(value) == FP_SUBNORMAL && std::find(buffer.begin(), end, '.') == end) {
    // Java always writes two digits, and the nearest second digit is not zero for the very smallest numbers.
    end = std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific, 1).ptr;
  }
  const WrittenNumber number = Split({buffer.begin(), end}).value();
  const auto places = static_cast<int>(number.fraction.size());
  const int64_t digits = (*TextCursor(number.whole).Number(0, 1) * static_cast<int64_t>(kPowersOfTen[places])) +
                         *TextCursor(number.fraction).Number(0, places);
  return {number.negative ? -digits : digits, static_cast<int>(*number.exponent) - places};
}

/// Writes NaN and the infinities, and tells whether `value` was one.
bool AppendIfNotFinite(std::string& out, double value) {
  if (std::isfinite(value)) {
    return false;
  }
  out += std::isnan(value) ? "NaN" : (value < 0 ? "-Infinity" : "Infinity");
  return true;
}

void AppendWithExponent(std::string& out, ShortestDigits number) {
  const auto places = static_cast<int>(fmt::format_int(std::abs(number.digits)).size()) - 1;
  AppendDecimal(out, number.digits, places);
  out += places == 0 ? ".0E" : "E";
  AppendInteger(out, number.exponent + places);
}

template <typename Float>
void AppendAsJava(std::string& out, Float value) {
  if (AppendIfNotFinite(out, value)) {
    return;
  }
  if (value != 0 && (std::abs(value) < Float(1e-3) || std::abs(value) >= Float(1e7))) {
    AppendWithExponent(out, Shortest(value));
    return;
  }
  // In this range fmt, too, writes the shortest digits with no exponent.
  std::array<char, 32> buffer;
  out.append(buffer.data(), fmt::format_to(buffer.data(), FMT_COMPILE("{}"), value) - buffer.data());
  if (value == std::trunc(value)) {
    out += ".0";
  }
}

template <typename Float>
std::optional<Float> ParseAsJava(std::string_view text) {
  using Limits = std::numeric_limits<Float>;
  const auto is_blank = [](unsigned char c) { return c <= ' '; };
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  TextCursor cursor({std::ranges::find_if_not(text, is_blank), text.end()});
  const Float sign = cursor.TakeSign() ? -1 : 1;
  if (cursor.rest() == "NaN") {
    return Limits::quiet_NaN();
  }
  if (cursor.rest() == "Infinity") {
    return sign * Limits::infinity();
  }
  const bool hex =
      cursor.rest().find_first_of("pP") != std::string_view::npos && (cursor.Take("0x") || cursor.Take("0X"));
  std::string_view digits = cursor.rest();
  if (!digits.empty() && std::string_view("dDfF").contains(digits.back())) {
    digits.remove_suffix(1);
  }
  if (digits.empty() || std::string_view("-iInN").contains(digits.front())) {
    return std::nullopt;
  }
  Float value = 0;
  const auto [end, error] =
      std::from_chars(digits.begin(), digits.end(), value, hex ? std::chars_format::hex : std::chars_format::general);
  if (end != digits.end()) {
    return std::nullopt;
  }
  if (error == std::errc::result_out_of_range) {
    const auto number = Split(digits);
    const bool huge = number ? std::ssize(number->whole) + number->exponent.value_or(0) > 0 : !digits.contains('-');
    value = huge ? Limits::infinity() : 0;
  }
  return sign * value;
}

/// One division is correctly rounded when both its operands are exact.
template <typename Float>
Float DecimalToFloat(Int128 unscaled, int scale, int largest_exact_power) {
  constexpr Int128 kExactLimit = Int128{1} << std::numeric_limits<Float>::digits;
  if (scale <= largest_exact_power && unscaled <= kExactLimit && unscaled >= -kExactLimit) {
    return static_cast<Float>(static_cast<int64_t>(unscaled)) /
           static_cast<Float>(static_cast<int64_t>(kPowersOfTen[scale]));
  }
  std::string text;
  AppendDecimal(text, unscaled, scale);
  return ParseAsJava<Float>(text).value();
}

}  // namespace

void AppendInteger(std::string& out, int64_t value) {
  const fmt::format_int digits(value);
  out.append(digits.data(), digits.size());
}

void AppendPadded(std::string& out, uint64_t value, int width) {
  const fmt::format_int digits(value);
  for (int missing = width - static_cast<int>(digits.size()); missing > 0; --missing) {
    out += '0';
  }
  out.append(digits.data(), digits.size());
}

void AppendDecimal(std::string& out, Int128 unscaled, int scale) {
  constexpr int kLowDigits = 19;
  out += unscaled < 0 ? "-" : "";
  const Int128 magnitude = unscaled < 0 ? -unscaled : unscaled;
  if (magnitude < kPowersOfTen[kLowDigits]) {
    AppendPadded(out, static_cast<uint64_t>(magnitude), scale + 1);
  } else {
    AppendPadded(out, static_cast<uint64_t>(magnitude / kPowersOfTen[kLowDigits]), scale + 1 - kLowDigits);
    AppendPadded(out, static_cast<uint64_t>(magnitude % kPowersOfTen[kLowDigits]), kLowDigits);
  }
  if (scale > 0) {
    out.insert(out.end() - scale, '.');
  }
}

void AppendDouble(std::string& out, double value) { AppendAsJava(out, value); }
void AppendReal(std::string& out, float value) { AppendAsJava(out, value); }

void AppendScientific(std::string& out, double value) {
  if (value == 0) {
    out += std::signbit(value) ? "-0E0" : "0E0";
  } else if (!AppendIfNotFinite(out, value)) {
    AppendWithExponent(out, Shortest(value));
  }
}

ShortestDigits ShortestDigitsOf(double value) { return Shortest(value); }
ShortestDigits ShortestDigitsOf(float value) { return Shortest(value); }

std::optional<int64_t> ParseInteger(std::string_view text, int radix) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, radix);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<double> ParseDouble(std::string_view text) { return ParseAsJava<double>(text); }
std::optional<float> ParseReal(std::string_view text) { return ParseAsJava<float>(text); }

std::optional<Int128> ParseDecimal(std::string_view text, int precision, int scale) {
  const auto number = Split(text);
  if (!number) {
    return std::nullopt;
  }
  const int64_t written = std::ssize(number->whole) + std::ssize(number->fraction);
  const auto digit = [&](size_t i) {
    return (i < number->whole.size() ? number->whole[i] : number->fraction[i - number->whole.size()]) - '0';
  };
  const int64_t kept = std::ssize(number->whole) + number->exponent.value_or(0) + scale;
  Int128 unscaled = 0;
  for (int64_t i = 0; i < kept && (i < written || unscaled != 0); ++i) {
    if (unscaled >= kPowersOfTen[precision - 1]) {
      return std::nullopt;
    }
    unscaled = (unscaled * 10) + (i < written ? digit(i) : 0);
  }
  if (kept >= 0 && kept < written && digit(kept) >= 5) {
    ++unscaled;
  }
  return FitsPrecision(unscaled, precision) ? std::optional(number->negative ? -unscaled : unscaled) : std::nullopt;
}

std::optional<DecimalLiteral> ParseDecimalLiteral(std::string_view text) {
  const auto number = Split(text);
  if (!number || number->exponent || number->whole.size() + number->fraction.size() > kMaxDecimalPrecision) {
    return std::nullopt;
  }
  const auto scale = static_cast<int>(number->fraction.size());
  const int precision = std::max(1, static_cast<int>(number->whole.size()) + scale);
  return DecimalLiteral{ParseDecimal(text, precision, scale).value(), precision, scale};
}

std::optional<Int128> Rescale(Int128 unscaled, int from_scale, int precision, int scale) {
  const int shift = scale - from_scale;
  if (unscaled == 0 || shift < -kMaxDecimalPrecision) {
    return 0;
  }
  if (shift < 0) {
    const Int128 rounded = DivideRounding(unscaled, kPowersOfTen[-shift]);
    return FitsPrecision(rounded, precision) ? std::optional(rounded) : std::nullopt;
  }
  if (shift > precision || !FitsPrecision(unscaled, precision - shift)) {
    return std::nullopt;
  }
  return unscaled * kPowersOfTen[shift];
}

double DecimalToDouble(Int128 unscaled, int scale) { return DecimalToFloat<double>(unscaled, scale, 18); }
float DecimalToReal(Int128 unscaled, int scale) { return DecimalToFloat<float>(unscaled, scale, 10); }

}  // namespace varve
