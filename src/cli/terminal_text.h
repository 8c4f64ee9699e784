#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace varve::cli {

/// `text` made safe for a terminal: control characters become JSON's escapes, and bytes that are not UTF-8 U+FFFD.
std::string Printable(std::string_view text);

/// The columns that printable text takes on a terminal.
size_t DisplayWidth(std::string_view text);

/// The parts of `text` between line feeds; at least one.
std::vector<std::string_view> SplitLines(std::string_view text);

/// The bytes that the first `count` code points of `text` take.
size_t PrefixBytes(std::string_view text, size_t count);

}  // namespace varve::cli
