#include "engine/functions/json/node.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/number_text.h"
#include "engine/functions/code_points.h"

namespace varve::engine::json {
namespace {

/// Trees are walked by recursion.
constexpr int kMaxDepth = 1000;
constexpr size_t kTypicalSize = 4;

void Merge(std::vector<Node>& members, bool sort) {
  if (std::ranges::adjacent_find(members, std::not_fn(KeyLess), &Node::key) == members.end()) {
    return;
  }
  std::vector<size_t> order(members.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, KeyLess, [&](size_t i) { return std::string_view(members[i].key); });
  std::vector<size_t> kept;
  for (const size_t i : order) {
    if (!kept.empty() && members[kept.back()].key == members[i].key) {
      members[kept.back()] = std::move(members[i]);
    } else {
      kept.push_back(i);
    }
  }
  if (!sort) {
    std::ranges::sort(kept);
  }
  std::vector<Node> merged;
  merged.reserve(kept.size());
  for (const size_t i : kept) {
    merged.push_back(std::move(members[i]));
  }
  members = std::move(merged);
}

bool ReadInto(Node& node, Reader& reader, Token first, Members members, std::span<const std::string> only, int depth) {
  node.kind = first;
  if (first != Token::kArray && first != Token::kObject) {
    node.text = IsScalar(first) ? reader.Text() : "";
    return IsScalar(first);
  }
  if (depth == kMaxDepth) {
    Fail(ErrorKind::kNotSupported, "JSON that is nested more than {} deep is not supported", kMaxDepth);
  }
  const bool selects = first == Token::kObject && !only.empty();
  node.items.reserve(selects ? 1 : kTypicalSize);
  for (Token token = reader.Next(); token != Token::kClose; token = reader.Next()) {
    if (selects && token == Token::kKey && reader.Text() != only[0]) {
      reader.Skip(reader.Next());
      continue;
    }
    Node& item = node.items.emplace_back();
    if (token == Token::kKey) {
      item.key = reader.Text();
      token = reader.Next();
    }
    if (!ReadInto(item, reader, token, members, only.subspan(selects ? 1 : 0), depth + 1)) {
      return false;
    }
  }
  if (first == Token::kObject && members != Members::kAsWritten) {
    Merge(node.items, members == Members::kMergedAndSorted);
  }
  return true;
}

void AppendUnit(std::string& out, unsigned unit) { fmt::format_to(std::back_inserter(out), "\\u{:04X}", unit); }

}  // namespace

const Node* Node::Find(std::string_view name) const {
  const auto member = kind == Token::kObject ? std::ranges::find(items, name, &Node::key) : items.end();
  return member == items.end() ? nullptr : &*member;
}

std::optional<Node> ReadNode(Reader& reader, Token first, Members members, std::span<const std::string> only) {
  Node node;
  return ReadInto(node, reader, first, members, only, 0) ? std::optional(std::move(node)) : std::nullopt;
}

std::optional<Node> ReadNode(std::string_view text, Members members) {
  Reader reader(text);
  return ReadNode(reader, reader.Next(), members);
}

bool KeyLess(std::string_view left, std::string_view right) {
  // UTF-8 differs only in putting U+E000 to U+FFFF, which start with these two bytes, before the astral characters.
  const auto rank = [](char byte) {
    return static_cast<uint8_t>(byte) + (byte == '\xEE' || byte == '\xEF' ? 0x10 : 0);
  };
  return std::ranges::lexicographical_compare(left, right, {}, rank, rank);
}

void AppendNode(std::string& out, const Node& node, Astral astral) {
  switch (node.kind) {
    case Token::kNull:
      out += "null";
      break;
    case Token::kFloat:
      AppendFloating(out, ParseDouble(node.text).value());
      break;
    case Token::kString:
      AppendString(out, node.text, astral);
      break;
    case Token::kArray:
      out += '[';
      for (const Node& element : node.items) {
        Separate(out);
        AppendNode(out, element, astral);
      }
      out += ']';
      break;
    case Token::kObject:
      out += '{';
      for (const Node& member : node.items) {
        StartMember(out, member.key, astral);
        AppendNode(out, member, astral);
      }
      out += '}';
      break;
    default:
      out += node.text == "-0" ? "0" : std::string_view(node.text);
  }
}

std::string ToText(const Node& node, Astral astral) {
  std::string text;
  AppendNode(text, node, astral);
  return text;
}

void AppendString(std::string& out, std::string_view text, Astral astral) {
  constexpr std::string_view kShortlyEscaped = "\"\\\b\f\n\r\t";
  out += '"';
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    if (byte < ' ' || byte == '"' || byte == '\\') {
      if (const size_t index = kShortlyEscaped.find(text[i]); index != std::string_view::npos) {
        out += {'\\', "\"\\bfnrt"[index]};
      } else {
        AppendUnit(out, byte);
      }
    } else if (byte == 0xED && StartsWithSurrogate(text.substr(i))) {
      AppendUnit(out, 0xD000 | (text[i + 1] & 0x3F) << 6 | (text[i + 2] & 0x3F));
      i += 2;
    } else if (byte >= 0xF0 && astral == Astral::kEscaped) {
      for (const char16_t unit : ToUtf16(text.substr(i, 4))) {
        AppendUnit(out, unit);
      }
      i += 3;
    } else {
      out += text[i];
    }
  }
  out += '"';
}

void AppendFloating(std::string& out, double value, bool is_real) {
  const std::string_view quote = std::isfinite(value) ? "" : "\"";
  out += quote;
  if (is_real) {
    AppendReal(out, static_cast<float>(value));
  } else {
    AppendDouble(out, value);
  }
  out += quote;
}

std::string Excerpt(std::string_view text) {
  constexpr int kLongestShown = 200;
  const std::string_view start = FirstCodePoints(text, kLongestShown);
  return std::string(start) + (start.size() < text.size() ? "..." : "");
}

}  // namespace varve::engine::json
