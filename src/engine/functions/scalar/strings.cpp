// Measuring, cutting, joining and changing text.

#include <utf8proc.h>

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/text.h"
#include "engine/functions/cast.h"
#include "engine/functions/cast_value.h"
#include "engine/functions/code_points.h"
#include "engine/functions/result_size.h"
#include "engine/functions/scalar_families.h"
#include "engine/value_text.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using analyzer::TypeKind;

constexpr ErrorKind kInvalid = ErrorKind::kInvalidFunctionArgument;
constexpr size_t kNone = std::string_view::npos;

/// Functions that work alike on text and on bytes count with one of these.
struct InCodePoints {
  static int64_t Count(std::string_view text) { return CountCodePoints(text); }
  static std::string_view First(std::string_view text, int64_t count) { return FirstCodePoints(text, count); }
};

struct InBytes {
  static int64_t Count(std::string_view bytes) { return std::ssize(bytes); }
  static std::string_view First(std::string_view bytes, int64_t count) { return bytes.substr(0, count); }
};

template <typename Units>
std::string_view Substring(std::string_view text, int64_t start, int64_t length) {
  const int64_t skipped = start < 0 ? Units::Count(text) + start : start - 1;
  if (skipped < 0 || length <= 0) {
    return {};
  }
  return Units::First(text.substr(Units::First(text, skipped).size()), length);
}

Term LowerSubstring(Invocation& call) {
  const bool is_bytes = call.result.kind == TypeKind::kVarbinary;
  if (call.arguments[0].type().kind == TypeKind::kChar) {
    call.arguments[0] = LowerCast(call, call.Take(0), call.result, analyzer::Cast::Mode::kPlain);
  }
  if (call.arguments.size() == 2) {
    call.arguments.emplace_back(Type{TypeKind::kBigint}, Value(int64_t{INT32_MAX}));
  }
  const auto is_small_positive = [](const Term& term) {
    const Value* value = term.constant();
    return value != nullptr && !value->is_null() && value->integer() > 0 && value->integer() <= INT32_MAX;
  };
  if (!is_bytes && is_small_positive(call.arguments[1]) && is_small_positive(call.arguments[2])) {
    return call.Builtin("substring", call.result, std::move(call.arguments));
  }
  return call.Run(Kernel([cut = is_bytes ? Substring<InBytes> : Substring<InCodePoints>](
                             std::string_view text, int64_t start, int64_t length) {
                    return cut(text, start, length);
                  }).NeverFails());
}

template <typename Units>
std::string Pad(std::string_view text, int64_t length, std::string_view padding, bool in_front) {
  constexpr int64_t kLongest = 100'000'000;
  if (length < 0 || length > kLongest) {
    Fail(kInvalid, "The length to pad to must be from 0 to {}, not {}", kLongest, length);
  }
  if (padding.empty()) {
    Fail(kInvalid, "The padding must not be empty");
  }
  std::string fill;
  const int64_t step = Units::Count(padding);
  for (int64_t missing = length - Units::Count(text); missing > 0; missing -= step) {
    fill += Units::First(padding, missing);
  }
  return fill.insert(in_front ? fill.size() : 0, Units::First(text, length));
}

Kernel PadKernel(std::string (*pad)(std::string_view, int64_t, std::string_view, bool), bool in_front) {
  return Kernel([=](std::string_view text, int64_t length, std::string_view padding) {
    return pad(text, length, padding, in_front);
  });
}

/// Java's notion, which leaves out the spaces that do not break.
bool IsWhiteSpace(std::string_view character) {
  const char32_t c = TakeCodePoint(character);
  if (c < 0x80) {
    return (c >= '\t' && c <= '\r') || (c >= 0x1C && c <= ' ');
  }
  const auto category = utf8proc_category(static_cast<int32_t>(c));
  return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP && c != 0xA0 && c != 0x2007 &&
         c != 0x202F;
}

std::string_view LastCodePoint(std::string_view text) {
  size_t start = text.size() - 1;
  while (start > 0 && !StartsCodePoint(text[start])) {
    --start;
  }
  return text.substr(start);
}

