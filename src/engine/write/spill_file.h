#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

namespace varve::engine {

/// A temporary file that has no name, and so goes with the process however that ends. Thread-safe.
class SpillFile {
 public:
  /// `prefix` is the start of the path under which it is made.
  explicit SpillFile(const std::string& prefix);
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile();

  /// Returns where the bytes are.
  uint64_t Append(std::string_view bytes);
  std::string Read(uint64_t offset, size_t size) const;

 private:
  std::string path_;
  int descriptor_;
  std::atomic<uint64_t> size_ = 0;
};

}  // namespace varve::engine
