// Searching, splitting and replacing with regular expressions.

#include <algorithm>

#include "base/error.h"
#include "base/text_cursor.h"
#include "engine/functions/closure.h"
#include "engine/functions/code_points.h"
#include "engine/functions/last_compiled.h"
#include "engine/functions/result_size.h"
#include "engine/functions/scalar/regex.h"
#include "engine/functions/scalar_families.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using analyzer::TypeKind;

constexpr ErrorKind kInvalid = ErrorKind::kInvalidFunctionArgument;

class Regexes {
 public:
  Regex& Of(std::string_view pattern) {
    return last_.Of(pattern, [](std::string_view source) { return Regex(source); });
  }

 private:
  LastCompiled<Regex> last_;
};

/// The kernel of `kFunction`, whose first two parameters are a compiled pattern and a text. It takes the text first.
template <auto kFunction, typename... Rest>
Kernel WithRegex() {
  return Kernel([](const CallSite&) {
    return [regexes = Regexes()](std::string_view text, std::string_view pattern, Rest... rest) mutable {
      return kFunction(regexes.Of(pattern), text, rest...);
    };
  });
}

Term WithDefaults(Invocation& call, size_t count, const Term& missing, const Kernel& kernel) {
  call.arguments.resize(count, missing);
  return call.Run(kernel);
}

Term Number(int64_t number) { return {Type{TypeKind::kBigint}, Value(number)}; }

void RequireGroup(const Regex& regex, int64_t group) {
  if (group < 0 || group > regex.group_count()) {
    Fail(kInvalid, "Pattern has {} groups. Cannot access group {}", regex.group_count(), group);
  }
}

Value GroupValue(const Regex& regex, int64_t group) {
  const auto text = regex.Group(group);
  return text ? Value(std::string(*text)) : Value();
}

bool Like(Regex& regex, std::string_view text) { return regex.Find(text); }

int64_t Count(Regex& regex, std::string_view text) {
  int64_t count = 0;
  for (bool found = regex.Find(text); found; found = regex.FindNext()) {
    ++count;
  }
  return count;
}

int64_t PositionOf(Regex& regex, std::string_view text, int64_t start, int64_t occurrence) {
  if (start < 1 || occurrence < 1) {
    Fail(kInvalid, "The start position and the occurrence cannot be smaller than 1");
  }
  const size_t from = FirstCodePoints(text, start - 1).size();
  bool found = from < text.size() && regex.Find(text, from);
  while (found && --occurrence > 0) {
    found = regex.FindNext();
  }
  return found ? CountCodePoints(text.substr(0, regex.begin())) + 1 : -1;
}

std::optional<std::string_view> Extract(Regex& regex, std::string_view text, int64_t group) {
  RequireGroup(regex, group);
  return regex.Find(text) ? regex.Group(group) : std::nullopt;
}

Value ExtractAll(Regex& regex, std::string_view text, int64_t group) {
  RequireGroup(regex, group);
  std::vector<Value> all;
  for (bool found = regex.Find(text); found; found = regex.FindNext()) {
    all.push_back(GroupValue(regex, group));
  }
  return all;
}

/// Calls `visit` at each match with the text since the one before, and returns the text after the last.
template <typename Visit>
std::string_view ForEachGap(Regex& regex, std::string_view text, const Visit& visit) {
  size_t done = 0;
  for (bool found = regex.Find(text); found; found = regex.FindNext()) {
    visit(text.substr(done, regex.begin() - done));
    done = regex.end();
  }
  return text.substr(done);
}

Value Split(Regex& regex, std::string_view text) {
  std::vector<Value> parts;
  const auto add = [&](std::string_view part) { parts.emplace_back(std::string(part)); };
  add(ForEachGap(regex, text, add));
  return parts;
}

/// After a `$`: a name in braces, or as many digits as still number a group.
std::optional<int64_t> TakeGroup(const Regex& regex, TextCursor& cursor) {
  if (cursor.Take('{')) {
    const std::string_view name = cursor.Next(cursor.rest().find('}'));
    cursor.Take('}');
    return regex.GroupNamed(name);
  }
  std::optional<int64_t> group;
  for (TextCursor ahead = cursor; const auto digit = ahead.Number(1, 1); cursor = ahead) {
    const int64_t longer = (group.value_or(0) * 10) + *digit;
    if (longer > regex.group_count()) {
      break;
    }
    group = longer;
  }
  return group;
}

void AppendReplacement(const Regex& regex, std::string_view replacement, std::string& out) {
  for (TextCursor cursor(replacement); !cursor.AtEnd();) {
    if (cursor.Take('$')) {
      const auto group = TakeGroup(regex, cursor);
      if (!group) {
        Fail(kInvalid, "A $ in the replacement '{}' names no group of the pattern. For a dollar sign, write \\$",
             replacement);
      }
      out += regex.Group(*group).value_or("");
    } else if (cursor.Take('\\') && cursor.AtEnd()) {
      Fail(kInvalid, "The replacement '{}' ends in a lone backslash", replacement);
    } else {
      out += cursor.Next(1);
    }
    CheckResultSize("regexp_replace", out.size());
  }
}

