#include "table/lock_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/error.h"

namespace varve::table {
namespace {

struct flock Range(int type, Flag flag, uint64_t first, uint64_t count = 1) {
  struct flock range{};
  range.l_type = static_cast<int16_t>(type);
  range.l_start = static_cast<off_t>((std::to_underlying(flag) * LockFile::kNumbers) + (first % LockFile::kNumbers));
  range.l_len = static_cast<off_t>(count);
  return range;
}

bool Lock(int fd, int command, struct flock range) { return TEMP_FAILURE_RETRY(fcntl(fd, command, &range)) == 0; }

}  // namespace

LockFile::LockFile(std::filesystem::path path)
    : path_(std::move(path)), fd_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)), writable_(fd_ >= 0) {
  if (!writable_) {
    Require(errno == EACCES || errno == EPERM || errno == EROFS || errno == ENOSPC || errno == EDQUOT);
    fd_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  }
}

LockFile::~LockFile() {
  if (fd_ >= 0) {
    // Closing is not enough if the program has forked meanwhile.
    Lock(fd_, F_OFD_SETLK, Range(F_UNLCK, Flag{}, 0, 0));
    close(fd_);
  }
}

void LockFile::Raise(Flag flag, uint64_t number) {
  Require(fd_ < 0 || Lock(fd_, F_OFD_SETLK, Range(F_RDLCK, flag, number)));
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes what the handle holds.
void LockFile::Lower(Flag flag, uint64_t number) noexcept {
  if (fd_ >= 0) {
    Lock(fd_, F_OFD_SETLK, Range(F_UNLCK, flag, number));
  }
}

bool LockFile::IsRaised(Flag flag, uint64_t number) const {
  return LowestRaised(flag, number % kNumbers, (number % kNumbers) + 1).has_value();
}

std::optional<uint64_t> LockFile::LowestRaised(Flag flag, uint64_t first, uint64_t end) const {
  std::optional<uint64_t> lowest;
  while (fd_ >= 0 && first < end) {
    struct flock range = Range(F_WRLCK, flag, first, end - first);
    const off_t start = range.l_start;
    Require(fcntl(fd_, F_OFD_GETLK, &range) == 0);
    if (range.l_type == F_UNLCK) {
      break;
    }
    lowest = end = first + std::max<off_t>(range.l_start - start, 0);
  }
  return lowest;
}

void LockFile::Edit(const std::function<void()>& edit) {
  if (!writable_) {
    return;
  }
  Require(Lock(fd_, F_OFD_SETLKW, Range(F_WRLCK, Flag::kEditing, 0)));
  try {
    edit();
  } catch (...) {
    Lower(Flag::kEditing);
    throw;
  }
  Lower(Flag::kEditing);
}

uint64_t LockFile::size() const {
  struct stat status{};
  Require(fd_ < 0 || fstat(fd_, &status) == 0);
  return status.st_size;
}

void LockFile::Read(uint64_t offset, std::span<std::byte> bytes) const {
  for (ssize_t count = 1; fd_ >= 0 && count > 0 && !bytes.empty(); offset += count, bytes = bytes.subspan(count)) {
    count = TEMP_FAILURE_RETRY(pread(fd_, bytes.data(), bytes.size(), offset));
    Require(count >= 0);
  }
}

void LockFile::Write(uint64_t offset, std::span<const std::byte> bytes) {
  for (ssize_t count = 0; !bytes.empty(); offset += count, bytes = bytes.subspan(count)) {
    count = TEMP_FAILURE_RETRY(pwrite(fd_, bytes.data(), bytes.size(), offset));
    Require(count >= 0);
  }
}

void LockFile::Truncate(uint64_t size) { Require(ftruncate(fd_, static_cast<off_t>(size)) == 0); }

void LockFile::Require(bool succeeded) const {
  if (!succeeded) {
    const std::string cause = std::generic_category().message(errno);
    Fail(ErrorKind::kIcebergFilesystemError, "Cannot use {}: {}", path_.string(), cause);
  }
}

uint64_t NumberFor(std::string_view name, std::string_view part) {
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a.
  for (const std::string_view text : {name, std::string_view("/"), part}) {
    for (const char c : text) {
      hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
    }
  }
  return hash;
}

}  // namespace varve::table
