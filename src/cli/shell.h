#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "cli/printer.h"
#include "session/session.h"

namespace varve::cli {

struct ShellOptions {
  SessionOptions session{.user = "admin"};
  OutputFormat format = OutputFormat::kAligned;
  /// With neither of these, statements come from stdin: through the line editor if it is a terminal.
  std::optional<std::string> sql;
  std::optional<std::string> file;
};

/// Runs statements to the end of the input, or a script to its first error, and returns the process's exit status.
int RunShell(Warehouse& warehouse, const ShellOptions& options);

int ExitStatusOf(const Error& error);

}  // namespace varve::cli