std::string Replace(Regex& regex, std::string_view text, std::string_view replacement) {
  std::string result;
  const std::string_view rest = ForEachGap(regex, text, [&](std::string_view gap) {
    result += gap;
    AppendReplacement(regex, replacement, result);
  });
  result += rest;
  return result;
}

Value ReplaceByLambda(std::span<const Value> values, std::span<Closure> lambdas, const CallSite& /*site*/) {
  if (values[0].is_null() || values[1].is_null()) {
    return {};
  }
  thread_local Regexes regexes;
  Regex& regex = regexes.Of(values[1].bytes());
  std::vector<std::string_view> gaps;
  std::vector<Value> matches;
  const std::string_view rest = ForEachGap(regex, values[0].bytes(), [&](std::string_view gap) {
    std::vector<Value> groups;
    groups.reserve(regex.group_count());
    for (int64_t group = 1; group <= regex.group_count(); ++group) {
      groups.push_back(GroupValue(regex, group));
    }
    gaps.push_back(gap);
    matches.emplace_back(std::move(groups));
  });
  const std::vector<Value> replacements = lambdas[0].Map(matches);
  if (std::ranges::any_of(replacements, &Value::is_null)) {
    return {};
  }
  std::string result;
  for (size_t i = 0; i < gaps.size(); ++i) {
    result.append(gaps[i]).append(replacements[i].bytes());
  }
  return result.append(rest);
}

/// Each match may be replaced by a text in which every second character starts a reference to all of the input.
Type LongestReplaced(std::span<const Type> arguments) {
  const Int128 text = arguments[0].precision;
  const Int128 replacement = arguments[2].precision;
  const Int128 longest = text + (std::max(text * replacement / 2, replacement) * (text + 1));
  return Type::Varchar(static_cast<int>(std::min<Int128>(longest, Type::kUnbounded)));
}

void AddReplace(FunctionList& list) {
  const Rewrite replace = [](Invocation& call) {
    return WithDefaults(call, 3, {Type::Varchar(), Value(std::string())}, WithRegex<Replace, std::string_view>());
  };
  list.Add("regexp_replace", "(varchar(x), varchar) -> varchar(x)", "Removes every match of a pattern", replace);
  list.Add("regexp_replace", "(varchar(x), varchar, varchar(y)) -> varchar",
           "Replaces every match of a pattern. $1 or ${name} stands for a group", replace)
      .result_type = LongestReplaced;
  list.Add("regexp_replace", "(varchar, varchar, function(array(varchar), varchar(x))) -> varchar",
           "Replaces every match of a pattern with a function of its groups",
           [](Invocation& call) { return ApplyHigherOrder(call, ReplaceByLambda); });
}

}  // namespace

void AddRegexFunctions(FunctionList& list) {
  list.Add("regexp_like", "(varchar, varchar) -> boolean", "Whether a pattern matches anywhere in the text",
           WithRegex<Like>());
  list.Add("regexp_count", "(varchar, varchar) -> bigint", "The number of matches of a pattern", WithRegex<Count>());
  list.Add("regexp_split", "(varchar(x), varchar) -> array(varchar(x))", "The parts between the matches of a pattern",
           WithRegex<Split>());
  for (const char* signature : {"(varchar, varchar) -> integer", "(varchar, varchar, integer) -> integer",
                                "(varchar, varchar, integer, integer) -> integer"}) {
    list.Add(
        "regexp_position", signature, "Where a pattern matches, from a start and for the nth time, or -1",
        [](Invocation& call) { return WithDefaults(call, 4, Number(1), WithRegex<PositionOf, int64_t, int64_t>()); });
  }
  for (const char* signature : {"(varchar(x), varchar) -> varchar(x)", "(varchar(x), varchar, bigint) -> varchar(x)"}) {
    list.Add("regexp_extract", signature, "The first match of a pattern, or a group of it, or NULL",
             [](Invocation& call) { return WithDefaults(call, 3, Number(0), WithRegex<Extract, int64_t>()); });
  }
  for (const char* signature :
       {"(varchar(x), varchar) -> array(varchar(x))", "(varchar(x), varchar, bigint) -> array(varchar(x))"}) {
    list.Add("regexp_extract_all", signature, "Every match of a pattern, or a group of each",
             [](Invocation& call) { return WithDefaults(call, 3, Number(0), WithRegex<ExtractAll, int64_t>()); });
  }
  AddReplace(list);
}

}  // namespace varve::engine
