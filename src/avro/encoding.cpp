#include "avro/encoding.h"

#include <bit>
#include <cstring>

#include "base/error.h"

namespace varve::avro {
namespace {

static_assert(std::endian::native == std::endian::little);

template <typename T>
T Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Whether `item` is a record of a plain integer and one other plain value, as the entries of metrics are.
bool IsKeyedByInteger(const Schema& item) {
  return item.kind == Kind::kRecord && !item.is_optional() && item.children.size() == 2 &&
         item.children[0].is_integer() && !item.children[0].is_optional() && !item.children[1].is_optional();
}

}  // namespace

void FailCorrupt(std::string_view why) { Fail(ErrorKind::kIcebergInvalidMetadata, "{}", why); }

float Decoder::ReadFloat() { return Load<float>(ReadFixed(sizeof(float)).data()); }
double Decoder::ReadDouble() { return Load<double>(ReadFixed(sizeof(double)).data()); }

Decoder::Block Decoder::ReadBlock() {
  const int64_t count = ReadLong();
  Block block{.count = static_cast<uint64_t>(count)};
  if (count < 0) {
    block = {.count = -block.count, .size = ReadLong()};
  }
  if (block.count > remaining()) {
    FailCorrupt("an array has more items than bytes");
  }
  return block;
}

void Decoder::SkipPresent(const Schema& schema) {
  switch (schema.kind) {
    case Kind::kNull:
      break;
    case Kind::kBoolean:
      ReadBoolean();
      break;
    case Kind::kInt:
    case Kind::kLong:
      ReadLong();
      break;
    case Kind::kFloat:
      ReadFloat();
      break;
    case Kind::kDouble:
      ReadDouble();
      break;
    case Kind::kBytes:
      ReadBytes();
      break;
    case Kind::kFixed:
      ReadFixed(schema.size);
      break;
    case Kind::kRecord:
      for (const Schema& field : schema.children) {
        Skip(field);
      }
      break;
    case Kind::kArray:
    case Kind::kMap:
      for (Block block = ReadBlock(); block.count > 0; block = ReadBlock()) {
        if (block.size >= 0) {
          ReadFixed(block.size);
        } else {
          SkipItems(schema, block.count);
        }
      }
      break;
  }
}

void Decoder::SkipItems(const Schema& container, uint64_t count) {
  const Schema& item = container.children[0];
  // Metrics are most of a manifest, so their two shapes have loops of their own.
  const bool is_metric = container.kind == Kind::kArray && IsKeyedByInteger(item);
  if (is_metric && item.children[1].is_integer()) {
    SkipLongs(2 * count);
    return;
  }
  if (is_metric && item.children[1].kind == Kind::kBytes) {
    for (; count > 0; --count) {
      ReadLong();
      ReadBytes();
    }
    return;
  }
  for (; count > 0; --count) {
    const char* start = next_;
    if (container.kind == Kind::kMap) {
      ReadBytes();
    }
    Skip(item);
    if (next_ == start) {
      FailCorrupt("an array has items that take no bytes");
    }
  }
}

void Decoder::SkipLongs(uint64_t count) {
  // Each number ends at a byte whose top bit is clear, so a word holds the ends of at most 8.
  constexpr uint64_t kLowBits = 0x0101010101010101;
  while (count >= sizeof(uint64_t) && remaining() >= sizeof(uint64_t)) {
    count -= (((~Load<uint64_t>(next_) >> 7) & kLowBits) * kLowBits) >> 56;
    next_ += sizeof(uint64_t);
  }
  for (; count > 0; --count) {
    ReadLong();
  }
}

void Encoder::WriteLong(int64_t value) {
  uint64_t bits = (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
  for (; bits >= 0x80; bits >>= 7) {
    bytes_ += static_cast<char>(bits | 0x80);
  }
  bytes_ += static_cast<char>(bits);
}

void Encoder::WriteBytes(std::string_view value) {
  WriteLong(std::ssize(value));
  WriteFixed(value);
}

void Encoder::WriteArray(int64_t count, const Encoder& items) {
  if (count > 0) {
    WriteLong(-count);
    WriteBytes(items.bytes());
  }
  WriteLong(0);
}

}  // namespace varve::avro
