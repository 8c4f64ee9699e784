#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace varve::engine::json {

enum class Token : uint8_t {
  kNull,
  kTrue,
  kFalse,
  kInteger,
  /// A number with a point or an exponent.
  kFloat,
  kString,
  kArray,
  kObject,
  kKey,
  /// The end of an array or an object.
  kClose,
  kEnd,
  /// Malformed text. Every later token is one too.
  kError,
};

inline bool IsScalar(Token token) { return token <= Token::kString; }
inline bool StartsValue(Token token) { return token <= Token::kObject; }

/// Reads JSON a token at a time. It looks no further than it is asked to, so a value can be found in a text that goes
/// wrong later on. Malformed text is common in tables, so it costs no exception.
class Reader {
 public:
  explicit Reader(std::string_view text) : next_(text.data()), end_(text.data() + text.size()) {}

  Token Next();

  /// Passes over the rest of the value that `token`, the last one read, starts. False if that is malformed.
  bool Skip(Token token);

  /// The last key or string, unescaped, or the last number or word as written. Valid until the next token. A lone
  /// surrogate is kept, in three bytes as if it were a character.
  std::string_view Text();

 private:
  enum class Place : uint8_t { kFirst, kAfterKey, kAfterValue, kFailed };

  Token Read();
  Token ReadValue();
  Token ReadWord(std::string_view word, Token token);
  Token ReadNumber();
  bool ReadString();
  bool Take(char c);
  bool TakeDigits();
  void SkipSpace();

  const char* next_;
  const char* end_;
  Place place_ = Place::kFirst;
  /// What will close each array and object that is open.
  std::string closers_;
  std::string_view text_;
  bool has_escapes_ = false;
  std::string unescaped_;
};

/// The text of a JSON string as a varchar, which has `?` for each lone surrogate.
std::string ToVarchar(std::string_view text);

/// Whether `text` starts with a lone surrogate.
inline bool StartsWithSurrogate(std::string_view text) {
  return text.size() >= 3 && text[0] == '\xED' && static_cast<uint8_t>(text[1]) >= 0xA0;
}

}  // namespace varve::engine::json
