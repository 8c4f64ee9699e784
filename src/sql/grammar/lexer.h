#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace varve::sql {

struct Token {
  enum class Kind : uint8_t {
    kWord,
    kReservedWord,
    kQuotedName,
    kBackquotedName,
    kString,
    kUnicodeString,
    kBinary,
    kInteger,
    kDecimal,
    kDouble,
    kSymbol,  ///< An operator, punctuation, or a character that the grammar has no use for
    kEnd,
  };

  /// A view of the statement, quotes and all.
  std::string_view text;
  Position position;
  Kind kind = Kind::kEnd;
  /// For "(": how many tokens ahead its ")" is, or 0 if it has none.
  uint32_t span = 0;
};

/// The tokens of `text`, the last being kEnd. Refuses text that is not UTF-8 or exceeds the limits in sql/parser.h.
std::vector<Token> Tokenize(std::string_view text);

[[noreturn]] void FailTooDeep(Position position);

bool IsSpace(char c);

/// The position that follows `text`, if that starts at `start`.
Position After(Position start, std::string_view text);

/// What a token in any kind of quotes holds, with doubled quotes made single.
std::string Unquote(const Token& token);

/// The characters of U&'...'.
std::string DecodeUnicode(const Token& token, char escape);

/// The bytes of X'...'.
std::string DecodeBinary(const Token& token);

/// A number in base ten and without underscores.
std::string DecodeNumber(const Token& token);

}  // namespace varve::sql
