#include "engine/functions/scalar/format_string.h"

#include <algorithm>
#include <bit>
#include <cctype>

#include "base/error.h"
#include "base/text_cursor.h"
#include "engine/functions/cast_value.h"
#include "engine/functions/code_points.h"
#include "engine/functions/moments.h"
#include "engine/value_text.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using Specifier = FormatString::Specifier;
using enum analyzer::TypeKind;

struct Conversion {
  char letter;
  std::string_view flags;
  bool has_precision;
  bool has_upper_case;
};

constexpr auto kConversions = std::to_array<Conversion>({{'b', "-<", true, true},
                                                         {'h', "-<", true, true},
                                                         {'s', "-<", true, true},
                                                         {'c', "-<", false, true},
                                                         {'t', "-<", false, true},
                                                         {'d', "-<+ 0,(", false, false},
                                                         {'o', "-<#0", false, false},
                                                         {'x', "-<#0", false, true},
                                                         {'e', "-<#+ 0(", true, true},
                                                         {'f', "-<#+ 0,(", true, false},
                                                         {'g', "-<+ 0,(", true, true},
                                                         {'a', "-<#+ 0", true, true},
                                                         {'%', "-", false, false},
                                                         {'n', "", false, false}});

[[noreturn]] void FailFormat(const Specifier& specifier, std::string_view reason) {
  Fail(ErrorKind::kInvalidFunctionArgument, "Invalid format string: {} {}", specifier.source, reason);
}

void Validate(const Specifier& specifier) {
  constexpr int kWidest = 10'000'000;
  const auto* conversion = std::ranges::find(kConversions, specifier.conversion, &Conversion::letter);
  if (conversion == kConversions.end() || (specifier.upper && !conversion->has_upper_case) ||
      (specifier.conversion == 't' &&
       !std::string_view("HIklMSLNpzZsQBbhAaCYyjmdeRTrDFc").contains(specifier.time_field))) {
    FailFormat(specifier, "is not a conversion");
  }
  const auto is_wrong = [&](char flag) {
    return !conversion->flags.contains(flag) || std::ranges::count(specifier.flags, flag) > 1;
  };
  if (std::ranges::any_of(specifier.flags, is_wrong) || (specifier.Has('+') && specifier.Has(' ')) ||
      (specifier.Has('-') && specifier.Has('0'))) {
    FailFormat(specifier, "has flags that do not go together");
  }
  if (specifier.width == 0 && (specifier.Has('-') || specifier.Has('0'))) {
    FailFormat(specifier, "needs a width");
  }
  if ((specifier.precision && !conversion->has_precision) || (specifier.conversion == 'n' && specifier.width > 0) ||
      std::max(specifier.width, specifier.precision.value_or(0)) > kWidest) {
    FailFormat(specifier, "cannot have this width or precision");
  }
}

/// After its `%`. The argument is set only if it is named.
Specifier TakeSpecifier(TextCursor& cursor) {
  const std::string_view start = cursor.rest();
  Specifier specifier;
  if (TextCursor ahead = cursor; const auto index = ahead.Number(1, 9)) {
    if (*index > 0 && ahead.Take('$')) {
      specifier.argument = *index - 1;
      cursor = ahead;
    }
  }
  specifier.flags = cursor.Next(cursor.rest().find_first_not_of("-#+ 0,(<"));
  specifier.width = static_cast<int>(cursor.Number(1, 9).value_or(0));
  if (TextCursor ahead = cursor; ahead.Take('.')) {
    specifier.precision = ahead.Number(1, 9);
    cursor = specifier.precision ? ahead : cursor;
  }
  const auto take_letter = [&] {
    return cursor.AtEnd() ? '\0' : cursor.Next(FirstCodePoints(cursor.rest(), 1).size())[0];
  };
  const unsigned char letter = take_letter();
  specifier.upper = std::isupper(letter) != 0;
  specifier.conversion = static_cast<char>(std::tolower(letter));
  specifier.time_field = specifier.conversion == 't' ? take_letter() : '\0';
  specifier.source = fmt::format("%{}", start.substr(0, start.size() - cursor.rest().size()));
  Validate(specifier);
  return specifier;
}

