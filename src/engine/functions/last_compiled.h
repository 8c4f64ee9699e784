#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace varve::engine {

/// What a kernel made of the last pattern, path or name that it was given, which is nearly always the next one too.
template <typename T>
class LastCompiled {
 public:
  template <typename Compile>
  T& Of(std::string_view source, const Compile& compile) {
    if (!compiled_ || source != source_) {
      compiled_.reset();
      compiled_.emplace(compile(source));
      source_ = source;
    }
    return *compiled_;
  }

 private:
  std::string source_;
  std::optional<T> compiled_;
};

}  // namespace varve::engine
