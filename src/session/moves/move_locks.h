#pragma once

#include <filesystem>

namespace varve::session {

/// How the processes that have a moved warehouse open keep out of each other's way. The system lets go for one that
/// dies. While this lives, nobody else deletes the files that relocation has superseded.
class MoveLocks {
 public:
  explicit MoveLocks(const std::filesystem::path& folder);
  MoveLocks(const MoveLocks&) = delete;
  MoveLocks& operator=(const MoveLocks&) = delete;
  ~MoveLocks();

  /// False while another process is relocating.
  bool TryToRelocate() const;
  void EndRelocating() const;

  /// Whether no other process has these locks. If so, any that wants them waits until this is destroyed.
  bool TryToBeAlone() const;

 private:
  std::filesystem::path path_;
  int descriptor_;
  int open_error_;
};

}  // namespace varve::session
