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

void PageCompressor::Compress(std::string_view page, size_t long_count, std::string& output) {
  const bool trusts_trial = pages_left_ > 0;
  pages_left_ -= trusts_trial ? 1 : 0;
  if (compression_.codec != Codec::kZstd || compression_.level > kHighestHastyLevel || page.empty() ||
      (trusts_trial && search_pays_)) {
    compression_.Compress(page, output);
    return;
  }
  const size_t low_bytes = WriteSimpleFrame(page, long_count, output);
  if (trusts_trial && low_bytes == low_bytes_) {
    return;
  }
  std::string searched;
  compression_.Compress(page, searched);
  const bool pays = searched.size() < output.size() - (output.size() / kLeastGain);
  period_ = pays == search_pays_ ? std::min((2 * period_) + 1, kLongestPeriod) : 1;
  pages_left_ = period_;
  search_pays_ = pays;
  low_bytes_ = low_bytes;
  if (pays) {
    output = searched;
  }
}

}  // namespace varve::parquet
