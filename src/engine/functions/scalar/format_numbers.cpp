// The conversions of numbers in a FormatString.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/number_text.h"
#include "engine/functions/cast_value.h"
#include "engine/functions/scalar/format_string.h"

namespace varve::engine {
namespace {

using Specifier = FormatString::Specifier;

/// A number's size: `digits` times ten to `exponent`. Java rounds these digits, halves up, and not the binary value.
struct Magnitude {
  Int128 digits;
  int exponent;

  int Length() const {
    return std::max(1, static_cast<int>(std::ranges::upper_bound(kPowersOfTen, digits) - kPowersOfTen.begin()));
  }

  /// The power of ten of the first digit.
  int Order() const { return Length() - 1 + exponent; }

  /// With no digit finer than ten to `place`.
  Magnitude Rounded(int place) const {
    return place <= exponent ? *this : Magnitude{*Rescale(digits, -exponent, kMaxDecimalPrecision, -place), place};
  }
};

std::string Grouped(std::string digits, const Specifier& specifier) {
  for (size_t at = digits.size(); specifier.Has(',') && at > 3;) {
    at -= 3;
    digits.insert(at, 1, ',');
  }
  return digits;
}

std::string Fixed(Magnitude number, int places, const Specifier& specifier) {
  number = number.Rounded(-places);
  std::string digits;
  AppendDecimal(digits, number.digits, 0);
  digits.append(number.digits == 0 ? 0 : number.exponent + places, '0');
  digits.insert(0, std::max<int64_t>(0, places + 1 - std::ssize(digits)), '0');
  const size_t point = digits.size() - places;
  return Grouped(digits.substr(0, point), specifier) + (places > 0 || specifier.Has('#') ? "." : "") +
         digits.substr(point);
}

std::string Scientific(Magnitude number, int places, const Specifier& specifier) {
  number = number.Rounded(number.Order() - places);
  return fmt::format("{}e{:+03}", Fixed({number.digits, 1 - number.Length()}, places, specifier), number.Order());
}

std::string Decimal(Magnitude number, const Specifier& specifier) {
  const int precision = specifier.precision.value_or(6);
  if (specifier.conversion != 'g') {
    return (specifier.conversion == 'f' ? Fixed : Scientific)(number, precision, specifier);
  }
  const int significant = std::max(1, precision);
  const int order = number.Rounded(number.Order() - significant + 1).Order();
  const bool is_plain = number.digits == 0 ? order == 0 : order >= -4 && order < significant;
  return is_plain ? Fixed(number, significant - 1 - order, specifier) : Scientific(number, significant - 1, specifier);
}

std::string Hexadecimal(double size, const Specifier& specifier) {
  if (specifier.precision) {
    Fail(ErrorKind::kNotSupported, "The format %a is not supported with a precision");
  }
  std::array<char, 32> buffer{};
  std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), size, std::chars_format::hex).ptr);
  std::erase(text, '+');
  return text.insert(1, text.contains('.') ? "" : ".0");
}

/// Puts the sign and `prefix` before `digits`, and any zeros between.
std::string Signed(bool negative, std::string_view prefix, std::string_view digits, const Specifier& specifier,
                   bool may_fill = true) {
  const bool bracketed = negative && specifier.Has('(');
  std::string text;
  if (negative) {
    text = bracketed ? "(" : "-";
  } else if (specifier.Has('+') || specifier.Has(' ')) {
    text = specifier.Has('+') ? "+" : " ";
  }
  text += prefix;
  if (may_fill && specifier.Has('0')) {
    text.append(std::max<int64_t>(0, specifier.width - std::ssize(text) - std::ssize(digits) - (bracketed ? 1 : 0)),
                '0');
  }
  return text.append(digits).append(bracketed ? ")" : "");
}

std::string FormatInteger(int64_t value, const Specifier& specifier) {
  const auto bits = static_cast<uint64_t>(value);
  if (specifier.conversion == 'd') {
    return Signed(value < 0, "", Grouped(fmt::to_string(value < 0 ? -bits : bits), specifier), specifier);
  }
  if (specifier.conversion == 'o') {
    return Signed(false, specifier.Has('#') ? "0" : "", fmt::format("{:o}", bits), specifier);
  }
  return Signed(false, specifier.Has('#') ? "0x" : "", fmt::format("{:x}", bits), specifier);
}

std::string FormatFloating(double value, const Specifier& specifier) {
  if (!std::isfinite(value)) {
    return std::isnan(value) ? "NaN" : Signed(value < 0, "", "Infinity", specifier, false);
  }
  if (specifier.conversion == 'a') {
    return Signed(std::signbit(value), "0x", Hexadecimal(std::abs(value), specifier), specifier);
  }
  const auto [digits, exponent] = ShortestDigitsOf(std::abs(value));
  return Signed(std::signbit(value), "", Decimal({digits, exponent}, specifier), specifier);
}

}  // namespace

std::optional<std::string> FormatNumber(const Specifier& specifier, const analyzer::Type& type, const Value& value) {
  if (IsInteger(type) && std::string_view("dox").contains(specifier.conversion)) {
    return FormatInteger(value.integer(), specifier);
  }
  if (IsFloating(type) && std::string_view("efga").contains(specifier.conversion)) {
    return FormatFloating(value.floating(), specifier);
  }
  if (type.kind == analyzer::TypeKind::kDecimal && std::string_view("efg").contains(specifier.conversion)) {
    const Int128 digits = value.unscaled();
    return Signed(digits < 0, "", Decimal({digits < 0 ? -digits : digits, -type.scale}, specifier), specifier);
  }
  return std::nullopt;
}

std::string DecimalAsJava(Int128 unscaled, int scale) {
  const Magnitude number{unscaled < 0 ? -unscaled : unscaled, -scale};
  const bool is_plain = number.Order() >= -6;
  std::string text;
  AppendDecimal(text, unscaled, is_plain ? scale : number.Length() - 1);
  return is_plain ? text : fmt::format("{}E{}", text, number.Order());
}

}  // namespace varve::engine
