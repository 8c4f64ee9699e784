#include "parquet/chunk_rows.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "parquet/pages.h"
#include "parquet/runs.h"

namespace varve::parquet {
namespace {

/// A few bytes can claim, or repeat, any amount. What is larger than this is not worth an excerpt either.
constexpr size_t kMostBytes = size_t{64} << 20;
constexpr size_t kMostSlots = size_t{1} << 22;

/// Values in the plain encoding.
class PlainValues {
 public:
  PlainValues(const LeafLayout& leaf, std::string_view bytes) : leaf_(leaf), bytes_(bytes) {}

  void Copy(size_t index, std::string& output) {
    if (leaf_.type == PhysicalType::kBoolean) {
      RequireIntact(index / 8 < bytes_.size());
      output += static_cast<char>((bytes_[index / 8] >> (index % 8)) & 1);
    } else if (leaf_.type != PhysicalType::kBytes) {
      RequireIntact((index + 1) * leaf_.width <= bytes_.size());
      output += bytes_.substr(index * leaf_.width, leaf_.width);
    } else {
      for (std::string_view rest = bytes_.substr(starts_.back()); starts_.size() <= index + 1;) {
        TakeSized(rest);
        starts_.push_back(static_cast<uint32_t>(bytes_.size() - rest.size()));
      }
      output += bytes_.substr(starts_[index], starts_[index + 1] - starts_[index]);
    }
  }

 private:
  const LeafLayout& leaf_;
  std::string_view bytes_;
  /// Of the strings that have been passed.
  std::vector<uint32_t> starts_{0};
};

/// The level of each slot, off the front of a page.
std::vector<uint8_t> TakeLevels(std::string_view& page, uint32_t slots, unsigned highest, bool in_runs) {
  if (highest == 0) {
    return std::vector<uint8_t>(slots);
  }
  RequireSimple(in_runs);
  return RunReader(TakeSized(page), std::bit_width(highest)).Expand(slots);
}

class ChunkReader {
 public:
  ChunkReader(const storage::ReadableFile& file, const LeafLayout& leaf, const ChunkLayout& chunk)
      : file_(file), leaf_(leaf), chunk_(chunk) {}

  LeafRows Read(std::span<const uint32_t> rows) && {
    const std::vector<PageLayout> pages =
        chunk_.index_size > 0 ? ReadOffsetIndex(Fetch(chunk_.index_start, chunk_.index_size)) : PagesByHeaders();
    RequireIntact(!pages.empty() && pages[0].first_row == 0 && pages[0].start >= chunk_.start &&
                  std::ranges::is_sorted(pages, {}, &PageLayout::first_row));
    dictionary_size_ = pages[0].start - chunk_.start;
    while (!rows.empty()) {
      const auto next = std::ranges::upper_bound(pages, rows[0], {}, &PageLayout::first_row);
      const size_t count =
          next == pages.end() ? rows.size() : std::ranges::lower_bound(rows, next->first_row) - rows.begin();
      CopyRows(next[-1], rows.first(count));
      rows = rows.subspan(count);
    }
    return std::move(result_);
  }

 private:
  /// Valid until the next call.
  std::string_view Fetch(uint64_t start, uint64_t size) {
    RequireIntact(start <= file_.size() && size <= file_.size() - start);
    stored_.resize_and_overwrite(size, [size](char* /*bytes*/, size_t /*room*/) { return size; });
    file_.Read(start, stored_);
    return stored_;
  }

  std::vector<PageLayout> PagesByHeaders() {
    std::vector<PageLayout> pages;
    uint64_t row = 0;
    for (uint64_t passed = 0; passed < chunk_.size;) {
      const PageHeader header(Fetch(chunk_.start + passed, std::min(kMostHeaderBytes, chunk_.size - passed)));
      const uint64_t size = header.size + header.stored_size;
      if (header.type != PageHeader::kDictionary) {
        pages.push_back({chunk_.start + passed, size, row});
        row += header.slots;
      }
      passed += size;
    }
    // A header counts slots, of which a row with a list has many.
    RequireSimple(leaf_.max_repetition == 0 || pages.size() == 1);
    return pages;
  }

  PageHeader Load(uint64_t start, uint64_t size, PageHeader::Type type, std::string& output) {
    std::string_view bytes = Fetch(start, size);
    const PageHeader header(bytes);
    RequireSimple(header.type != PageHeader::kDataV2 && header.plain_size <= kMostBytes && header.slots <= kMostSlots);
    RequireIntact(header.type == type);
    Take(bytes, header.size);
    RequireIntact(Decompress(chunk_.codec, Take(bytes, header.stored_size), header.plain_size, output));
    return header;
  }

  PlainValues& Dictionary() {
    if (!dictionary_) {
      Load(chunk_.start, dictionary_size_, PageHeader::kDictionary, dictionary_page_);
      dictionary_.emplace(leaf_, dictionary_page_);
    }
    return *dictionary_;
  }

  void CopyRows(const PageLayout& page, std::span<const uint32_t> rows) {
    const PageHeader header = Load(page.start, page.size, PageHeader::kData, page_);
    const bool is_coded = header.is_coded;
    std::string_view body = page_;
    const auto repetitions = TakeLevels(body, header.slots, leaf_.max_repetition, header.has_repetition_runs);
    const auto definitions = TakeLevels(body, header.slots, leaf_.max_definition, header.has_definition_runs);
    const auto is_value = [defined = static_cast<uint8_t>(leaf_.max_definition)](uint8_t level) {
      return level == defined;
    };
    PlainValues plain(leaf_, body);
    const int code_width = is_coded && !body.empty() ? Take(body, 1)[0] : 0;
    RunReader codes(body, code_width);

    uint64_t row = page.first_row;
    size_t slot = 0;
    size_t value = 0;
    for (const uint32_t wanted : rows) {
      const size_t first = SkipRows(repetitions, slot, wanted - row);
      RequireIntact(first < header.slots);
      value += std::count_if(&definitions[slot], &definitions[first], is_value);
      const size_t end = SkipRows(repetitions, first, 1);
      for (slot = first; slot < end; ++slot) {
        result_.repetitions.push_back(repetitions[slot]);
        result_.definitions.push_back(definitions[slot]);
        if (is_value(definitions[slot])) {
          (is_coded ? Dictionary() : plain).Copy(is_coded ? codes.At(value) : value, result_.values);
          RequireSimple(result_.values.size() <= kMostBytes);
          ++value;
        }
      }
      row = uint64_t{wanted} + 1;
    }
  }

  /// The slot that starts the row `count` after the one that `slot` starts.
  size_t SkipRows(std::span<const uint8_t> repetitions, size_t slot, uint64_t count) const {
    if (leaf_.max_repetition == 0) {
      return slot + count;
    }
    for (; count > 0 && slot < repetitions.size(); --count) {
      slot = std::ranges::find(repetitions.subspan(slot + 1), 0) - repetitions.begin();
    }
    return slot;
  }

  const storage::ReadableFile& file_;
  const LeafLayout& leaf_;
  const ChunkLayout& chunk_;
  std::string stored_;
  std::string page_;
  uint64_t dictionary_size_ = 0;
  std::string dictionary_page_;
  std::optional<PlainValues> dictionary_;
  LeafRows result_;
};

}  // namespace

LeafRows ReadChunkRows(const storage::ReadableFile& file, const LeafLayout& leaf, const ChunkLayout& chunk,
                       std::span<const uint32_t> rows) {
  return ChunkReader(file, leaf, chunk).Read(rows);
}

}  // namespace varve::parquet
