#include "session/moves/move_locks.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <system_error>

#include "base/error.h"

namespace varve::session {
namespace {

/// Each lock is on one byte of the file.
enum class Byte : uint8_t { kReading, kRelocating };

bool Lock(int descriptor, int command, int16_t type, Byte byte) {
  struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = std::to_underlying(byte), .l_len = 1};
  return TEMP_FAILURE_RETRY(fcntl(descriptor, command, &range)) == 0;
}

}  // namespace

// Reading goes on without the lock if it cannot be had, as on a full disk.
MoveLocks::MoveLocks(const std::filesystem::path& folder)
    : path_(folder / ".move.lock"),
      descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)),
      open_error_(errno) {
  Lock(descriptor_, F_OFD_SETLKW, F_RDLCK, Byte::kReading);
}

MoveLocks::~MoveLocks() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

bool MoveLocks::TryToRelocate() const {
  if (Lock(descriptor_, F_OFD_SETLK, F_WRLCK, Byte::kRelocating)) {
    return true;
  }
  if (errno != EAGAIN && errno != EACCES) {
    Fail(ErrorKind::kIcebergFilesystemError, "Cannot lock '{}': {}", path_.string(),
         std::generic_category().message(descriptor_ < 0 ? open_error_ : errno));
  }
  return false;
}

void MoveLocks::EndRelocating() const { Lock(descriptor_, F_OFD_SETLK, F_UNLCK, Byte::kRelocating); }

bool MoveLocks::TryToBeAlone() const {
  // Of two that leave at once, one must find the other gone.
  Lock(descriptor_, F_OFD_SETLK, F_UNLCK, Byte::kReading);
  return Lock(descriptor_, F_OFD_SETLK, F_WRLCK, Byte::kReading);
}

}  // namespace varve::session
