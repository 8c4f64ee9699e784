#pragma once

#include <string>
#include <string_view>

namespace varve::engine {

/// Rewrites a pattern of Trino's, which is Java's syntax as the Joni library reads it, for PCRE2 with the options
/// PCRE2_UTF and PCRE2_ALT_EXTENDED_CLASS. Nothing passes through unread, so PCRE2's own extensions are out of reach.
std::string TranslateRegex(std::string_view pattern);

[[noreturn]] void FailRegex(std::string_view pattern, std::string_view reason);

}  // namespace varve::engine
