#pragma once

#include <span>
#include <string>
#include <string_view>

namespace varve {

/// These three fold ASCII letters only, as SQL does for keywords and names.
std::string Lower(std::string_view text);
std::string Upper(std::string_view text);
bool EqualsIgnoreCase(std::string_view left, std::string_view right);

/// `text` without leading and trailing ASCII white space.
std::string_view Trim(std::string_view text);

/// `text` between two `quote`s, with each `quote` inside it doubled.
std::string Quote(std::string_view text, char quote);

/// ". Did you mean 'x'?" for the candidate that `name` most likely misspells, or nothing if none is near.
std::string DidYouMean(std::string_view name, std::span<const std::string> candidates);

}  // namespace varve
