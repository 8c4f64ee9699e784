#pragma once

// What the readers of pages share.

#include <cstdint>
#include <string_view>

namespace varve::parquet {

/// Enough for a header with the statistics that some writers put in it.
inline constexpr uint64_t kMostHeaderBytes = 4096;

/// Fails with kIcebergBadData.
[[noreturn]] void FailCorruptPage();

inline void RequireIntact(bool holds) {
  if (!holds) {
    FailCorruptPage();
  }
}

/// Fails with kNotSupported, for a page that is left to DuckDB's decoder.
void RequireSimple(bool holds);

/// Removes bytes from the front.
inline std::string_view Take(std::string_view& bytes, size_t count) {
  RequireIntact(count <= bytes.size());
  const std::string_view taken(bytes.data(), count);
  bytes.remove_prefix(count);
  return taken;
}

/// The same for a length of four bytes and as many bytes after it, which it returns.
inline std::string_view TakeSized(std::string_view& bytes) {
  uint32_t length = 0;
  Take(bytes, sizeof length).copy(reinterpret_cast<char*>(&length), sizeof length);
  return Take(bytes, length);
}

struct PageHeader {
  /// The numbers are Parquet's.
  enum Type : uint8_t { kData = 0, kDictionary = 2, kDataV2 = 3 };

  /// Reads the header that `bytes` start with. Fails with kNotSupported unless the page is of one of those types, and
  /// its values are plain or codes into a dictionary.
  explicit PageHeader(std::string_view bytes);

  /// Of the header itself.
  size_t size = 0;
  int64_t type = -1;
  uint32_t plain_size = 0;
  uint32_t stored_size = 0;
  uint32_t slots = 0;
  bool is_coded = false;

  /// Of kData: whether each kind of levels is in runs, as only the oldest writers' are not.
  bool has_definition_runs = true;
  bool has_repetition_runs = true;

  /// Of kDataV2, whose levels come first and are never compressed.
  uint32_t definition_bytes = 0;
  uint32_t repetition_bytes = 0;
  bool is_compressed = true;
};

}  // namespace varve::parquet
