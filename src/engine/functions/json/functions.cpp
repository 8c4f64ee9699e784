// json_parse, json_extract and the other functions of the type json.

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text_cursor.h"
#include "engine/functions/json/node.h"
#include "engine/functions/last_compiled.h"
#include "engine/functions/scalar_families.h"

namespace varve::engine::json {
namespace {

/// One step of a path such as `$.a[0]["b c"]`. However it is written, it is a key in an object and an index in an
/// array.
struct Step {
  std::string key;
  std::optional<int64_t> index;
};

using Steps = std::vector<Step>;

std::optional<std::string> TakePlainKey(TextCursor& cursor) {
  const std::string_view rest = cursor.rest();
  const auto end = std::ranges::find_if_not(
      rest, [](unsigned char c) { return c >= 0x80 || c == '_' || c == ':' || std::isalnum(c) != 0; });
  return end == rest.begin() ? std::nullopt : std::optional(std::string(cursor.Next(end - rest.begin())));
}

std::optional<std::string> TakeQuotedKey(TextCursor& cursor) {
  std::string key;
  while (!cursor.Take('"')) {
    const bool is_escape = cursor.Take('\\');
    const std::string_view next = cursor.Next(1);
    if (next.empty() || (is_escape && next != "\\" && next != "\"")) {
      return std::nullopt;
    }
    key += next;
  }
  return key;
}

Steps ParseSteps(std::string_view path) {
  TextCursor cursor(path);
  Steps steps;
  bool sound = cursor.Take('$');
  while (sound && !cursor.AtEnd()) {
    std::optional<std::string> key;
    if (cursor.Take('.')) {
      key = TakePlainKey(cursor);
    } else if (cursor.Take('[')) {
      key = cursor.Take('"') ? TakeQuotedKey(cursor) : TakePlainKey(cursor);
      sound = cursor.Take(']');
    }
    sound = sound && key;
    if (sound) {
      steps.push_back({*key, ParseInteger(*key)});
    }
  }
  if (!sound) {
    Fail(ErrorKind::kInvalidFunctionArgument, "Invalid JSON path: '{}'", Excerpt(path));
  }
  return steps;
}

/// Reads into the value that `token` starts, as far as the first token of the part that `step` names.
Token Descend(Reader& reader, Token token, const Step& step) {
  if (token == Token::kObject) {
    while (reader.Next() == Token::kKey) {
      const bool found = reader.Text() == step.key;
      token = reader.Next();
      if (found) {
        return token;
      }
      reader.Skip(token);
    }
  } else if (token == Token::kArray && step.index >= 0) {
    token = reader.Next();
    for (int64_t i = 0; i < *step.index && reader.Skip(token); ++i) {
      token = reader.Next();
    }
    return token;
  }
  return Token::kEnd;
}

/// The kernel that gives what `kRead` makes of the value at a path, or NULL if there is none.
template <auto kRead>
Kernel AtPath() {
  return Kernel([](const CallSite&) {
    return [last = LastCompiled<Steps>()](std::string_view text, std::string_view path) mutable {
      Reader reader(text);
      Token token = reader.Next();
      for (const Step& step : last.Of(path, ParseSteps)) {
        token = Descend(reader, token, step);
      }
      return StartsValue(token) ? kRead(reader, token) : std::nullopt;
    };
  });
}

std::optional<std::string> ReadScalar(Reader& reader, Token token) {
  return IsScalar(token) && token != Token::kNull ? std::optional(ToVarchar(reader.Text())) : std::nullopt;
}

std::optional<std::string> ReadJson(Reader& reader, Token token) {
  const std::optional<Node> node = ReadNode(reader, token, Members::kAsWritten);
  return node ? std::optional(ToText(*node)) : std::nullopt;
}

std::optional<int64_t> ReadSize(Reader& reader, Token first) {
  int64_t size = 0;
  for (Token token = IsScalar(first) ? Token::kClose : reader.Next(); token != Token::kClose; token = reader.Next()) {
    if (!reader.Skip(token == Token::kKey ? reader.Next() : token)) {
      return std::nullopt;
    }
    ++size;
  }
  return size;
}

std::string Parse(std::string_view text) {
  Reader reader(text);
  const std::optional<Node> node = ReadNode(reader, reader.Next(), Members::kMergedAndSorted);
  if (!node || reader.Next() != Token::kEnd) {
    Fail(ErrorKind::kInvalidFunctionArgument, "Cannot convert value to JSON: '{}'", Excerpt(text));
  }
  return ToText(*node);
}

bool HoldsScalar(std::string_view text) {
  Reader reader(text);
  const Token token = reader.Next();
  if (!reader.Skip(token) || reader.Next() != Token::kEnd) {
    Fail(ErrorKind::kInvalidFunctionArgument, "Invalid JSON value: {}", Excerpt(text));
  }
  return IsScalar(token);
}

std::optional<int64_t> ArrayLength(std::string_view text) {
  Reader reader(text);
  return reader.Next() == Token::kArray ? ReadSize(reader, Token::kArray) : std::nullopt;
}

/// As in Trino, a string comes back without its quotes, and so is not valid JSON.
std::optional<std::string> ArrayElement(std::string_view text, int64_t index) {
  Reader reader(text);
  if (reader.Next() != Token::kArray) {
    return std::nullopt;
  }
  const Token token =
      Descend(reader, Token::kArray, {.index = index < 0 ? index + ArrayLength(text).value_or(0) : index});
  if (IsScalar(token)) {
    return ReadScalar(reader, token);
  }
  const std::optional<Node> node = ReadNode(reader, token, Members::kMerged);
  return node ? std::optional(ToText(*node, Astral::kPlain)) : std::nullopt;
}

/// An element must be of the value's own kind: 1.0 is not 1.
bool Equals(Reader& reader, Token token, const Value& value) {
  if (std::holds_alternative<bool>(value)) {
    return token == (value.boolean() ? Token::kTrue : Token::kFalse);
  }
  if (std::holds_alternative<int64_t>(value)) {
    return token == Token::kInteger && ParseInteger(reader.Text()) == value.integer();
  }
  if (std::holds_alternative<double>(value)) {
    return token == Token::kFloat && ParseDouble(reader.Text()) == value.floating();
  }
  return token == Token::kString && reader.Text() == value.bytes();
}

std::optional<bool> ArrayContains(std::string_view text, const Value& value) {
  if (std::holds_alternative<double>(value) && !std::isfinite(value.floating())) {
    return false;
  }
  Reader reader(text);
  if (reader.Next() != Token::kArray) {
    return std::nullopt;
  }
  for (Token token = reader.Next(); token != Token::kClose; token = reader.Next()) {
    if (Equals(reader, token, value)) {
      return true;
    }
    if (!reader.Skip(token)) {
      return std::nullopt;
    }
  }
  return false;
}

/// The functions that take JSON as either type. `scalar` is the type of a text that is taken out of `input`.
void AddReaders(FunctionList& list, std::string_view input, std::string_view scalar) {
  const auto add = [&](std::string_view name, const std::string& rest, std::string_view description,
                       const Kernel& kernel) {
    list.Add(name, FunctionList::Keep("(" + std::string(input) + rest), description, kernel);
  };
  add("json_extract", ", varchar) -> json", "The JSON at a path", AtPath<ReadJson>());
  add("json_extract_scalar", ", varchar) -> " + std::string(scalar), "The string, number or boolean at a path, as text",
      AtPath<ReadScalar>());
  add("json_size", ", varchar) -> bigint", "The number of elements or members at a path", AtPath<ReadSize>());
  add("is_json_scalar", ") -> boolean", "Whether the JSON is neither an array nor an object",
      Kernel([](std::string_view text) { return HoldsScalar(text); }));
  add("json_array_length", ") -> bigint", "The number of elements in a JSON array",
      Kernel([](std::string_view text) { return ArrayLength(text); }).NeverFails());
  add("json_array_get", ", bigint) -> json", "The element of a JSON array at an index from 0, or from -1 at the end",
      Kernel([](std::string_view text, int64_t index) { return ArrayElement(text, index); }));
  for (const std::string value : {"boolean", "bigint", "double", "varchar"}) {
    add("json_array_contains", ", " + value + ") -> boolean", "Whether a JSON array has the value as an element",
        Kernel([](std::string_view text, const Value& wanted) { return ArrayContains(text, wanted); }).NeverFails());
  }
}

}  // namespace
}  // namespace varve::engine::json

namespace varve::engine {

void AddJsonFunctions(FunctionList& list) {
  list.Add("json_parse", "(varchar) -> json", "The JSON that a text spells",
           [](std::string_view text) { return json::Parse(text); });
  list.Add("json_format", "(json) -> varchar", "The text that spells the JSON",
           [](Invocation& call) { return call.Convert(call.Take(0), call.result); });
  json::AddReaders(list, "json", "varchar");
  json::AddReaders(list, "varchar(x)", "varchar(x)");
}

}  // namespace varve::engine
