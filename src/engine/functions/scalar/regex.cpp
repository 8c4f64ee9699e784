#include "engine/functions/scalar/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

#include "base/error.h"
#include "engine/functions/code_points.h"
#include "engine/functions/scalar/regex_syntax.h"

namespace varve::engine {
namespace {

/// Machine code pays for itself only on a pattern that is used again and again.
constexpr int kSearchesBeforeJit = 16;

PCRE2_SPTR BytesOf(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

std::string MessageOf(int error) {
  std::array<PCRE2_UCHAR, 200> message{};
  return {message.begin(),
          message.begin() + std::max(0, pcre2_get_error_message(error, message.data(), message.size()))};
}

}  // namespace

void Regex::Free::operator()(pcre2_code* code) const { pcre2_code_free(code); }
void Regex::Free::operator()(pcre2_match_data* match) const { pcre2_match_data_free(match); }

Regex::Regex(std::string_view pattern) {
  const std::string translated = TranslateRegex(pattern);
  const std::unique_ptr<pcre2_compile_context, void (*)(pcre2_compile_context*)> context(
      pcre2_compile_context_create(nullptr), pcre2_compile_context_free);
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_LF);
  pcre2_set_max_varlookbehind(context.get(), 0);
  int error = 0;
  size_t offset = 0;
  code_.reset(pcre2_compile(BytesOf(translated), translated.size(), PCRE2_UTF | PCRE2_ALT_EXTENDED_CLASS, &error,
                            &offset, context.get()));
  if (code_ == nullptr) {
    FailRegex(pattern, MessageOf(error));
  }
  pcre2_pattern_info(code_.get(), PCRE2_INFO_CAPTURECOUNT, &group_count_);
  match_.reset(pcre2_match_data_create_from_pattern(code_.get(), nullptr));
  bounds_ = pcre2_get_ovector_pointer(match_.get());
}

bool Regex::Find(std::string_view text, size_t from) {
  if (++searches_ == kSearchesBeforeJit) {
    pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);
  }
  text_ = text;
  const auto match = [&](uint32_t options) {
    return pcre2_match(code_.get(), BytesOf(text), text.size(), from, PCRE2_NO_UTF_CHECK | options, match_.get(),
                       nullptr);
  };
  int outcome = match(0);
  if (outcome == PCRE2_ERROR_JIT_STACKLIMIT) {
    outcome = match(PCRE2_NO_JIT);
  }
  if (outcome < PCRE2_ERROR_NOMATCH) {
    Fail(ErrorKind::kGenericInsufficientResources,
         "A regular expression backtracks too much on a text of {} bytes. Avoid nested repeats such as (a+)+",
         text.size());
  }
  return outcome != PCRE2_ERROR_NOMATCH;
}

bool Regex::FindNext() {
  if (begin() != end()) {
    return Find(text_, end());
  }
  return end() < text_.size() && Find(text_, end() + FirstCodePoints(text_.substr(end()), 1).size());
}

std::optional<std::string_view> Regex::Group(int64_t group) const {
  const size_t* bounds = bounds_ + (2 * group);
  return bounds[0] == PCRE2_UNSET ? std::nullopt : std::optional(text_.substr(bounds[0], bounds[1] - bounds[0]));
}

std::optional<int64_t> Regex::GroupNamed(std::string_view name) const {
  const int group = pcre2_substring_number_from_name(code_.get(), BytesOf(std::string(name)));
  return group < 0 ? std::nullopt : std::optional(group);
}

}  // namespace varve::engine
