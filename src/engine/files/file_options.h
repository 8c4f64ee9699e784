#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/value.h"

namespace varve::engine {

/// The named arguments of a file reader or of COPY. Each getter fails if the option has another type.
class FileOptions {
 public:
  /// Fails on an option that is not one of `known`. `owner` names the function or statement in messages.
  FileOptions(std::string owner, std::map<std::string, Value> values, const std::vector<std::string>& known);

  std::optional<bool> Flag(const std::string& name) const;
  std::optional<int64_t> Integer(const std::string& name, int64_t least) const;
  std::optional<std::string> Text(const std::string& name) const;
  std::vector<std::string> Texts(const std::string& name) const;
  /// In lower case.
  std::optional<std::string> OneOf(const std::string& name, const std::vector<std::string>& choices) const;
  /// One ASCII character; `\t` stands for a tab.
  std::optional<char> Character(const std::string& name) const;

 private:
  template <typename T>
  std::optional<T> Get(const std::string& name, std::string_view wanted) const;
  [[noreturn]] void Refuse(const std::string& name, std::string_view wanted) const;

  std::string owner_;
  std::map<std::string, Value> values_;
};

}  // namespace varve::engine
