#include "parquet/column_reader.h"

#include <algorithm>
#include <bit>

#include "base/vectorized.h"

namespace varve::parquet {
namespace {

constexpr uint64_t kReadAheadBytes = 128 << 10;

}  // namespace

bool ColumnReader::CanRead(const LeafLayout& leaf, const ChunkLayout& chunk) {
  constexpr std::array kCodecs{Codec::kUncompressed, Codec::kSnappy, Codec::kGzip, Codec::kZstd};
  return leaf.max_repetition == 0 && chunk.has_simple_encodings && std::ranges::contains(kCodecs, chunk.codec);
}

ColumnReader::ColumnReader(const storage::ReadableFile& file, const LeafLayout& leaf, const ChunkLayout& chunk)
    : file_(file), leaf_(leaf), chunk_(chunk) {
  RequireIntact(chunk.start <= file.size() && chunk.size <= file.size() - chunk.start);
}

const ColumnPiece& ColumnReader::Read(uint64_t row, size_t count) {
  if (row >= end_row_) {
    LoadPageOf(row);
  }
  while (first_row_ + next_slot_ < row) {
    Advance(std::min(kMostRows, row - first_row_ - next_slot_), false);
  }
  Advance(std::min({kMostRows, count, end_row_ - row}), true);
  return piece_;
}

/// Valid until the next call. If it must read, it reads `ahead` bytes more.
std::string_view ColumnReader::Fetch(uint64_t offset, uint64_t size, uint64_t ahead) {
  RequireIntact(offset <= chunk_.size && size <= chunk_.size - offset);
  if (offset < window_offset_ || offset + size > window_offset_ + window_.size()) {
    window_.erase(0, offset < window_offset_ ? window_.size() : offset - window_offset_);
    window_offset_ = offset;
    const size_t kept = window_.size();
    window_.resize_and_overwrite(std::min(size + ahead, chunk_.size - offset),
                                 [](char* /*bytes*/, size_t room) { return room; });
    file_.Read(chunk_.start + offset + kept, std::span(window_).subspan(kept));
  }
  return std::string_view(window_).substr(offset - window_offset_, size);
}

std::shared_ptr<const std::string> ColumnReader::Decompressed(std::string_view stored, size_t size,
                                                              bool is_compressed) {
  auto page = std::make_shared<std::string>();
  RequireIntact(size <= chunk_.plain_size &&
                Decompress(is_compressed ? chunk_.codec : Codec::kUncompressed, stored, size, *page));
  return page;
}

void ColumnReader::LoadDictionary(uint64_t offset) {
  const PageHeader header(Fetch(offset, std::min(kMostHeaderBytes, chunk_.size - offset), 0));
  const auto page = Decompressed(Fetch(offset + header.size, header.stored_size, 0), header.plain_size, true);
  RequireSimple(leaf_.type != PhysicalType::kBoolean);
  std::string_view bytes = *page;
  dictionary_ = TakePlain(bytes, header.slots, dictionary_strings_);
  dictionary_.page = page;
}

void ColumnReader::LoadPageOf(uint64_t row) {
  while (true) {
    const uint64_t offset = next_page_;
    RequireIntact(offset < chunk_.size);
    const uint64_t ahead = row == end_row_ ? kReadAheadBytes : 0;
    const PageHeader header(Fetch(offset, std::min(kMostHeaderBytes, chunk_.size - offset), ahead));
    next_page_ = offset + header.size + header.stored_size;
    if (header.type == PageHeader::kDictionary) {
      RequireIntact(offset == 0);
      dictionary_offset_ = offset;
      continue;
    }
    first_row_ = std::exchange(end_row_, end_row_ + header.slots);
    if (row < end_row_) {
      if (header.is_coded && !dictionary_.page && dictionary_offset_) {
        LoadDictionary(*dictionary_offset_);
      }
      Load(header, Fetch(offset + header.size, header.stored_size, kReadAheadBytes));
      return;
    }
  }
}

void ColumnReader::Load(const PageHeader& header, std::string_view stored) {
  page_ = nullptr;
  std::string_view levels;
  if (header.type == PageHeader::kDataV2) {
    Take(stored, header.repetition_bytes);
    levels = level_bytes_ = Take(stored, header.definition_bytes);
    const size_t size = size_t{header.plain_size} - header.repetition_bytes - header.definition_bytes;
    page_ = Decompressed(stored, size, header.is_compressed && !stored.empty());
    unread_ = *page_;
  } else {
    page_ = Decompressed(stored, header.plain_size, true);
    unread_ = *page_;
    if (leaf_.max_definition > 0) {
      RequireSimple(header.has_definition_runs);
      levels = TakeSized(unread_);
    }
  }
  levels_ = RunReader(levels, std::bit_width(leaf_.max_definition));
  is_coded_ = header.is_coded;
  if (is_coded_) {
    const int width = unread_.empty() ? 0 : Take(unread_, 1)[0];
    codes_.emplace(unread_, width);
  } else if (leaf_.type == PhysicalType::kBoolean) {
    codes_ = RunReader::OfBits(unread_);
  }
  next_slot_ = next_value_ = 0;
}

/// Sets the piece's flags for the next slots, and returns how many have values.
size_t ColumnReader::ReadLevels(size_t count) {
  piece_.defined = {};
  if (leaf_.max_definition == 0 || levels_.Repeats(next_slot_, count, leaf_.max_definition)) {
    return count;
  }
  numbers_.resize(count);
  defined_.resize(count);
  levels_.Read(next_slot_, numbers_);
  uint32_t values = 0;
  Vectorized([&values, count, levels = numbers_.data(), defined = defined_.data(), highest = leaf_.max_definition] {
    std::ranges::transform(std::span(levels, count), defined, [highest](uint32_t level) { return level == highest; });
    values = std::ranges::fold_left(std::span(defined, count), uint32_t{0}, std::plus());
  });
  piece_.defined = values < count ? defined_ : piece_.defined;
  return values;
}

PlainValues ColumnReader::TakePlain(std::string_view& bytes, size_t count, std::vector<std::string_view>& strings) {
  if (leaf_.type != PhysicalType::kBytes) {
    return {count, Take(bytes, count * leaf_.width)};
  }
  RequireIntact(count <= bytes.size() / sizeof(uint32_t));
  strings.resize(count);
  std::string_view rest = bytes;
  for (std::string_view& string : strings) {
    string = TakeSized(rest);
  }
  return {count, Take(bytes, bytes.size() - rest.size()), strings, page_};
}

/// Passes `count` rows of the page. With `keep`, they become the piece.
void ColumnReader::Advance(size_t count, bool keep) {
  const size_t values = ReadLevels(count);
  piece_.rows = count;
  piece_.codes = {};
  piece_.plain = {};
  if (!is_coded_ && leaf_.type != PhysicalType::kBoolean) {
    piece_.plain = TakePlain(unread_, values, strings_);
  } else if (keep && values > 0) {
    numbers_.resize(values);
    codes_.value().Read(next_value_, numbers_);
    if (is_coded_) {
      uint32_t greatest = 0;
      Vectorized([&] { greatest = std::ranges::max(numbers_); });
      RequireIntact(greatest < dictionary_.count);
      piece_.codes = numbers_;
    } else {
      booleans_.assign(numbers_.begin(), numbers_.end());
      piece_.plain = {values, booleans_};
    }
  }
  next_slot_ += count;
  next_value_ += values;
}

}  // namespace varve::parquet
