#pragma once

#include <functional>
#include <string>
#include <vector>

#include "session/session.h"

/// Makes the tables of a warehouse that was moved, copied or restored name their files by where they are now.
namespace varve::session {

struct RelocationReport {
  std::string root;
  /// Empty if there was nothing to do.
  std::vector<std::string> former_roots;
  int relocated = 0;
  /// The tables that have files outside the warehouse, and will no longer delete any.
  std::vector<std::string> shared;
  /// Each table that is as it was, with the reason. It can be read and dropped, but not changed.
  std::vector<std::string> failures;
};

/// With `skips_broken`, it gives up on files that are missing or corrupt.
RelocationReport Relocate(Warehouse::State& warehouse, bool skips_broken);

/// Call it before loading tables to change them, or to tell another engine where they are. It relocates what it can if
/// the warehouse has moved, and fails if that is read-only. `check_canceled` may throw.
void EnsureInPlace(Warehouse::State& warehouse, const std::function<void()>& check_canceled = [] {});

}  // namespace varve::session
