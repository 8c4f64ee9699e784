#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

namespace varve::table {

/// What a statement can tell the others on its warehouse. Each goes with a number.
enum class Flag : uint8_t {
  /// Taken by one at a time, to change the file's bytes.
  kEditing,
  /// Needs the entries of the SerialOrder from this serial number on.
  kWatching,
  /// Will write what it reads elsewhere, and is committing that.
  kLoading,
  kCommittingLoad,
  /// Has this place in a table's queue.
  kQueued,
  /// Reads a snapshot.
  kReading,
  /// Writes files with this signature.
  kWriting,
  /// Writes a table's metadata file of some version.
  kCommitting,
};

/// One statement's handle on the file that all statements on a warehouse share. A flag is a lock on one byte far beyond
/// the file's end, so the system lowers it when the process dies, and no clock is involved.
///
/// If the file cannot be opened, as on a read-only disk, flags do nothing and it reads as empty.
class LockFile {
 public:
  static constexpr int kNumberBits = 59;
  static constexpr uint64_t kNumbers = uint64_t{1} << kNumberBits;

  LockFile() = default;
  explicit LockFile(std::filesystem::path path);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

  /// Numbers count modulo kNumbers. Any number of handles may raise the same flag.
  void Raise(Flag flag, uint64_t number = 0);
  void Lower(Flag flag, uint64_t number = 0) noexcept;

  /// These two see the flags of other handles only. The second looks from `first` up to, but not at, `end`.
  bool IsRaised(Flag flag, uint64_t number = 0) const;
  std::optional<uint64_t> LowestRaised(Flag flag, uint64_t first = 0, uint64_t end = kNumbers) const;

  /// Runs `edit`, which must be brief, while no other handle edits. Does nothing if the file cannot be written.
  void Edit(const std::function<void()>& edit);

  uint64_t size() const;
  /// Leaves as it is what lies beyond the file's end.
  void Read(uint64_t offset, std::span<std::byte> bytes) const;
  void Write(uint64_t offset, std::span<const std::byte> bytes);
  void Truncate(uint64_t size);

 private:
  void Require(bool succeeded) const;

  std::filesystem::path path_;
  int fd_ = -1;
  bool writable_ = false;
};

/// The same in every process.
uint64_t NumberFor(std::string_view name, std::string_view part = "");

}  // namespace varve::table
