#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace varve::sql {

struct ScriptStatement {
  /// From its first token up to, but without, its semicolon.
  std::string text;
  /// Where that token is in the script.
  Position start;
};

/// Where text that may be a password or a catalog's secret starts, or npos. It errs towards finding one, and needs no
/// valid syntax, since a mistyped CREATE USER holds a password too.
size_t FindPassword(std::string_view text);

/// Cuts a script into statements at the semicolons outside strings, quoted names and comments. The text may arrive in
/// pieces of any size, and each byte is looked at once. Empty statements are skipped.
class ScriptSplitter {
 public:
  void Append(std::string_view text);

  /// The next statement whose semicolon has arrived, or the start of one that is already too long to be parsed. The
  /// script must end there.
  std::optional<ScriptStatement> Next();

  /// Once Next has no more: whether a statement or a block comment is under way.
  bool unfinished() const;

  /// Once Next has no more: takes the statement that lacks its semicolon, if there is one.
  std::optional<ScriptStatement> TakeRest();

 private:
  void Advance(size_t count);
  void BeginStatement();
  std::optional<ScriptStatement> EndStatement();

  std::string buffer_;
  size_t scanned_ = 0;
  Position position_;
  /// What ends the string, name or comment that `scanned_` is inside; empty outside them.
  std::string_view closer_;
  /// Where the statement under way begins, in `buffer_` and in the script.
  std::optional<size_t> start_offset_;
  Position start_;
};

}  // namespace varve::sql
