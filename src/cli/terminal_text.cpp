#include "cli/terminal_text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdint>

namespace varve::cli {
namespace {

constexpr int32_t kInvalid = -1;

struct CodePoint {
  int32_t value;
  size_t bytes;
};

CodePoint FirstCodePoint(std::string_view text) {
  int32_t value = kInvalid;
  const auto bytes = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &value);
  return bytes > 0 ? CodePoint{value, static_cast<size_t>(bytes)} : CodePoint{kInvalid, 1};
}

bool IsPlainAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

/// An override, embedding or isolate of direction, which would turn around the rest of the line.
bool ReordersText(int32_t value) {
  return (value >= 0x202A && value <= 0x202E) || (value >= 0x2066 && value <= 0x2069);
}

std::string Escape(int32_t control) {
  switch (control) {
    case '\t':
      return "\\t";
    case '\n':
      return "\\n";
    case '\r':
      return "\\r";
    default:
      return fmt::format("\\u{:04x}", control);
  }
}

}  // namespace

std::string Printable(std::string_view text) {
  if (IsPlainAscii(text)) {
    return std::string(text);
  }
  std::string printable;
  while (!text.empty()) {
    const auto [value, bytes] = FirstCodePoint(text);
    if (value == kInvalid) {
      printable += "\uFFFD";
    } else if (utf8proc_category(value) == UTF8PROC_CATEGORY_CC || ReordersText(value)) {
      printable += Escape(value);
    } else {
      printable += text.substr(0, bytes);
    }
    text.remove_prefix(bytes);
  }
  return printable;
}

size_t DisplayWidth(std::string_view text) {
  if (IsPlainAscii(text)) {
    return text.size();
  }
  size_t width = 0;
  while (!text.empty()) {
    const auto [value, bytes] = FirstCodePoint(text);
    width += utf8proc_charwidth(value);
    text.remove_prefix(bytes);
  }
  return width;
}

std::vector<std::string_view> SplitLines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  lines.push_back(text);
  return lines;
}

size_t PrefixBytes(std::string_view text, size_t count) {
  size_t bytes = 0;
  for (; count > 0 && bytes < text.size(); --count) {
    bytes += FirstCodePoint(text.substr(bytes)).bytes;
  }
  return bytes;
}

}  // namespace varve::cli
