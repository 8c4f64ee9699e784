#pragma once

// A value of type json is held as text with no white space, and is equal to another if their texts are.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/functions/json/reader.h"

namespace varve::engine::json {

/// A JSON value as a tree.
struct Node {
  /// The token that starts it.
  Token kind = Token::kNull;
  /// A scalar, as Reader::Text gives it.
  std::string text;
  /// An array's elements or an object's members.
  std::vector<Node> items;
  /// Its name, if it is a member.
  std::string key;

  /// Null unless this is an object with such a member.
  const Node* Find(std::string_view name) const;
};

/// What becomes of an object's members. Merging keeps the first place and the last value of a key that repeats.
enum class Members : uint8_t { kAsWritten, kMerged, kMergedAndSorted };

/// The value that `first`, the reader's last token, starts. Nothing if it is malformed. Fails with kNotSupported if it
/// is nested too deeply. Of the outermost objects it keeps only the member `only[0]`, of those in it `only[1]`, and so
/// on.
std::optional<Node> ReadNode(Reader& reader, Token first, Members members, std::span<const std::string> only = {});

/// The first value in `text`.
std::optional<Node> ReadNode(std::string_view text, Members members);

/// The order of an object's sorted keys, which is that of their UTF-16 units.
bool KeyLess(std::string_view left, std::string_view right);

/// How characters beyond U+FFFF are written. Trino escapes them, but for the elements that it takes out of an array.
enum class Astral : uint8_t { kEscaped, kPlain };

void AppendNode(std::string& out, const Node& node, Astral astral = Astral::kEscaped);
std::string ToText(const Node& node, Astral astral = Astral::kEscaped);
void AppendString(std::string& out, std::string_view text, Astral astral = Astral::kEscaped);

/// NaN and the infinities are strings.
void AppendFloating(std::string& out, double value, bool is_real = false);

/// Starts the next element or member of the array or object that `out` ends in.
inline void Separate(std::string& out) {
  if (out.back() != '[' && out.back() != '{') {
    out += ',';
  }
}

inline void StartMember(std::string& out, std::string_view key, Astral astral = Astral::kEscaped) {
  Separate(out);
  AppendString(out, key, astral);
  out += ':';
}

/// The start of a text that may be long, for a message.
std::string Excerpt(std::string_view text);

}  // namespace varve::engine::json
