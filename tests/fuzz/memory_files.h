#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "storage/file_system.h"

namespace varve::fuzz {

class MemoryFile : public storage::ReadableFile {
 public:
  explicit MemoryFile(std::string_view bytes) : bytes_(bytes) {}

  uint64_t size() const override { return bytes_.size(); }

  void Read(uint64_t offset, std::span<char> buffer) const override {
    Check(offset <= size() && buffer.size() <= size() - offset, "a parser reads within its file");
    bytes_.copy(buffer.data(), buffer.size(), offset);
  }

 private:
  std::string_view bytes_;
};

/// Just enough of a file system to read and write whole files.
class MemoryFiles : public storage::FileSystem {
 public:
  std::string Normalize(std::string_view location) const override { return std::string(location); }
  std::string Read(std::string_view location) override { return At(location); }

  std::unique_ptr<storage::ReadableFile> Open(std::string_view location) override {
    return std::make_unique<MemoryFile>(At(location));
  }

  std::unique_ptr<storage::WritableFile> Create(std::string_view location) override {
    return std::make_unique<Writer>(files_[std::string(location)]);
  }

  std::vector<storage::FileInfo> List(std::string_view /*folder*/) override { Bug("a parser lists no files"); }
  void Remove(std::span<const std::string> /*locations*/) override { Bug("a parser removes no files"); }
  void MakeDurable(std::span<const std::string> /*locations*/) override {}

 private:
  struct Writer : storage::WritableFile {
    explicit Writer(std::string& target) : file(target) {}
    void Append(std::string_view bytes) override { file += bytes; }
    void Close() override {}

    std::string& file;
  };

  const std::string& At(std::string_view location) const {
    const auto file = files_.find(location);
    if (file == files_.end()) {
      Fail(ErrorKind::kFileNotFound, "There is no {}", location);
    }
    return file->second;
  }

  std::map<std::string, std::string, std::less<>> files_;
};

}  // namespace varve::fuzz
