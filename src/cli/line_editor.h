#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cli/completion.h"

namespace varve::cli {

/// Reads lines from the terminal with editing, history and completion. It draws on stderr.
class LineEditor {
 public:
  using Completer = std::function<Completion(std::string_view line, size_t cursor)>;

  /// History is kept in `history_file`, if there is one, which only the user can read and other shells may share.
  LineEditor(std::optional<std::string> history_file, Completer completer);
  ~LineEditor();

  /// A line with its line feed, or nothing after Ctrl-C or at the end of the input.
  std::optional<std::string> Read(std::string prompt);

  void Remember(const std::string& entry);

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace varve::cli
