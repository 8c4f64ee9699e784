#include "iceberg/checksum_line.h"

#include <bitset>

#include "avro/compression.h"
#include "base/error.h"

namespace varve::iceberg {
namespace {

/// Tells the line from white space that means nothing.
constexpr std::string_view kStart = "\n \t \t  \t\t";
constexpr size_t kBits = 32;
constexpr size_t kLength = kStart.size() + kBits + 1;

}  // namespace

std::string ChecksumLine(uint32_t checksum) {
  return std::string(kStart) + std::bitset<kBits>(checksum).to_string(' ', '\t') + '\n';
}

void RemoveChecksumLine(std::string& text) {
  if (text.size() < kLength || text.compare(text.size() - kLength, kStart.size(), kStart) != 0) {
    return;
  }
  const size_t length = text.size() - kLength;
  if (!text.ends_with(ChecksumLine(avro::Crc32(std::string_view(text).substr(0, length))))) {
    Fail(ErrorKind::kIcebergInvalidMetadata,
         "it is corrupt, for it does not match its checksum. If it was edited on purpose, remove its blank last line");
  }
  text.resize(length);
}

}  // namespace varve::iceberg
