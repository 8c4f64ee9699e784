#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct pcre2_real_code_8;
struct pcre2_real_match_data_8;

namespace varve::engine {

/// A compiled regular expression and its latest match, for one thread.
class Regex {
 public:
  explicit Regex(std::string_view pattern);

  /// Finds the first match that starts at byte `from` or later.
  bool Find(std::string_view text, size_t from = 0);

  /// Finds the match after the latest, in the same text.
  bool FindNext();

  /// A view into the text, or nothing if the group took no part in the match. Group 0 is the whole match.
  std::optional<std::string_view> Group(int64_t group) const;

  /// The bytes at which the latest match begins and ends.
  size_t begin() const { return bounds_[0]; }
  size_t end() const { return bounds_[1]; }

  int64_t group_count() const { return group_count_; }
  std::optional<int64_t> GroupNamed(std::string_view name) const;

 private:
  struct Free {
    void operator()(pcre2_real_code_8* code) const;
    void operator()(pcre2_real_match_data_8* match) const;
  };

  std::unique_ptr<pcre2_real_code_8, Free> code_;
  std::unique_ptr<pcre2_real_match_data_8, Free> match_;
  const size_t* bounds_ = nullptr;
  uint32_t group_count_ = 0;
  std::string_view text_;
  int64_t searches_ = 0;
};

}  // namespace varve::engine
