#include "engine/spill_claim.h"

#include <fcntl.h>
#include <unistd.h>

#include "avro/compression.h"
#include "base/ids.h"

namespace varve::engine {
namespace {

constexpr std::string_view kPrefix = ".spill-";
/// Tells them from the folders of the first release, which claims none.
constexpr std::string_view kSuffix = ".tmp";

/// A claim is a lock on the byte of the parent folder that the name picks. It ends with its process.
struct flock LockFor(const std::filesystem::path& folder, int16_t type) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = avro::Crc32(folder.filename().native()), .l_len = 1};
}

}  // namespace

SpillClaim::SpillClaim(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder.parent_path(), error);
  parent_ = open(folder.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (struct flock own = LockFor(folder, F_RDLCK); parent_ < 0 || fcntl(parent_, F_OFD_SETLK, &own) != 0) {
    return;
  }
  for (std::filesystem::directory_iterator entry(folder.parent_path(), error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (struct flock other = LockFor(entry->path(), F_WRLCK); name.starts_with(kPrefix) && name.ends_with(kSuffix) &&
                                                              fcntl(parent_, F_OFD_GETLK, &other) == 0 &&
                                                              other.l_type == F_UNLCK) {
      std::error_code left_for_the_next;
      std::filesystem::remove_all(entry->path(), left_for_the_next);
    }
  }
}

SpillClaim::~SpillClaim() {
  if (parent_ >= 0) {
    close(parent_);
  }
}

std::filesystem::path SpillClaim::NewFolder(const std::filesystem::path& parent) {
  return parent / (std::string(kPrefix) + RandomUuid() + std::string(kSuffix));
}

}  // namespace varve::engine
