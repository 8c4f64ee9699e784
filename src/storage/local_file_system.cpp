#include "storage/local_file_system.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/parallel.h"

namespace varve::storage {
namespace {

constexpr std::string_view kScheme = "file://";
constexpr size_t kMaxRememberedFolders = 10'000;
constexpr uint64_t kMaxWholeFileBytes = uint64_t{1} << 30;
constexpr uint64_t kWriteBackBytes = uint64_t{8} << 20;

/// A sync mostly waits, and the disk serves those that wait together with one flush.
constexpr size_t kMaxSyncThreads = 16;
constexpr size_t kSyncsPerThread = 2;

[[noreturn]] void FailOn(std::string_view action, std::string_view path, int code = errno) {
  Fail(code == ENOENT ? ErrorKind::kFileNotFound : ErrorKind::kIcebergFilesystemError, "Cannot {} {}: {}", action, path,
       std::generic_category().message(code));
}

std::string ParentOf(const std::string& path) { return path.substr(0, std::max<size_t>(path.rfind('/'), 1)); }

class Descriptor {
 public:
  Descriptor(std::string path, int flags) : path_(std::move(path)), fd_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
    if (fd_ < 0) {
      FailOn((flags & O_CREAT) != 0 ? "create" : "open", path_);
    }
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (is_open()) {
      close(fd_);
    }
  }

  int fd() const { return fd_; }
  bool is_open() const { return fd_ >= 0; }
  const std::string& path() const { return path_; }

  void Close() {
    if (close(std::exchange(fd_, -1)) != 0) {
      FailOn("write", path_);
    }
  }

  void Sync() const {
    if (fsync(fd_) != 0) {
      FailOn("sync", path_);
    }
  }

 private:
  std::string path_;
  int fd_;
};

class LocalReadableFile final : public ReadableFile {
 public:
  // O_NONBLOCK keeps a named pipe from hanging us before we can refuse it.
  explicit LocalReadableFile(std::string path) : file_(std::move(path), O_RDONLY | O_NONBLOCK) {
    struct stat status{};
    if (fstat(file_.fd(), &status) != 0) {
      FailOn("read", file_.path());
    }
    if (!S_ISREG(status.st_mode)) {
      Fail(ErrorKind::kIcebergFilesystemError, "Cannot read {}: It is not a regular file", file_.path());
    }
    size_ = status.st_size;
  }

  uint64_t size() const override { return size_; }

  void Read(uint64_t offset, std::span<char> buffer) const override {
    while (!buffer.empty()) {
      const ssize_t count = TEMP_FAILURE_RETRY(pread(file_.fd(), buffer.data(), buffer.size(), offset));
      if (count < 0) {
        FailOn("read", file_.path());
      }
      if (count == 0) {
        Fail(ErrorKind::kIcebergFilesystemError, "Cannot read {}: It has no byte at offset {}", file_.path(), offset);
      }
      offset += count;
      buffer = buffer.subspan(count);
    }
  }

 private:
  Descriptor file_;
  uint64_t size_ = 0;
};

class LocalWritableFile final : public WritableFile {
 public:
  explicit LocalWritableFile(std::string path) : file_(std::move(path), O_WRONLY | O_CREAT | O_EXCL) {}
  ~LocalWritableFile() override {
    if (!complete_) {
      unlink(file_.path().c_str());
    }
  }

  void Append(std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = TEMP_FAILURE_RETRY(write(file_.fd(), bytes.data(), bytes.size()));
      if (count < 0) {
        FailOn("write", file_.path());
      }
      bytes.remove_prefix(count);
      size_ += count;
    }
    // Only a hint: the disk takes a large file's start while we make the rest.
    if (const uint64_t end = size_ / kWriteBackBytes * kWriteBackBytes; end > written_back_) {
      sync_file_range(file_.fd(), written_back_, end - written_back_, SYNC_FILE_RANGE_WRITE);
      written_back_ = end;
    }
  }

  void Close() override {
    // Only a hint: the disk starts on this file while we make the next, and MakeDurable finds little left to wait for.
    sync_file_range(file_.fd(), 0, 0, SYNC_FILE_RANGE_WRITE);
    file_.Close();
    complete_ = true;
  }

 private:
  Descriptor file_;
  uint64_t size_ = 0;
  uint64_t written_back_ = 0;
  bool complete_ = false;
};

class LocalFileSystem final : public FileSystem {
 public:
  std::string Normalize(std::string_view location) const override {
    return std::string(kScheme) + NormalPath(location);
  }

  std::string Read(std::string_view location) override {
    const LocalReadableFile file(LocalPath(location));
    if (file.size() > kMaxWholeFileBytes) {
      Fail(ErrorKind::kIcebergFilesystemError, "Cannot read {}: a file of metadata may have at most 1 GiB", location);
    }
    // A JSON parser wants room after the text, and would otherwise copy it all.
    constexpr size_t kRoomAfter = 64;
    std::string bytes;
    bytes.reserve(file.size() + kRoomAfter);
    bytes.resize(file.size());
    file.Read(0, bytes);
    return bytes;
  }

