#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/ids.h"

namespace varve {

/// An empty folder that lasts as long as this object.
class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directory(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / ("varve-test-" + RandomUuid());
};

}  // namespace varve
