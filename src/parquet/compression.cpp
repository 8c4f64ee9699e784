#include "parquet/compression.h"

#include <libdeflate.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <new>

#include "base/error.h"
#include "base/text.h"
#include "parquet/simple_frames.h"

namespace varve::parquet {
namespace {

constexpr int kHighestGzipLevel = 9;

void CompressZstd(std::string_view page, int level, std::string& output) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> state(ZSTD_createCCtx(), ZSTD_freeCCtx);
  output.resize_and_overwrite(ZSTD_compressBound(page.size()), [&](char* to, size_t room) {
    const size_t size = state ? ZSTD_compressCCtx(state.get(), to, room, page.data(), page.size(), level) : 0;
    return ZSTD_isError(size) == 0 ? size : 0;
  });
}

void CompressGzip(std::string_view page, int level, std::string& output) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> state(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  output.resize_and_overwrite(libdeflate_gzip_compress_bound(nullptr, page.size()), [&](char* to, size_t room) {
    return state ? libdeflate_gzip_compress(state.get(), page.data(), page.size(), to, room) : 0;
  });
}

bool DecompressInto(Codec codec, std::string_view page, char* to, size_t size) {
  if (codec == Codec::kZstd) {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state(ZSTD_createDCtx(), ZSTD_freeDCtx);
    return ReadSimpleFrame(page, {to, size}) ||
           (state && ZSTD_decompressDCtx(state.get(), to, size, page.data(), page.size()) == size);
  }
  if (codec == Codec::kGzip) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    return state &&
           libdeflate_gzip_decompress(state.get(), page.data(), page.size(), to, size, nullptr) == LIBDEFLATE_SUCCESS;
  }
  if (codec == Codec::kSnappy) {
    size_t length = 0;
    return snappy::GetUncompressedLength(page.data(), page.size(), &length) && length == size &&
           snappy::RawUncompress(page.data(), page.size(), to);
  }
  return codec == Codec::kUncompressed && page.size() == size && page.copy(to, size) == size;
}

}  // namespace

Compression Compression::Named(std::string_view name, int64_t level) {
  const std::string codec = Lower(name);
  if (codec == "zstd") {
    return {Codec::kZstd, static_cast<int>(std::clamp<int64_t>(level, ZSTD_minCLevel(), ZSTD_maxCLevel()))};
  }
  if (codec == "gzip") {
    return {Codec::kGzip, static_cast<int>(std::clamp<int64_t>(level, 0, kHighestGzipLevel))};
  }
  if (codec == "snappy") {
    return {Codec::kSnappy};
  }
  if (codec != "uncompressed" && codec != "none") {
    Fail(ErrorKind::kNotSupported,
         "Cannot write with the table's compression codec '{}'. Use zstd, snappy, gzip or uncompressed", name);
  }
  return {};
}

void Compression::Compress(std::string_view page, std::string& output) const {
  switch (codec) {
    case Codec::kUncompressed:
      output = page;
      return;
    case Codec::kSnappy:
      snappy::Compress(page.data(), page.size(), &output);
      break;
    case Codec::kGzip:
      CompressGzip(page, level, output);
      break;
    case Codec::kZstd:
      CompressZstd(page, level, output);
      break;
  }
  if (output.empty()) {
    throw std::bad_alloc();
  }
}

bool Decompress(Codec codec, std::string_view page, size_t size, std::string& output) {
  output.resize_and_overwrite(size, [&](char* to, size_t) { return DecompressInto(codec, page, to, size) ? size : 0; });
  return output.size() == size;
}

}  // namespace varve::parquet
