#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace varve {
namespace {

char LowerChar(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
char UpperChar(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

/// The number of insertions, deletions, replacements and swaps of neighbours that turn one text into the other.
size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> older(to.size() + 1);
  std::vector<size_t> previous(to.size() + 1);
  std::vector<size_t> row(to.size() + 1);
  std::ranges::iota(row, 0);
  for (size_t i = 1; i <= from.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string Lower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), LowerChar);
  return result;
}

std::string Upper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), UpperChar);
  return result;
}

bool EqualsIgnoreCase(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, LowerChar, LowerChar);
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\n\v\f\r";
  const size_t first = text.find_first_not_of(kSpace);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string Quote(std::string_view text, char quote) {
  std::string result(1, quote);
  for (const char c : text) {
    result.append(c == quote ? 2 : 1, c);
  }
  result += quote;
  return result;
}

std::string DidYouMean(std::string_view name, std::span<const std::string> candidates) {
  constexpr size_t kLongestName = 256;
  if (name.size() > kLongestName) {
    return "";
  }
  const std::string wanted = Lower(name);
  // A third of the letters may be wrong, so that one-letter names suggest nothing but their other case.
  size_t limit = (wanted.size() + 1) / 3;
  const std::string* nearest = nullptr;
  for (const std::string& candidate : candidates) {
    if (candidate == name || candidate.size() > wanted.size() + limit) {
      continue;
    }
    const size_t distance = EditDistance(wanted, Lower(candidate));
    if (distance < limit || (distance == limit && nearest == nullptr)) {
      limit = distance;
      nearest = &candidate;
    }
  }
  return nearest == nullptr ? "" : fmt::format(". Did you mean '{}'?", *nearest);
}

}  // namespace varve
