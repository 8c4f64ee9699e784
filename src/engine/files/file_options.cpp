#include "engine/files/file_options.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace varve::engine {

FileOptions::FileOptions(std::string owner, std::map<std::string, Value> values, const std::vector<std::string>& known)
    : owner_(std::move(owner)), values_(std::move(values)) {
  for (const auto& [name, value] : values_) {
    if (!std::ranges::contains(known, name)) {
      Fail(ErrorKind::kInvalidFunctionArgument, "{} has no option '{}'. It takes {}", owner_, name,
           known.empty() ? "none" : fmt::to_string(fmt::join(known, ", ")));
    }
  }
}

void FileOptions::Refuse(const std::string& name, std::string_view wanted) const {
  Fail(ErrorKind::kInvalidFunctionArgument, "Option {} of {} must be {}", name, owner_, wanted);
}

template <typename T>
std::optional<T> FileOptions::Get(const std::string& name, std::string_view wanted) const {
  const auto found = values_.find(name);
  if (found == values_.end()) {
    return std::nullopt;
  }
  if (!std::holds_alternative<T>(found->second)) {
    Refuse(name, wanted);
  }
  return std::get<T>(found->second);
}

std::optional<bool> FileOptions::Flag(const std::string& name) const { return Get<bool>(name, "true or false"); }

std::optional<int64_t> FileOptions::Integer(const std::string& name, int64_t least) const {
  const std::string wanted = fmt::format("an integer of at least {}", least);
  const std::optional<int64_t> value = Get<int64_t>(name, wanted);
  if (value && *value < least) {
    Refuse(name, wanted);
  }
  return value;
}

std::optional<std::string> FileOptions::Text(const std::string& name) const {
  return Get<std::string>(name, "a string");
}

std::vector<std::string> FileOptions::Texts(const std::string& name) const {
  constexpr std::string_view kWanted = "an array of strings";
  std::vector<std::string> texts;
  for (const Value& item : Get<std::vector<Value>>(name, kWanted).value_or(std::vector<Value>())) {
    if (!std::holds_alternative<std::string>(item)) {
      Refuse(name, kWanted);
    }
    texts.push_back(item.bytes());
  }
  return texts;
}

std::optional<std::string> FileOptions::OneOf(const std::string& name, const std::vector<std::string>& choices) const {
  const std::optional<std::string> text = Text(name).transform(Lower);
  if (text && !std::ranges::contains(choices, *text)) {
    Refuse(name, fmt::format("one of '{}'", fmt::join(choices, "', '")));
  }
  return text;
}

std::optional<char> FileOptions::Character(const std::string& name) const {
  const std::optional<std::string> text = Text(name);
  if (text == "\\t") {
    return '\t';
  }
  if (text && (text->size() != 1 || text->find_first_of("\r\n") == 0)) {
    Refuse(name, "one ASCII character");
  }
  return text.transform([](const std::string& one) { return one[0]; });
}

}  // namespace varve::engine
