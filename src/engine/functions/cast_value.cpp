#include "engine/functions/cast_value.h"

#include <utf8proc.h>

#include <cmath>
#include <unordered_set>

#include "base/ids.h"
#include "base/ip_address.h"
#include "base/number_text.h"
#include "base/text.h"
#include "engine/functions/code_points.h"
#include "engine/functions/json/cast.h"
#include "engine/functions/moments.h"
#include "engine/value_text.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using enum analyzer::TypeKind;

[[noreturn]] void FailCast(std::string_view shown, const Type& to, ErrorKind kind = ErrorKind::kInvalidCastArgument) {
  constexpr int kLongestShown = 200;
  Fail(kind, "Cannot cast '{}' to {}", FirstCodePoints(shown, kLongestShown), to.ToString());
}

bool FitsInteger(Int128 value, const Type& type) {
  const Int128 limit = Int128{1} << (BitsOf(type) - 1);
  return value >= -limit && value < limit;
}

Value Narrowed(Int128 value, const Type& type) {
  return type.kind == kDecimal || type.IsWide() ? Value(value) : Value(static_cast<int64_t>(value));
}

template <typename T>
Value OrNull(std::optional<T> value) {
  return value ? Value(*std::move(value)) : Value();
}

/// Java reads the digits of every script in its basic plane, where they come in runs from 0 to 9.
std::string WithAsciiDigits(std::string_view text) {
  const auto is_digit = [](char32_t c) { return utf8proc_category(static_cast<int32_t>(c)) == UTF8PROC_CATEGORY_ND; };
  std::string ascii;
  for (const char32_t c : ToCodePoints(text)) {
    char32_t zero = c;
    while (c <= 0xFFFF && is_digit(zero) && is_digit(zero - 1)) {
      --zero;
    }
    AppendCodePoint(ascii, c <= 0xFFFF && is_digit(c) ? '0' + ((c - zero) % 10) : c);
  }
  return ascii;
}

Value ParseExact(std::string_view text, const Type& to) {
  if (to.kind == kDecimal) {
    return OrNull(ParseDecimal(text, to.precision, to.scale));
  }
  const auto number = ParseInteger(text);
  return number && FitsInteger(*number, to) ? Value(*number) : Value();
}

Value ParseBoolean(std::string_view text) {
  if (text == "1" || EqualsIgnoreCase(text, "t") || EqualsIgnoreCase(text, "true")) {
    return true;
  }
  return text == "0" || EqualsIgnoreCase(text, "f") || EqualsIgnoreCase(text, "false") ? Value(false) : Value();
}

Value ParseMoment(std::string_view text, const Type& to, const CastContext& context) {
  const auto parsed = IsTime(to) ? ParseTime(Trim(text)) : ParseTimestamp(Trim(text));
  if (!parsed || (to.kind == kTime && parsed->zone) || (IsTime(to) && parsed->precision > kMaxTimePrecision)) {
    return {};
  }
  const TimeZone session = IsTime(to) ? WithFixedOffset(context.now).zone : context.now.zone;
  const Moment moment = parsed->In(IsZoned(to) ? session : TimeZone());
  return Narrowed(MomentCodec(to).Pack(IsZoned(to) ? moment : Moment{moment.LocalSeconds(), moment.picos}), to);
}

/// Trino casts a real by its shortest digits, of which it keeps at most seven.
void AppendScientificReal(std::string& out, double value) {
  if (std::isfinite(value)) {
    std::string shortest;
    AppendReal(shortest, static_cast<float>(value));
    value = ParseDouble(fmt::format("{:.6e}", ParseDouble(shortest).value())).value();
  }
  AppendScientific(out, value);
}

std::string CastBetweenTexts(const std::string& text, const Type& from, const Type& to, bool storing) {
  const std::string_view kept = FirstCodePoints(text, to.precision);
  if (storing && WithoutTrailingSpaces(text).size() > kept.size()) {
    Fail(ErrorKind::kInvalidCastArgument, "Text of {} characters is too long for {}", CountCodePoints(text),
         to.ToString());
  }
  if (to.kind == kChar) {
    return std::string(WithoutTrailingSpaces(kept));
  }
  return from.kind == kChar ? Padded(kept, std::min(from.precision, to.precision)) : std::string(kept);
}

/// Among varbinary, uuid and ipaddress.
std::string CastBytes(const std::string& bytes, const Type& to) {
  if (to.kind == kIpAddress && bytes.size() == 4) {
    return std::string(kIpv4Prefix) + bytes;
  }
  if (to.kind != kVarbinary && bytes.size() != 16) {
    Fail(ErrorKind::kInvalidCastArgument, "Cannot cast {} bytes to {}", bytes.size(), to.ToString());
  }
  return bytes;
}