template <typename Unwanted>
std::string_view Strip(std::string_view text, bool front, bool back, const Unwanted& unwanted) {
  while (front && !text.empty() && unwanted(FirstCodePoints(text, 1))) {
    text.remove_prefix(FirstCodePoints(text, 1).size());
  }
  while (back && !text.empty() && unwanted(LastCodePoint(text))) {
    text.remove_suffix(LastCodePoint(text).size());
  }
  return text;
}

void AddTrim(FunctionList& list, std::string_view name, std::string_view description, bool front, bool back) {
  const Kernel white([=](std::string_view text) { return Strip(text, front, back, IsWhiteSpace); });
  list.Add(name, "(varchar(x)) -> varchar(x)", description, white.NeverFails());
  list.Add(name, "(char(x)) -> varchar(x)", description, white.NeverFails());
  const Kernel given([=](const CallSite& site) {
    const Type& set = site.arguments[1];
    return [=, is_char = site.arguments[0].kind == TypeKind::kChar,
            padded_length = set.kind == TypeKind::kChar ? set.precision : 0](std::string_view text,
                                                                             std::string_view unwanted) {
      const bool spaces = padded_length > 0 && CountCodePoints(unwanted) < padded_length;
      text = Strip(text, front, back, [&](std::string_view c) { return unwanted.contains(c) || (spaces && c == " "); });
      return is_char ? WithoutTrailingSpaces(text) : text;
    };
  });
  for (const char* signature : {"(varchar(x), varchar) -> varchar(x)", "(char(x), varchar) -> varchar(x)",
                                "(varchar(x), char(y)) -> varchar(x)", "(char(x), char(y)) -> varchar(x)"}) {
    list.Add(name, signature, description, given.NeverFails());
  }
}

std::string Replace(std::string_view text, std::string_view search, std::string_view replacement) {
  std::string result;
  if (search.empty()) {
    while (!text.empty()) {
      const std::string_view character = FirstCodePoints(text, 1);
      CheckResultSize("replace", result.append(replacement).append(character).size());
      text.remove_prefix(character.size());
    }
    return result.append(replacement);
  }
  for (size_t found = text.find(search); found != kNone; found = text.find(search)) {
    CheckResultSize("replace", result.append(text.substr(0, found)).append(replacement).size());
    text.remove_prefix(found + search.size());
  }
  return result.append(text);
}

Term LowerReplace(Invocation& call) {
  call.arguments.resize(3, {Type::Varchar(), Value(std::string())});
  // DuckDB's function finds nothing for an empty text, which Trino finds between all characters. Nor does it
  // limit a result that grows.
  const auto* search = std::get_if<std::string>(call.arguments[1].constant());
  const auto* replacement = std::get_if<std::string>(call.arguments[2].constant());
  if (search != nullptr && !search->empty() && replacement != nullptr && replacement->size() <= search->size()) {
    return call.Builtin("replace", call.result, std::move(call.arguments));
  }
  return call.Run(Kernel(
      [](std::string_view text, std::string_view what, std::string_view with) { return Replace(text, what, with); }));
}

std::string Translate(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  while (!text.empty()) {
    const std::string_view character = FirstCodePoints(text, 1);
    const size_t found = from.find(character);
    result += found == kNone ? character : Substring<InCodePoints>(to, CountCodePoints(from.substr(0, found)) + 1, 1);
    text.remove_prefix(character.size());
  }
  return result;
}

int64_t PositionOf(std::string_view text, std::string_view search, int64_t instance) {
  if (instance == 0 || instance == INT64_MIN) {
    Fail(kInvalid, "The instance to find must be a positive or a negative number");
  }
  if (search.empty()) {
    return 1;
  }
  size_t found = instance > 0 ? text.find(search) : text.rfind(search);
  for (; instance > 1 && found != kNone; --instance) {
    found = text.find(search, found + 1);
  }
  for (; instance < -1 && found != kNone; ++instance) {
    found = found == 0 ? kNone : text.rfind(search, found - 1);
  }
  return found == kNone ? 0 : CountCodePoints(text.substr(0, found)) + 1;
}

