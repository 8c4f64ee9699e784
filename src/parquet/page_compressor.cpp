#include "parquet/page_compressor.h"

#include <algorithm>

#include "parquet/simple_frames.h"

namespace varve::parquet {
namespace {

/// Whoever asks for a higher level wants the smallest files.
constexpr int kHighestHastyLevel = 1;
constexpr size_t kLongestPeriod = 32;
/// The search must save one byte in this many.
constexpr size_t kLeastGain = 32;

}  // namespace

std::string_view PageCompressor::Compress(std::string_view page, size_t long_count) {
  thread_local std::string searched;
  thread_local std::string copied;
  const auto search = [&] {
    compression_.Compress(page, searched);
    return std::string_view(searched);
  };
  if (compression_.codec != Codec::kZstd || compression_.level > kHighestHastyLevel || page.empty()) {
    return search();
  }
  const bool trusts_trial = pages_left_ > 0;
  pages_left_ -= trusts_trial ? 1 : 0;
  if (trusts_trial && search_pays_) {
    return search();
  }
  const size_t low_bytes = WriteSimpleFrame(page, long_count, copied);
  if (trusts_trial && low_bytes == low_bytes_) {
    return copied;
  }
  const bool pays = search().size() < copied.size() - (copied.size() / kLeastGain);
  period_ = pays == search_pays_ ? std::min((2 * period_) + 1, kLongestPeriod) : 1;
  pages_left_ = period_;
  search_pays_ = pays;
  low_bytes_ = low_bytes;
  return pays ? searched : copied;
}

}  // namespace varve::parquet
