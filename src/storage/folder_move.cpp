#include "storage/folder_move.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>

#include "base/error.h"
#include "storage/local_file_system.h"
#include "storage/relocation.h"

namespace varve::storage {
namespace {

std::optional<std::string_view> PathUnderLocal(const std::string& folder, std::string_view location) {
  return PathUnder("file://" + folder, location);
}

/// How many segments at the end of the path do not exist.
int CountMissing(std::filesystem::path path) {
  int missing = 0;
  for (std::error_code error; path.has_relative_path() && !std::filesystem::exists(path, error); ++missing) {
    path = path.parent_path();
  }
  return missing;
}

class MovedFileSystem final : public FileSystem {
 public:
  MovedFileSystem(std::shared_ptr<FileSystem> files, FolderMove move, std::vector<std::string> frozen)
      : files_(std::move(files)), move_(std::move(move)), frozen_(std::move(frozen)) {}

  std::string Normalize(std::string_view location) const override { return files_->Normalize(move_.Apply(location)); }
  bool IsRemote(std::string_view location) const override { return files_->IsRemote(location); }

  std::string Read(std::string_view location) override { return files_->Read(move_.Apply(location)); }
  std::unique_ptr<ReadableFile> Open(std::string_view location) override { return files_->Open(move_.Apply(location)); }
  std::vector<FileInfo> List(std::string_view folder) override { return files_->List(move_.Apply(folder)); }

  std::unique_ptr<WritableFile> Create(std::string_view location) override {
    if (const std::string now = move_.Apply(location); now != location || IsFrozen(now)) {
      Refuse(now);
    }
    return files_->Create(location);
  }

  void Remove(std::span<const std::string> locations) override {
    std::vector<std::string> now;
    now.reserve(locations.size());
    for (const std::string& location : locations) {
      if (IsFrozen(now.emplace_back(move_.Apply(location)))) {
        Refuse(now.back());
      }
    }
    files_->Remove(now);
  }

  void MakeDurable(std::span<const std::string> locations) override { files_->MakeDurable(locations); }

 private:
  bool IsFrozen(std::string_view location) const {
    return std::ranges::any_of(frozen_, [&](const auto& folder) { return PathUnder(folder, location).has_value(); });
  }

  [[noreturn]] void Refuse(std::string_view location) const {
    Fail(ErrorKind::kNotSupported,
         "Cannot change {}: the warehouse has moved to {}, and this table could not be relocated. `varve relocate` "
         "tries again, and says what is in the way",
         location, move_.root);
  }

  std::shared_ptr<FileSystem> files_;
  FolderMove move_;
  std::vector<std::string> frozen_;
};

}  // namespace

std::string FolderMove::Apply(std::string_view location) const {
  struct Reading {
    size_t root_size;
    std::string_view rest;
  };
  std::vector<Reading> readings;
  const auto add = [&](const std::string& folder) {
    if (const std::optional<std::string_view> rest = PathUnderLocal(folder, location)) {
      readings.push_back({folder.size(), *rest});
    }
  };
  std::ranges::for_each(former_roots, add);
  if (readings.empty()) {
    return std::string(location);
  }
  add(root);

  // If one root holds another, as after a move from /lake to /lake/iceberg, only what is on the disk can tell.
  std::ranges::sort(readings, std::greater(), &Reading::root_size);
  Reading best = readings.front();
  int fewest = readings.size() == 1 ? 0 : CountMissing(root + std::string(best.rest));
  for (size_t i = 1; i < readings.size() && fewest > 0; ++i) {
    if (const int missing = CountMissing(root + std::string(readings[i].rest)); missing < fewest) {
      best = readings[i];
      fewest = missing;
    }
  }
  const size_t end = best.rest.data() - location.data();
  return fmt::format("{}{}{}", location.substr(0, end - best.root_size), root, location.substr(end));
}

bool FolderMove::Holds(std::string_view folder) const {
  if (!PathUnderLocal(root, folder)) {
    return false;
  }
  std::error_code error;
  const std::string real_root = std::filesystem::canonical(root, error);
  return !error && PathUnderLocal(real_root, std::filesystem::weakly_canonical(LocalPath(folder), error).string());
}

std::shared_ptr<FileSystem> MakeMovedFileSystem(std::shared_ptr<FileSystem> files, FolderMove move,
                                                std::vector<std::string> frozen) {
  return std::make_shared<MovedFileSystem>(std::move(files), std::move(move), std::move(frozen));
}

}  // namespace varve::storage