std::string Reverse(std::string_view text) {
  std::string result(text.rbegin(), text.rend());
  // The bytes of each character go back in their order.
  for (auto first = result.begin(); first != result.end(); ++first) {
    if (!StartsCodePoint(*first)) {
      const auto last = std::find_if(first, result.end() - 1, StartsCodePoint);
      std::reverse(first, last + 1);
      first = last;
    }
  }
  return result;
}

std::string Normalize(std::string_view text, std::string_view form) {
  if (form != "NFC" && form != "NFD" && form != "NFKC" && form != "NFKD") {
    Fail(kInvalid, "The normalization form must be NFC, NFD, NFKC or NFKD");
  }
  if (CountCodePoints(text) == std::ssize(text)) {
    return std::string(text);
  }
  const int options = UTF8PROC_STABLE | (form.ends_with('C') ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE) |
                      (form.contains('K') ? UTF8PROC_COMPAT : 0);
  uint8_t* normal = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &normal,
                                 static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(normal, std::free);
  Check(size >= 0, "text is valid UTF-8");
  return {normal, normal + size};
}

Term LowerConcat(Invocation& call) {
  if (call.arguments.size() < 2) {
    Fail(kInvalid, "There must be two or more values to concatenate");
  }
  Term joined = call.Take(0);
  for (size_t i = 1; i < call.arguments.size(); ++i) {
    joined = call.Builtin("||", call.result, TermsOf(std::move(joined), call.Take(i)));
  }
  return joined;
}

std::string Join(std::string_view separator, std::span<const Value> parts) {
  std::string joined;
  std::string_view before;
  for (const Value& part : parts) {
    if (!part.is_null()) {
      CheckResultSize("concat_ws", joined.append(std::exchange(before, separator)).append(part.bytes()).size());
    }
  }
  return joined;
}

int64_t EditDistance(const std::u32string& left, const std::u32string& right) {
  constexpr size_t kMostSteps = 1'000'000;
  if (!left.empty() && !right.empty() &&
      std::max(left.size(), right.size()) * (std::min(left.size(), right.size()) - 1) > kMostSteps) {
    Fail(kInvalid, "The texts are too long for levenshtein_distance: their lengths multiply to over {}", kMostSteps);
  }
  std::vector<int64_t> costs(right.size() + 1);
  std::ranges::iota(costs, 0);
  for (const char32_t c : left) {
    int64_t diagonal = costs[0]++;
    for (size_t j = 0; j < right.size(); ++j) {
      const int64_t best = std::min({diagonal + (c == right[j] ? 0 : 1), costs[j] + 1, costs[j + 1] + 1});
      diagonal = std::exchange(costs[j + 1], best);
    }
  }
  return costs.back();
}

int64_t HammingDistance(std::string_view left, std::string_view right) {
  if (CountCodePoints(left) != CountCodePoints(right)) {
    Fail(kInvalid, "The texts of hamming_distance must have the same length");
  }
  int64_t distance = 0;
  while (!left.empty()) {
    distance += TakeCodePoint(left) == TakeCodePoint(right) ? 0 : 1;
  }
  return distance;
}

std::string Soundex(std::string_view text) {
  constexpr std::string_view kCodes = "01230120022455012623010202";
  std::string result;
  char last = 0;
  for (const char32_t c : ToCodePoints(Replace(ToUpper(text), "ß", "SS"))) {
    if (c > 0x7F && result.size() < 4 && utf8proc_category(static_cast<int32_t>(c)) <= UTF8PROC_CATEGORY_LO) {
      Fail(kInvalid, "soundex takes only English letters, which '{}' does not keep to", text);
    }
    if (c < 'A' || c > 'Z' || (!result.empty() && (c == 'H' || c == 'W'))) {
      continue;
    }
    const char code = kCodes[c - 'A'];
    if (result.empty() || (code != '0' && code != last)) {
      result += result.empty() ? static_cast<char>(c) : code;
    }
    last = code;
  }
  result.resize(result.empty() ? 0 : 4, '0');
  return result;
}

