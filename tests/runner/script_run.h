#pragma once

#include <filesystem>

namespace varve::runner {

/// Runs a script on a new warehouse under `scratch`, which becomes the working directory. Prints each statement that
/// does not do what the script expects, and returns whether all did.
bool RunScript(const std::filesystem::path& script, const std::filesystem::path& scratch);

}  // namespace varve::runner
