#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "avro/schema.h"

/// Avro's binary encoding of values.
namespace varve::avro {

/// Throws the kIcebergInvalidMetadata for corrupt Avro data.
[[noreturn]] void FailCorrupt(std::string_view why);

/// Reads values from bytes that it does not own. It checks every read, so the bytes may be anything.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  const char* position() const { return next_; }
  size_t remaining() const { return end_ - next_; }

  int64_t ReadLong() {
    uint64_t bits = 0;
    for (int shift = 0; shift < 64 && next_ != end_; shift += 7) {
      const auto byte = static_cast<uint8_t>(*next_++);
      bits |= static_cast<uint64_t>(byte & 0x7F) << shift;
      if (byte < 0x80) {
        return static_cast<int64_t>((bits >> 1) ^ -(bits & 1));
      }
    }
    FailCorrupt("a number is cut short or too long");
  }

  std::string_view ReadFixed(uint64_t size) {
    if (size > remaining()) {
      FailCorrupt("it is cut short");
    }
    next_ += size;
    return {next_ - size, size};
  }

  std::string_view ReadBytes() { return ReadFixed(ReadLong()); }
  bool ReadBoolean() { return ReadFixed(1)[0] != 0; }
  float ReadFloat();
  double ReadDouble();

  /// Reads the start of a value of `schema`, and tells whether more follows, or else it is null.
  bool ReadPresence(const Schema& schema) {
    if (!schema.is_optional()) {
      return schema.kind != Kind::kNull;
    }
    const auto branch = static_cast<uint64_t>(ReadLong());
    if (branch > 1) {
      FailCorrupt("a union has no such branch");
    }
    return static_cast<int>(branch) != schema.null_branch;
  }

  /// The start of a run of an array's or a map's items. A count of 0 ends them.
  struct Block {
    uint64_t count = 0;
    /// Negative if the writer did not give it.
    int64_t size = -1;
  };

  Block ReadBlock();

  /// Calls `read_item` for each item of an array or a map.
  template <typename ReadItem>
  void ReadItems(ReadItem read_item) {
    for (Block block = ReadBlock(); block.count > 0; block = ReadBlock()) {
      for (uint64_t i = 0; i < block.count; ++i) {
        read_item();
      }
    }
  }

  /// Passes over a whole value of `schema`.
  void Skip(const Schema& schema) {
    if (ReadPresence(schema)) {
      SkipPresent(schema);
    }
  }

  /// The same, after ReadPresence has returned true.
  void SkipPresent(const Schema& schema);

 private:
  void SkipItems(const Schema& container, uint64_t count);
  void SkipLongs(uint64_t count);

  const char* next_;
  const char* end_;
};

/// Appends values to its bytes.
class Encoder {
 public:
  const std::string& bytes() const { return bytes_; }

  void WriteLong(int64_t value);
  void WriteFixed(std::string_view value) { bytes_ += value; }
  void WriteBytes(std::string_view value);
  void WriteBoolean(bool value) { bytes_ += static_cast<char>(value); }

  /// Starts a value of a union whose first branch is null. Returns `present`.
  bool WritePresence(bool present) {
    WriteLong(present ? 1 : 0);
    return present;
  }

  /// Writes an array of the `count` items in `items`, with its size, so that readers can skip it in one step.
  void WriteArray(int64_t count, const Encoder& items);

  void Clear() { bytes_.clear(); }

 private:
  std::string bytes_;
};

}  // namespace varve::avro