bool PassesLuhn(std::string_view digits) {
  int64_t sum = 0;
  for (size_t i = 0; i < digits.size(); ++i) {
    const int digit = digits[digits.size() - 1 - i] - '0';
    if (digit < 0 || digit > 9) {
      Fail(kInvalid, "luhn_check takes only digits");
    }
    sum += i % 2 == 0 ? digit : (digit * 2 % 10) + (digit / 5);
  }
  return !digits.empty() && sum % 10 == 0;
}

void AddCuttingAndJoining(FunctionList& list) {
  for (const char* signature : {"(varchar(x), bigint) -> varchar(x)", "(varchar(x), bigint, bigint) -> varchar(x)",
                                "(char(x), bigint) -> varchar(x)", "(char(x), bigint, bigint) -> varchar(x)",
                                "(varbinary, bigint) -> varbinary", "(varbinary, bigint, bigint) -> varbinary"}) {
    list.Add(std::string_view(signature).contains("varbinary") ? "substr" : "substring substr", signature,
             "The part from a position, which counts from the end if negative", LowerSubstring);
  }
  list.Add("concat", "(varchar...) -> varchar", "Joins the texts", LowerConcat);
  list.Add("concat", "(varbinary...) -> varbinary", "Joins the bytes", LowerConcat);
  list.Add("concat", "(char(x), char(y)) -> char(x + y)", "Joins the texts", [](const CallSite& site) {
    return [length = site.arguments[0].precision](std::string_view left, std::string_view right) {
      return right.empty() ? std::string(left) : Padded(left, length).append(right);
    };
  });
  constexpr std::string_view kJoins = "Joins the texts that are not NULL, with a separator";
  list.Add("concat_ws", "(varchar, varchar...) -> varchar", kJoins,
           [](std::string_view separator, std::span<const Value> parts) { return Join(separator, parts); });
  list.Add("concat_ws", "(varchar, array(varchar)) -> varchar", kJoins,
           [](std::string_view separator, const Value& parts) { return Join(separator, parts.items()); });
  for (const bool in_front : {true, false}) {
    const std::string_view name = in_front ? "lpad" : "rpad";
    const std::string_view description =
        in_front ? "Pads in front, or cuts, to a length" : "Pads behind, or cuts, to a length";
    list.Add(name, "(varchar, bigint, varchar) -> varchar", description, PadKernel(Pad<InCodePoints>, in_front));
    list.Add(name, "(varbinary, bigint, varbinary) -> varbinary", description, PadKernel(Pad<InBytes>, in_front));
  }
  AddTrim(list, "trim", "Removes white space, or the given characters, from both ends", true, true);
  AddTrim(list, "ltrim", "Removes white space, or the given characters, from the start", true, false);
  AddTrim(list, "rtrim", "Removes white space, or the given characters, from the end", false, true);
}

void AddChanging(FunctionList& list) {
  for (const char* signature : {"(varchar(x)) -> varchar(x)", "(char(x)) -> char(x)"}) {
    list.Add("lower", signature, "In lower case", Builtin{"lower"});
    list.Add("upper", signature, "In upper case",
             Kernel([](std::string_view text) { return ToUpper(text); }).NeverFails());
  }
  list.Add("replace", "(varchar(x), varchar) -> varchar(x)", "Removes every occurrence of a text", LowerReplace);
  list.Add("replace", "(varchar(x), varchar, varchar(y)) -> varchar(min(2147483647, x + y * (x + 1)))",
           "Replaces every occurrence of a text", LowerReplace);
  list.Add("translate", "(varchar, varchar, varchar) -> varchar",
           "Replaces each character of the second text with its counterpart in the third",
           [](std::string_view text, std::string_view from, std::string_view to) { return Translate(text, from, to); });
  list.Add("reverse", "(varchar(x)) -> varchar(x)", "Reverses the characters",
           [](std::string_view text) { return Reverse(text); });
  list.Add("reverse", "(varbinary) -> varbinary", "Reverses the bytes",
           [](std::string_view bytes) { return std::string(bytes.rbegin(), bytes.rend()); });
  list.Add("normalize", "(varchar, varchar) -> varchar", "In a Unicode normalization form",
           [](std::string_view text, std::string_view form) { return Normalize(text, form); });
  list.Add("soundex", "(varchar) -> varchar(4)", "A code for how a name sounds in English",
           [](std::string_view text) { return Soundex(text); });
}