std::string AsText(const Type& type, const Value& value) {
  if (type.kind == kDecimal) {
    return DecimalAsJava(value.unscaled(), type.scale);
  }
  return IsMoment(type) && type.kind != kTimeWithZone ? MomentAsJava(type, value) : ToText(type, value);
}

std::string HashCode(const Type& type, const Value& value) {
  uint32_t hash = 0;
  if (type.kind == kBoolean) {
    hash = value.boolean() ? 1231 : 1237;
  } else if (IsInteger(type) || type.kind == kDouble) {
    const uint64_t bits = IsInteger(type) ? value.integer() : std::bit_cast<int64_t>(value.floating());
    hash = bits ^ (bits >> 32);
  } else if (IsText(type)) {
    for (const char16_t unit : ToUtf16(ToText(type, value))) {
      hash = (hash * 31) + unit;
    }
  } else {
    Fail(ErrorKind::kNotSupported, "The format %h is not supported for {}", type.ToString());
  }
  return fmt::format("{:x}", hash);
}

/// Widths and precisions count in UTF-16, where a character of four bytes takes two units.
int UnitsOf(char byte) { return (StartsCodePoint(byte) ? 1 : 0) + (static_cast<uint8_t>(byte) >= 0xF0 ? 1 : 0); }

std::string Cut(std::string text, std::optional<int> precision) {
  int room = precision.value_or(INT32_MAX);
  for (size_t i = 0; precision && i < text.size(); room -= UnitsOf(text[i++])) {
    if (UnitsOf(text[i]) > room) {
      return text.substr(0, i).append(room, '?');
    }
  }
  return text;
}

std::string Convert(const Specifier& specifier, const Type& type, const Value& value) {
  if (specifier.conversion == 'b') {
    return Cut(!value.is_null() && (type.kind != kBoolean || value.boolean()) ? "true" : "false", specifier.precision);
  }
  if (value.is_null()) {
    return Cut("null", specifier.precision);
  }
  if (specifier.conversion == 's' || specifier.conversion == 'h') {
    return Cut(specifier.conversion == 's' ? AsText(type, value) : HashCode(type, value), specifier.precision);
  }
  auto text = specifier.conversion == 't' ? FormatTimeField(specifier.time_field, type, value)
                                          : FormatNumber(specifier, type, value);
  if (!text) {
    FailFormat(specifier, "cannot take a value of type " + type.ToString());
  }
  return *std::move(text);
}

void AppendJustified(const Specifier& specifier, std::string text, std::string& out) {
  if (specifier.upper) {
    text = ToUpper(text);
    for (size_t at = text.find("ß"); at != std::string::npos; at = text.find("ß", at)) {
      text.replace(at, 2, "SS");
    }
  }
  int room = specifier.width;
  for (size_t i = 0; room > 0 && i < text.size(); ++i) {
    room = std::max(0, room - UnitsOf(text[i]));
  }
  const bool to_left = specifier.Has('-');
  out.append(to_left ? 0 : room, ' ').append(text).append(to_left ? room : 0, ' ');
}

}  // namespace

FormatString::FormatString(std::string_view format) {
  TextCursor cursor(format);
  size_t next = 0;
  size_t latest = SIZE_MAX;
  for (ending_ = cursor.Next(format.find('%')); cursor.Take('%'); ending_ = cursor.Next(cursor.rest().find('%'))) {
    Specifier& specifier = specifiers_.emplace_back(TakeSpecifier(cursor));
    specifier.before = ending_;
    if (specifier.conversion == '%' || specifier.conversion == 'n') {
      specifier.argument.reset();
      continue;
    }
    if (!specifier.Has('<')) {
      latest = specifier.argument ? *specifier.argument : next++;
    }
    specifier.argument = latest;
  }
}

void FormatString::Format(std::span<const Type> types, std::span<const Value> values, std::string& out) const {
  for (const Specifier& specifier : specifiers_) {
    out += specifier.before;
    if (!specifier.argument) {
      AppendJustified(specifier, specifier.conversion == 'n' ? "\n" : "%", out);
    } else if (const size_t i = *specifier.argument; i < values.size()) {
      AppendJustified(specifier, Convert(specifier, types[i], values[i]), out);
    } else {
      FailFormat(specifier, "has no argument");
    }
  }
  out += ending_;
}

}  // namespace varve::engine