Value CastNumber(const Value& value, const Type& from, const Type& to) {
  if (to.kind == kBoolean) {
    return IsFloating(from) ? value.floating() != 0 : WidenedOf(value) != 0;
  }
  if (IsFloating(from)) {
    if (IsFloating(to)) {
      return to.kind == kReal ? static_cast<float>(value.floating()) : value.floating();
    }
    return Narrowed(CastFloatingToExact(value.floating(), from, to), to);
  }
  if (IsFloating(to)) {
    return CastExactToFloating(WidenedOf(value), from, to);
  }
  return Narrowed(CastExact(WidenedOf(value), from, to), to);
}

/// An array's, a map's or a row's items take their types from the children in turn.
Value CastItems(const std::vector<Value>& items, const Type& from, const Type& to, const CastContext& context) {
  std::vector<Value> cast;
  cast.reserve(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    const size_t child = i % to.children.size();
    cast.push_back(CastValue(items[i], from.children[child], to.children[child], context));
  }
  if (to.kind == kMap) {
    RequireDistinctKeys(cast, to.children[0], ErrorKind::kInvalidCastArgument);
  }
  return cast;
}

}  // namespace

int BitsOf(const Type& integer) { return 8 << (std::to_underlying(integer.kind) - std::to_underlying(kTinyint)); }

Int128 WidenedOf(const Value& value) {
  return std::holds_alternative<Int128>(value) ? value.unscaled() : value.integer();
}

CastContext::CastContext(const StatementContext& statement, bool storing)
    : now(Moment::FromMicros(statement.start_micros, SessionZone(statement))), storing(storing) {}

Value CastValue(const Value& value, const Type& from, const Type& to, const CastContext& context) {
  if (value.is_null() || from == to) {
    return value;
  }
  if (from.kind == kJson || to.kind == kJson) {
    return to.kind == kJson ? json::CastTo(value, from) : json::CastFrom(value.bytes(), to, context);
  }
  if (IsText(from)) {
    return IsText(to) ? CastBetweenTexts(value.bytes(), from, to, context.storing)
                      : CastText(value.bytes(), to, context);
  }
  if (IsText(to)) {
    std::string text;
    CastToText(value, from, to, text);
    return text;
  }
  if (from.kind == kBoolean) {
    return CastNumber(int64_t{value.boolean()}, {kTinyint}, to);
  }
  if (IsExactNumber(from) || IsFloating(from)) {
    return CastNumber(value, from, to);
  }
  if (IsMoment(from)) {
    return Narrowed(MomentCodec(to).Pack(CastMoment(MomentCodec(from).Unpack(WidenedOf(value)), from, to, context)),
                    to);
  }
  return from.children.empty() ? CastBytes(value.bytes(), to) : CastItems(value.items(), from, to, context);
}

Int128 CastExact(Int128 value, const Type& from, const Type& to) {
  const auto cast = Rescale(value, from.scale, IsInteger(to) ? kMaxDecimalPrecision : to.precision, to.scale);
  if (!cast || (IsInteger(to) && !FitsInteger(*cast, to))) [[unlikely]] {
    FailCast(ToText(from, Narrowed(value, from)), to,
             IsInteger(from) && IsInteger(to) ? ErrorKind::kNumericValueOutOfRange : ErrorKind::kInvalidCastArgument);
  }
  return *cast;
}

double CastExactToFloating(Int128 value, const Type& from, const Type& to) {
  if (from.precision > kShortDecimalDigits) {
    return to.kind == kReal ? DecimalToReal(value, from.scale) : DecimalToDouble(value, from.scale);
  }
  // This rounds twice where the digits exceed the significand, and so does Trino.
  const auto digits = static_cast<int64_t>(value);
  const auto unit = static_cast<int64_t>(kPowersOfTen[from.scale]);
  return to.kind == kReal ? static_cast<float>(digits) / static_cast<float>(unit)
                          : static_cast<double>(digits) / static_cast<double>(unit);
}

