#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "sql/grammar/lexer.h"

namespace varve::sql {

/// The parser's place among the tokens. It only moves forward, so parsing takes linear time.
///
/// A phrase is a string literal of upper-case keywords and symbols with single spaces between them. Each phrase that
/// Accept turns down is remembered until the cursor passes it, so that an error can list what would have fitted.
class Cursor {
 public:
  /// One level of the tree, for as long as it is being parsed. Levels enforce kMaxDepth.
  class Level {
   public:
    explicit Level(Cursor& cursor);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level();

   private:
    Cursor& cursor_;
    int deepest_before_;
  };

  template <typename T>
  using Choices = std::initializer_list<std::pair<std::string_view, T>>;

  explicit Cursor(std::string_view text) : tokens_(Tokenize(text)) {}

  const Token& Peek(size_t ahead = 0) const { return tokens_[std::min(index_ + ahead, tokens_.size() - 1)]; }
  Position position() const { return Peek().position; }
  const Token& Take();

  bool Is(std::string_view phrase, size_t ahead = 0) const { return Match(phrase, ahead).missing.empty(); }
  bool IsAny(std::initializer_list<std::string_view> phrases, size_t ahead = 0) const;

  /// Moves past the phrase if all of it is next.
  bool Accept(std::string_view phrase);
  /// The same, for what errors should not offer.
  bool AcceptQuietly(std::string_view phrase);
  void Expect(std::string_view phrase);
  /// Allows a semicolon first.
  void ExpectEnd();

  /// The value that goes with the first phrase accepted.
  template <typename T>
  std::optional<T> AcceptOne(Choices<T> choices) {
    for (const auto& [phrase, value] : choices) {
      if (Accept(phrase)) {
        return value;
      }
    }
    return std::nullopt;
  }

  template <typename T>
  T ExpectOne(Choices<T> choices) {
    if (const std::optional<T> value = AcceptOne(choices)) {
      return *value;
    }
    Unexpected();
  }

  /// Throws a syntax error. `wanted`, such as "a name", joins the list of what would have fitted.
  [[noreturn]] void Unexpected(std::string_view wanted = {});

  /// Throws kNotSupported if one of the phrases is next.
  void Refuse(std::initializer_list<std::string_view> phrases) const;

  /// Notes that the next token is being taken as an alias without AS, so it may be a misspelled keyword.
  void MarkBareAlias() { bare_alias_ = index_; }

  /// Notes that what the current Level has parsed so far becomes the child of a new node.
  void Sink();

  /// The source from `first` to the last token taken.
  std::string TextFrom(const Token& first) const;

  int NextParameter() { return parameter_count_++; }
  /// How many there were since the last call.
  int TakeParameterCount() { return std::exchange(parameter_count_, 0); }

 private:
  struct Matched {
    size_t tokens = 0;
    std::string_view missing;
  };

  Matched Match(std::string_view phrase, size_t ahead) const;
  void NoteExpected(size_t index, std::string_view what);
  std::string Hint() const;

  std::vector<Token> tokens_;
  size_t index_ = 0;
  /// The furthest token at which something was missed, and what.
  size_t expected_index_ = 0;
  std::vector<std::string_view> expected_;
  std::optional<size_t> bare_alias_;
  int depth_ = 0;
  /// The depth of the deepest node under the current Level.
  int deepest_ = 0;
  int parameter_count_ = 0;
};

}  // namespace varve::sql
