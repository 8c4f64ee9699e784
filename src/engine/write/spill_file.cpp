#include "engine/write/spill_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/error.h"

namespace varve::engine {
namespace {

[[noreturn]] void FailOn(std::string_view action, const std::string& path, int code = errno) {
  Fail(ErrorKind::kIcebergFilesystemError, "Cannot {} the spill file {}: {}", action, path,
       std::generic_category().message(code));
}

}  // namespace

SpillFile::SpillFile(const std::string& prefix)
    : path_(prefix + "-XXXXXX"), descriptor_(mkostemp(path_.data(), O_CLOEXEC)) {
  if (descriptor_ < 0) {
    FailOn("create", path_);
  }
  unlink(path_.c_str());
}

SpillFile::~SpillFile() { close(descriptor_); }

uint64_t SpillFile::Append(std::string_view bytes) {
  const uint64_t start = size_.fetch_add(bytes.size());
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(pwrite(descriptor_, &bytes[done], bytes.size() - done, start + done));
    if (count < 0) {
      FailOn("write", path_);
    }
    done += count;
  }
  return start;
}

std::string SpillFile::Read(uint64_t offset, size_t size) const {
  std::string bytes(size, '\0');
  for (size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor_, &bytes[done], size - done, offset + done));
    if (count <= 0) {
      FailOn("read", path_, count < 0 ? errno : EIO);
    }
    done += count;
  }
  return bytes;
}

}  // namespace varve::engine