  std::unique_ptr<ReadableFile> Open(std::string_view location) override {
    return std::make_unique<LocalReadableFile>(LocalPath(location));
  }

  std::unique_ptr<WritableFile> Create(std::string_view location) override {
    std::string path = LocalPath(location);
    MakeFolder(ParentOf(path));
    return std::make_unique<LocalWritableFile>(std::move(path));
  }

  std::vector<FileInfo> List(std::string_view folder) override {
    std::vector<FileInfo> files;
    ListInto(NormalPath(folder), files);
    std::ranges::sort(files, {}, &FileInfo::location);
    return files;
  }

  void Remove(std::span<const std::string> locations) override {
    std::optional<Error> first_failure;
    for (const std::string& location : locations) {
      try {
        const std::string path = LocalPath(location);
        if (unlink(path.c_str()) != 0 && errno != ENOENT) {
          FailOn("remove", path);
        }
      } catch (const Error& error) {
        first_failure = first_failure.value_or(error);
      }
    }
    if (first_failure) {
      throw Error(*first_failure);
    }
  }

  void MakeDurable(std::span<const std::string> locations) override {
    std::vector<std::string> paths;
    std::set<std::string> folders;
    for (const std::string& location : locations) {
      folders.insert(ParentOf(paths.emplace_back(LocalPath(location))));
    }
    const std::set<std::string> unanchored = UnanchoredAncestry(folders);
    for (const std::string& folder : unanchored) {
      // Nobody with our rights can have added to a folder that we may not write, and we cannot sync one unread.
      if (std::string parent = ParentOf(folder);
          access(parent.c_str(), R_OK | W_OK) == 0 || (errno != EACCES && errno != EPERM && errno != EROFS)) {
        folders.insert(std::move(parent));
      }
    }
    paths.insert(paths.end(), folders.begin(), folders.end());
    ParallelFor(
        paths.size(), [&](size_t i) { Descriptor(paths[i], O_RDONLY).Sync(); },
        std::min(paths.size() / kSyncsPerThread, kMaxSyncThreads));
    const std::scoped_lock lock(mutex_);
    if (anchored_.size() > kMaxRememberedFolders) {
      anchored_.clear();
    }
    anchored_.insert(unanchored.begin(), unanchored.end());
  }

 private:
  static std::string NormalPath(std::string_view location) {
    std::string path = LocalPath(location);
    if (path.contains("//") || path.contains("/.")) {
      path = std::filesystem::path(path).lexically_normal().string();
    }
    while (path.size() > 1 && path.ends_with('/')) {
      path.pop_back();
    }
    return path;
  }

  static void ListInto(const std::string& folder, std::vector<FileInfo>& files) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      const std::string& path = entry->path().native();
      struct stat status{};
      if (lstat(path.c_str(), &status) != 0 && errno != ENOENT) {
        FailOn("list", path);
      }
      if (S_ISDIR(status.st_mode)) {
        ListInto(path, files);
      } else if (S_ISREG(status.st_mode)) {
        files.push_back({.location = std::string(kScheme) + path,
                         .size = static_cast<uint64_t>(status.st_size),
                         .modified_ms = (status.st_mtim.tv_sec * 1000) + (status.st_mtim.tv_nsec / 1'000'000)});
      }
    }
    if (error && error.value() != ENOENT) {
      FailOn("list", folder, error.value());
    }
  }

  void MakeFolder(const std::string& folder) {
    if (access(folder.c_str(), F_OK) == 0) {
      return;
    }
    if (errno != ENOENT) {
      FailOn("create", folder);
    }
    MakeFolder(ParentOf(folder));
    if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) {
      FailOn("create", folder);
    }
    const std::scoped_lock lock(mutex_);
    anchored_.erase(folder);
  }

  /// Those of `folders` and their ancestors that are not known to be anchored. Another process may have made any.
  std::set<std::string> UnanchoredAncestry(const std::set<std::string>& folders) {
    const std::scoped_lock lock(mutex_);
    std::set<std::string> unanchored;
    for (std::string folder : folders) {
      while (folder != "/" && !anchored_.contains(folder) && unanchored.insert(folder).second) {
        folder = ParentOf(folder);
      }
    }
    return unanchored;
  }

  std::mutex mutex_;
  /// Folders whose whole path from the root is on the disk.
  std::set<std::string> anchored_;
};

}  // namespace

std::shared_ptr<FileSystem> MakeLocalFileSystem() { return std::make_shared<LocalFileSystem>(); }

std::string LocalPath(std::string_view location) {
  std::string_view path = location;
  if (path.starts_with(kScheme)) {
    path.remove_prefix(kScheme.size());
  } else if (path.starts_with("file:")) {
    path.remove_prefix(path.find(':') + 1);
  } else if (const size_t colon = path.find(":/"); colon != std::string_view::npos && colon < path.find('/')) {
    Fail(ErrorKind::kNotSupported, "Storage scheme '{}' is not supported: {}", path.substr(0, colon), location);
  }
  if (!path.starts_with('/') || path.contains('\0')) {
    Fail(ErrorKind::kNotSupported, "Location is not an absolute path on this machine: {}", location);
  }
  return std::string(path);
}

}  // namespace varve::storage