void AddMeasuring(FunctionList& list) {
  list.Add("length", "(varchar) -> bigint", "The number of characters", Builtin{"length"});
  list.Add("length", "(varbinary) -> bigint", "The number of bytes", Builtin{"octet_length"});
  list.Add("length", "(char(x)) -> bigint", "The number of characters, padding included", [](const CallSite& site) {
    return [length = int64_t{site.arguments[0].precision}](std::string_view) { return length; };
  });
  list.Add("starts_with", "(varchar, varchar) -> boolean", "Whether the first text starts with the second",
           Builtin{"prefix"});
  list.Add("strpos", "(varchar, varchar) -> bigint", "Where a text first occurs, from 1, or 0", Builtin{"strpos"});
  list.Add("strpos", "(varchar, varchar, bigint) -> bigint",
           "Where a text occurs for the nth time, from the end if negative, or 0",
           [](std::string_view text, std::string_view search, int64_t n) { return PositionOf(text, search, n); });
  list.Add("levenshtein_distance", "(varchar, varchar) -> bigint", "The fewest edits that make one text the other",
           [](std::string_view a, std::string_view b) { return EditDistance(ToCodePoints(a), ToCodePoints(b)); });
  list.Add("hamming_distance", "(varchar, varchar) -> bigint", "The number of positions at which two texts differ",
           [](std::string_view a, std::string_view b) { return HammingDistance(a, b); });
  list.Add("luhn_check", "(varchar) -> boolean", "Whether the digits pass Luhn's checksum",
           [](std::string_view digits) { return PassesLuhn(digits); });
}

std::string Character(int64_t code_point) {
  if (!std::in_range<int32_t>(code_point) || !utf8proc_codepoint_valid(static_cast<int32_t>(code_point))) {
    Fail(kInvalid, "Not a valid Unicode code point: {}", code_point);
  }
  std::string text;
  AppendCodePoint(text, code_point);
  return text;
}

void AddUnicode(FunctionList& list) {
  list.Add("chr", "(bigint) -> varchar(1)", "The character with a code point",
           [](int64_t code_point) { return Character(code_point); });
  list.Add("codepoint", "(varchar(1)) -> integer", "The code point of a character",
           [](std::string_view text) -> int64_t {
             if (text.empty()) {
               Fail(kInvalid, "codepoint takes one character, not an empty text");
             }
             return TakeCodePoint(text);
           });
  list.Add("to_utf8", "(varchar) -> varbinary", "The bytes of the text in UTF-8", Builtin{"encode"});
  constexpr std::string_view kDecodes = "The text of bytes in UTF-8, with a replacement for each invalid sequence";
  list.Add("from_utf8", "(varbinary) -> varchar", kDecodes,
           [](std::string_view bytes) { return ReplaceInvalidUtf8(bytes); });
  list.Add("from_utf8", "(varbinary, bigint) -> varchar", kDecodes, [](std::string_view bytes, int64_t code_point) {
    // Trino minds a negative one only if it has something to replace.
    const bool is_unused = code_point < 0 && ReplaceInvalidUtf8(bytes, "") == bytes;
    return ReplaceInvalidUtf8(bytes, is_unused ? "" : Character(code_point));
  });
  list.Add("from_utf8", "(varbinary, varchar) -> varchar", kDecodes, [](std::string_view bytes, std::string_view with) {
    if (CountCodePoints(with) > 1) {
      Fail(kInvalid, "The replacement must be empty or one character");
    }
    return ReplaceInvalidUtf8(bytes, with);
  });
}

}  // namespace

void AddStringFunctions(FunctionList& list) {
  AddCuttingAndJoining(list);
  AddChanging(list);
  AddMeasuring(list);
  AddUnicode(list);
}

}  // namespace varve::engine
