#pragma once

#include <filesystem>

namespace varve::engine {

/// While it lives, it shows other processes that a spill folder is in use, whether or not that exists yet. Making one
/// removes the spill folders beside it that processes left when they were killed.
class SpillClaim {
 public:
  explicit SpillClaim(const std::filesystem::path& folder);
  SpillClaim(const SpillClaim&) = delete;
  SpillClaim& operator=(const SpillClaim&) = delete;
  ~SpillClaim();

  /// A name for a spill folder in `parent` that no other has.
  static std::filesystem::path NewFolder(const std::filesystem::path& parent);

 private:
  int parent_;
};

}  // namespace varve::engine
