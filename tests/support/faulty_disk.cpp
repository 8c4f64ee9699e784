// Preloaded into the real program, this stands between it and the C library for all files under $FAULTY_DISK, SQLite's
// too. It fails the call that the file $FAULTY_PLAN picks, and with $FAULTY_TRACE it reports each call on stderr, in
// order with the program's own messages. tests/python/faults/ drives it.

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>

namespace {

enum class Kind : uint8_t { kNone, kErrorOnce, kErrorsFromThen, kFullDisk, kShortTransfer };

/// Shared with the test, which may change it between statements.
struct Plan {
  int64_t kind;
  /// Counts down the calls to which the kind can happen. The fault strikes at zero.
  int64_t calls_left;
};

enum Trait : uint8_t { kNeedsSpace = 1, kTransfers = 2 };

struct Disk {
  Disk() {
    const char* folder = std::getenv("FAULTY_DISK");
    const char* plan_file = std::getenv("FAULTY_PLAN");
    if (folder == nullptr || plan_file == nullptr) {
      std::abort();
    }
    root = folder;
    const auto file = static_cast<int>(syscall(SYS_openat, AT_FDCWD, plan_file, O_RDWR | O_CLOEXEC));
    plan = static_cast<Plan*>(mmap(nullptr, sizeof(Plan), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  }

  std::string root;
  Plan* plan;
  bool traces = std::getenv("FAULTY_TRACE") != nullptr;
  std::mutex mutex;
};

Disk& TheDisk() {
  static Disk& disk = *new Disk();  // Files are closed after static objects have gone.
  return disk;
}

std::string PathOf(int descriptor) {
  std::string path(PATH_MAX, '\0');
  const std::string link = descriptor == AT_FDCWD ? "/proc/self/cwd" : "/proc/self/fd/" + std::to_string(descriptor);
  path.resize(std::max<ssize_t>(readlink(link.c_str(), path.data(), path.size()), 0));
  return path;
}

std::string PathOf(const char* path, int folder = AT_FDCWD) {
  return path[0] == '/' ? path : PathOf(folder) + "/" + path;
}

std::string Hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) {
    text += {kDigits[byte / 16], kDigits[byte % 16]};
  }
  return text;
}

/// One call of the C library. Those on the faulty disk take turns, so that the trace has them in their true order.
class Call {
 public:
  Call(std::string_view name, std::string path, int traits = 0) : path_(std::move(path)) {
    Disk& disk = TheDisk();
    if (!(path_ + "/").starts_with(disk.root + "/")) {
      return;
    }
    lock_ = std::unique_lock(disk.mutex);
    const auto kind = static_cast<Kind>(disk.plan->kind);
    const int needed = kind == Kind::kFullDisk ? kNeedsSpace : kind == Kind::kShortTransfer ? kTransfers : 0;
    if (kind == Kind::kNone || (traits & needed) != needed) {
      return;
    }
    const int64_t left = --disk.plan->calls_left;
    // A disk fills up in the middle of a write.
    is_short_ =
        kind == Kind::kShortTransfer ? left <= 0 : kind == Kind::kFullDisk && left == 0 && (traits & kTransfers) != 0;
    if (!is_short_ && kind != Kind::kShortTransfer && (kind == Kind::kErrorOnce ? left == 0 : left <= 0)) {
      error_ = kind == Kind::kFullDisk ? ENOSPC : EIO;
    }
    Trace(left == 0 ? "fault" : "call", 0, name);
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  bool is_watched() const { return lock_.owns_lock(); }

  /// If so, it sets errno.
  bool Fails() const {
    errno = error_ != 0 ? error_ : errno;
    return error_ != 0;
  }

  size_t Allowed(size_t size) const { return is_short_ ? (size + 1) / 2 : size; }

  void Trace(std::string_view event, int64_t number = 0, std::string_view bytes = {}) const {
    if (is_watched() && TheDisk().traces) {
      const std::string line =
          "@disk " + std::string(event) + " " + Hex(path_) + " " + std::to_string(number) + " " + Hex(bytes) + "\n";
      syscall(SYS_write, STDERR_FILENO, line.data(), line.size());
    }
  }

  /// Makes the system call unless it is to fail, and traces `event` if it succeeds.
  template <typename... Arguments>
  int Change(std::string_view event, int64_t number, std::string_view bytes, long call, Arguments... arguments) const {
    if (Fails() || syscall(call, arguments...) != 0) {
      return -1;
    }
    Trace(event, number, bytes);
    return 0;
  }

 private:
  std::string path_;
  std::unique_lock<std::mutex> lock_;
  int error_ = 0;
  bool is_short_ = false;
};

int Open(int folder, const char* path, int flags, int mode) {
  const bool creates = (flags & O_CREAT) != 0 && syscall(SYS_faccessat, folder, path, F_OK) != 0;
  const Call call("open", PathOf(path, folder), creates ? kNeedsSpace : 0);
  const int descriptor = call.Fails() ? -1 : static_cast<int>(syscall(SYS_openat, folder, path, flags, mode));
  if (descriptor >= 0 && (creates || (flags & O_TRUNC) != 0)) {
    call.Trace(creates ? "create" : "truncate");
  }
  return descriptor;
}

/// With no offset, at the file's own.
ssize_t Write(int descriptor, const char* bytes, size_t size, off_t offset = -1) {
  const Call call("write", PathOf(descriptor), kNeedsSpace | kTransfers);
  if (call.Fails()) {
    return -1;
  }
  const ssize_t count = syscall(offset < 0 ? SYS_write : SYS_pwrite64, descriptor, bytes, call.Allowed(size), offset);
  if (count > 0 && call.is_watched()) {
    call.Trace("write", offset < 0 ? lseek(descriptor, 0, SEEK_CUR) - count : offset,
               {bytes, static_cast<size_t>(count)});
  }
  return count;
}

ssize_t WritePieces(int descriptor, const iovec* pieces, int count) {
  std::string bytes;
  for (int i = 0; i < count; ++i) {
    bytes.append(static_cast<const char*>(pieces[i].iov_base), pieces[i].iov_len);
  }
  return Write(descriptor, bytes.data(), bytes.size());
}

ssize_t Read(int descriptor, char* bytes, size_t size, off_t offset = -1) {
  const Call call("read", PathOf(descriptor), kTransfers);
  return call.Fails() ? -1
                      : syscall(offset < 0 ? SYS_read : SYS_pread64, descriptor, bytes, call.Allowed(size), offset);
}

int Sync(int descriptor) {
  return Call("sync", PathOf(descriptor), kNeedsSpace).Change("sync", 0, {}, SYS_fsync, descriptor);
}

/// As on Linux, the descriptor is closed whatever the result.
int Close(int descriptor) {
  const bool was_written = (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
  const Call call("close", was_written ? PathOf(descriptor) : "");
  return syscall(SYS_close, descriptor) != 0 || call.Fails() ? -1 : 0;
}

int Remove(int folder, const char* path, int flags) {
  return Call("remove", PathOf(path, folder)).Change("remove", 0, {}, SYS_unlinkat, folder, path, flags);
}

int RemoveEither(const char* path) {
  const int result = Remove(AT_FDCWD, path, 0);
  return result != 0 && errno == EISDIR ? Remove(AT_FDCWD, path, AT_REMOVEDIR) : result;
}

int Rename(const char* from, const char* to) {
  return Call("rename", PathOf(from)).Change("rename", 0, PathOf(to), SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}

int MakeFolder(const char* path, int mode) {
  return Call("mkdir", PathOf(path), kNeedsSpace).Change("mkdir", 0, {}, SYS_mkdirat, AT_FDCWD, path, mode);
}

int Truncate(int descriptor, off_t size) {
  return Call("truncate", PathOf(descriptor)).Change("truncate", size, {}, SYS_ftruncate, descriptor, size);
}

int Truncate(const char* path, off_t size) {
  return Call("truncate", PathOf(path)).Change("truncate", size, {}, SYS_truncate, path, size);
}

int Access(const char* path, int mode) {
  return Call("access", PathOf(path)).Fails() ? -1 : static_cast<int>(syscall(SYS_faccessat, AT_FDCWD, path, mode));
}

int Stat(const char* path, void* status, int flags) {
  const Call call("stat", PathOf(path));
  return call.Fails() ? -1 : static_cast<int>(syscall(SYS_newfstatat, AT_FDCWD, path, status, flags));
}

int Stat(int descriptor, void* status) {
  return Call("stat", PathOf(descriptor)).Fails() ? -1 : static_cast<int>(syscall(SYS_fstat, descriptor, status));
}

dirent* NextEntry(DIR* folder) {
  static const auto kNext = reinterpret_cast<dirent* (*)(DIR*)>(dlsym(RTLD_NEXT, "readdir"));
  return Call("readdir", PathOf(dirfd(folder))).Fails() ? nullptr : kNext(folder);
}

}  // namespace

// The label gives a function the C library's symbol, without a clash with the declaration in that library's headers.
#define STAND_IN(symbol, Result, parameters, call)                               \
  [[gnu::visibility("default")]] Result StandIn##symbol parameters asm(#symbol); \
  Result StandIn##symbol parameters { return call; }
#define STAND_IN_64(symbol, Result, parameters, call) \
  STAND_IN(symbol, Result, parameters, call) STAND_IN(symbol##64, Result, parameters, call)

// clang-format off
STAND_IN_64(open, int, (const char* path, int flags, int mode), Open(AT_FDCWD, path, flags, mode))
STAND_IN_64(openat, int, (int folder, const char* path, int flags, int mode), Open(folder, path, flags, mode))
STAND_IN(write, ssize_t, (int file, const char* bytes, size_t size), Write(file, bytes, size))
STAND_IN_64(pwrite, ssize_t, (int file, const char* bytes, size_t size, off_t at), Write(file, bytes, size, at))
STAND_IN(writev, ssize_t, (int file, const iovec* pieces, int count), WritePieces(file, pieces, count))
STAND_IN(read, ssize_t, (int file, char* bytes, size_t size), Read(file, bytes, size))
STAND_IN_64(pread, ssize_t, (int file, char* bytes, size_t size, off_t at), Read(file, bytes, size, at))
STAND_IN(fsync, int, (int file), Sync(file))
STAND_IN(fdatasync, int, (int file), Sync(file))
STAND_IN(close, int, (int file), Close(file))
STAND_IN(unlink, int, (const char* path), Remove(AT_FDCWD, path, 0))
STAND_IN(unlinkat, int, (int folder, const char* path, int flags), Remove(folder, path, flags))
STAND_IN(rmdir, int, (const char* path), Remove(AT_FDCWD, path, AT_REMOVEDIR))
STAND_IN(remove, int, (const char* path), RemoveEither(path))
STAND_IN(rename, int, (const char* from, const char* to), Rename(from, to))
STAND_IN(mkdir, int, (const char* path, int mode), MakeFolder(path, mode))
STAND_IN_64(ftruncate, int, (int file, off_t size), Truncate(file, size))
STAND_IN_64(truncate, int, (const char* path, off_t size), Truncate(path, size))
STAND_IN(access, int, (const char* path, int mode), Access(path, mode))
STAND_IN_64(stat, int, (const char* path, void* status), Stat(path, status, 0))
STAND_IN_64(lstat, int, (const char* path, void* status), Stat(path, status, AT_SYMLINK_NOFOLLOW))
STAND_IN_64(fstat, int, (int file, void* status), Stat(file, status))
// What programs that were built for glibc before 2.33 call instead.
STAND_IN_64(__xstat, int, (int /*version*/, const char* path, void* status), Stat(path, status, 0))
STAND_IN_64(__lxstat, int, (int /*version*/, const char* path, void* status), Stat(path, status, AT_SYMLINK_NOFOLLOW))
STAND_IN_64(__fxstat, int, (int /*version*/, int file, void* status), Stat(file, status))
STAND_IN_64(readdir, dirent*, (DIR* folder), NextEntry(folder))
// clang-format on