Int128 CastFloatingToExact(double value, const Type& from, const Type& to) {
  if (IsInteger(to)) {
    const double rounded = std::round(value);
    if (std::abs(rounded) <= 0x1p63 && FitsInteger(static_cast<Int128>(rounded), to)) {
      return static_cast<int64_t>(rounded);
    }
    if (from.kind == kReal && to.kind == kBigint && !std::isnan(value)) {
      return value < 0 ? INT64_MIN : INT64_MAX;  // Trino checks the range in all the other casts.
    }
    if (to.kind != kBigint && !std::isnan(value)) {
      FailCast(ToText(from, value), to, ErrorKind::kNumericValueOutOfRange);
    }
  } else if (std::isfinite(value)) {
    // A decimal of so few digits that reads as this double is its shortest spelling, which is slow to find otherwise.
    constexpr int kSureDigits = std::numeric_limits<double>::digits10;
    if (from.kind != kReal && to.scale <= kSureDigits) {
      const auto power = [](int digits) { return static_cast<double>(static_cast<int64_t>(kPowersOfTen[digits])); };
      const double scaled = std::round(value * power(to.scale));
      if (std::abs(scaled) < power(std::min(to.precision, kSureDigits)) && scaled / power(to.scale) == value) {
        return static_cast<int64_t>(scaled);
      }
    }
    const auto [digits, exponent] =
        from.kind == kReal ? ShortestDigitsOf(static_cast<float>(value)) : ShortestDigitsOf(value);
    if (const auto unscaled = Rescale(digits, -exponent, to.precision, to.scale)) {
      return *unscaled;
    }
  }
  FailCast(ToText(from, value), to);
}

Moment CastMoment(Moment moment, const Type& from, const Type& to, const CastContext& context) {
  if (IsTime(from) && !IsTime(to)) {
    const int64_t today = context.now.LocalDays() * kSecondsPerDay;
    if (IsZoned(from) && IsZoned(to)) {
      return {today + FloorMod(moment.seconds, kSecondsPerDay), moment.picos, moment.zone};
    }
    const int64_t local = today + FloorMod(moment.LocalSeconds(), kSecondsPerDay);
    return Moment::FromLocal(local, moment.picos, IsZoned(to) ? context.now.zone : TimeZone());
  }
  if (!IsZoned(to)) {
    return {moment.LocalSeconds(), moment.picos};
  }
  if (!IsZoned(from)) {
    moment =
        Moment::FromLocal(moment.seconds, moment.picos, (IsTime(to) ? WithFixedOffset(context.now) : context.now).zone);
  }
  if (!IsTime(to)) {
    return moment;
  }
  // Trino looks the offset up by the local time as if that were UTC, which shows in the hours around a clock change.
  const int64_t local = moment.LocalSeconds();
  return Moment::FromLocal(local, moment.picos, WithFixedOffset({local, 0, moment.zone}).zone);
}

Value TryCastText(std::string_view text, const Type& to, const CastContext& context) {
  if (IsExactNumber(to)) {
    Value number = ParseExact(text, to);
    if (number.is_null() && CountCodePoints(text) != std::ssize(text)) {
      number = ParseExact(WithAsciiDigits(text), to);
    }
    return number;
  }
  switch (to.kind) {
    case kBoolean:
      return ParseBoolean(text);
    case kReal:
      return OrNull<double>(ParseReal(text));
    case kDouble:
      return OrNull(ParseDouble(text));
    case kVarbinary:
      return std::string(text);
    case kUuid:
      return OrNull(ParseUuid(text));
    case kIpAddress:
      return OrNull(ParseIpAddress(text));
    case kDate:
      return OrNull(ParseDate(Trim(text)));
    default:
      Check(IsMoment(to), "text is cast only to scalars that have a spelling");
      return ParseMoment(text, to, context);
  }
}

Value CastText(std::string_view text, const Type& to, const CastContext& context) {
  Value value = TryCastText(text, to, context);
  if (value.is_null()) {
    FailCast(text, to);
  }
  return value;
}

void CastToText(const Value& value, const Type& from, const Type& to, std::string& out) {
  out.clear();
  if (from.kind == kDouble) {
    AppendScientific(out, value.floating());
  } else if (from.kind == kReal) {
    AppendScientificReal(out, value.floating());
  } else if (from.kind == kDate) {
    AppendUnsignedDate(out, value.integer());
  } else {
    AppendText(from, value, out);
  }
  if (std::ssize(out) > to.precision) {
    Fail(ErrorKind::kInvalidCastArgument, "Value {} cannot be represented as {}", out, to.ToString());
  }
}

void AppendUnsignedDate(std::string& out, int64_t days) {
  const size_t start = out.size();
  AppendDate(out, days);
  if (out[start] == '+') {
    out.erase(start, 1);
  }
}

void RequireDistinctKeys(const std::vector<Value>& entries, const Type& key, ErrorKind kind) {
  std::unordered_set<std::string> seen;
  for (size_t i = 0; i < entries.size(); i += 2) {
    if (entries[i].is_null()) {
      Fail(kind, "A map's key cannot be null");
    }
    std::string spelling;
    AppendJson(key, entries[i], spelling);
    if (!seen.insert(std::move(spelling)).second) {
      Fail(kind, "Duplicate map keys ({}) are not allowed", ToText(key, entries[i]));
    }
  }
}

}  // namespace varve::engine
