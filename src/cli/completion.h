#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "session/session.h"

namespace varve::cli {

struct Completion {
  /// The start of a word that stands before the cursor.
  std::string typed;
  /// What may replace it, sorted.
  std::vector<std::string> candidates;
};

/// Finds the keywords, and the names that `session`'s user can see, that fit at byte `cursor` of `text`.
Completion Complete(Session& session, std::string_view text, size_t cursor);

}  // namespace varve::cli
