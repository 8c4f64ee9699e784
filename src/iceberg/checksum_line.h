#pragma once

#include <cstdint>
#include <string>

/// Iceberg gives a metadata file no checksum, and one changed digit can make it describe other rows. So ours end with a
/// line of spaces and tabs that spells a CRC-32. To every JSON parser that is white space, and a tool that writes the
/// JSON anew leaves it out.
namespace varve::iceberg {

/// What to write after JSON that has this CRC-32.
std::string ChecksumLine(uint32_t checksum);

/// Takes the line off `text`, if it has one, and fails with kIcebergInvalidMetadata unless the rest matches it.
void RemoveChecksumLine(std::string& text);

}  // namespace varve::iceberg
