#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace varve::avro {

/// The most that one file of metadata may hold once it is decompressed.
inline constexpr size_t kMaxDecompressedSize = size_t{1} << 30;

/// Appends to `output` a block in the Avro codec of this name. A codec that we lack is a kNotSupported; a corrupt
/// block, or output past the limit, is a kIcebergInvalidMetadata.
void Decompress(std::string_view codec, std::string_view block, std::string& output);

/// `block` in Avro's deflate codec.
std::string Deflate(std::string_view block);

/// `bytes` as one zstd frame.
std::string Zstandard(std::string_view bytes);

/// `bytes` as a gzip file.
std::string Gzip(std::string_view bytes);

/// The contents of a gzip file, or `bytes` themselves if they are not one. Fails as Decompress does.
std::string GunzipIfCompressed(std::string bytes);

/// The CRC-32 of `bytes`, which continue those whose CRC-32 is `before`.
uint32_t Crc32(std::string_view bytes, uint32_t before = 0);

}  // namespace varve::avro
