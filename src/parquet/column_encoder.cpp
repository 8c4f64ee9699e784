#include "parquet/column_encoder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "avro/compression.h"
#include "base/error.h"
#include "iceberg/values.h"
#include "parquet/dictionary.h"
#include "parquet/page_compressor.h"
#include "parquet/runs.h"
#include "parquet/thrift.h"

namespace varve::parquet {
namespace {

using iceberg::TypeId;

/// Parquet counts a page's bytes in 31 bits, and compression may add some.
constexpr size_t kMaxPageBytes = size_t{3} << 29;

/// A page never ends inside a batch, so batches are cut to about these sizes.
constexpr size_t kBatchSlots = 2048;
constexpr size_t kBatchBytes = size_t{1} << 20;

/// A dictionary is given up once it has more entries than this allows.
constexpr size_t kRowsPerEntry = 5;
/// Or if it keeps growing at a rate that would take it there. That is judged each time that the values double.
constexpr size_t kTrialValues = 2048;

using Code = uint16_t;

/// Empties a buffer that a thread keeps, and frees it if one long value has made it large.
void Release(std::string& buffer) {
  buffer.clear();
  if (buffer.capacity() > 4 * kBatchBytes) {
    buffer.shrink_to_fit();
  }
}

/// The part of an encoder that does not depend on the type of the values.
class PageBuilder : public ColumnEncoder {
 public:
  size_t Add(ColumnBatch batch) final {
    const size_t bytes = batch.PlainBytes();
    const size_t slots = batch.definitions.size();
    const size_t rows = batch.RowCount();
    const size_t step = std::min(rows * kBatchSlots / std::max<size_t>(slots, 1), rows * kBatchBytes / (bytes + 1));
    while (!batch.definitions.empty()) {
      const ColumnBatch part = batch.TakeRows(std::max<size_t>(step, 1), leaf_.max_definition);
      AddValues(part.values);
      definitions_.insert(definitions_.end(), part.definitions.begin(), part.definitions.end());
      repetitions_.insert(repetitions_.end(), part.repetitions.begin(), part.repetitions.end());
      marks_.push_back({definitions_.size(), marks_.back().values + part.ValueCount(), plain_.size()});
      if (!is_coded_ && FillsPage(marks_.front(), marks_.back())) {
        AddDataPages(0);
      }
    }
    return std::max(bytes, slots);
  }

 protected:
  /// Where a batch ends, among those that are in no page yet.
  struct Mark {
    size_t slots = 0;
    size_t values = 0;
    size_t plain_bytes = 0;
  };

  PageBuilder(const Leaf& leaf, const EncoderSettings& settings, Compression compression)
      : leaf_(leaf),
        settings_(settings),
        compressors_{PageCompressor(compression), PageCompressor(compression), PageCompressor(compression)} {}

  virtual void AddValues(const ColumnBatch::Values& values) = 0;

  /// `plain_` is the dictionary if that has entries, else the last values.
  EncodedColumn FinishPages(size_t dictionary_entries) {
    if (dictionary_entries > 0) {
      AddPage(kDictionaryPage, plain_, dictionary_entries, kPlain, dictionary_entries);
      column_.dictionary_size = std::ssize(column_.pages);
    }
    AddDataPages(dictionary_entries);
    next_row_ = 0;
    latest_size_ = column_.pages.size();
    return std::exchange(column_, {});
  }

  const Leaf& leaf_;
  const EncoderSettings& settings_;
  /// Whether the values go into a dictionary. No page is made until that is settled.
  bool is_coded_ = false;
  std::vector<Mark> marks_{1};
  std::string plain_;
  /// Places in the dictionary, or else booleans.
  std::vector<Code> codes_;

 private:
  bool FillsPage(Mark begin, Mark end) const {
    return end.plain_bytes - begin.plain_bytes >= settings_.page_bytes ||
           end.slots - begin.slots >= settings_.page_slots;
  }

  void AddDataPages(size_t dictionary_entries) {
    for (auto begin = marks_.begin(), end = begin + 1; end != marks_.end(); ++end) {
      if (end + 1 == marks_.end() || FillsPage(*begin, *end)) {
        AddDataPage(dictionary_entries, *begin, *end);
        begin = end;
      }
    }
    marks_.resize(1);
    definitions_.clear();
    repetitions_.clear();
    plain_.clear();
    codes_.clear();
  }

  void AddDataPage(size_t dictionary_entries, Mark begin, Mark end) {
    const size_t slots = end.slots - begin.slots;
    const size_t values = end.values - begin.values;
    const auto levels = [&](const std::vector<uint8_t>& all) {
      return all.empty() ? std::span(all) : std::span(all).subspan(begin.slots, slots);
    };
    thread_local std::string page;
    page.clear();
    AppendLevels(levels(repetitions_), leaf_.max_repetition, page);
    AppendLevels(levels(definitions_), leaf_.max_definition, page);
    if (dictionary_entries > 0) {
      const int width = std::max(std::bit_width(dictionary_entries - 1), 1);
      page += static_cast<char>(width);
      AppendRuns(std::span(codes_).subspan(begin.values, values), width, page);
    } else if (leaf_.type == PhysicalType::kBoolean) {
      AppendPacked(std::span(codes_).subspan(begin.values, values), 1, page);
    } else {
      page.append(plain_, begin.plain_bytes, end.plain_bytes - begin.plain_bytes);
    }
    column_.data_pages.push_back({std::ssize(column_.pages), next_row_});
    next_row_ += static_cast<int64_t>(ColumnBatch{levels(definitions_), levels(repetitions_)}.RowCount());
    column_.summary.slots += static_cast<int64_t>(slots);
    column_.summary.nulls += static_cast<int64_t>(slots - values);
    AddPage(kDataPage, page, slots, dictionary_entries > 0 ? kDictionaryCodes : kPlain, values);
    Release(page);
  }

  void AddPage(PageType type, std::string_view page, size_t count, Encoding encoding, size_t values) {
    if (page.size() > kMaxPageBytes || count > kMaxPageBytes) {
      Fail(ErrorKind::kNotSupported, "Cannot write the column '{}': its values are too large", leaf_.path[0]);
    }
    PageCompressor& compressor = compressors_[type == kDictionaryPage ? 0 : encoding == kPlain ? 1 : 2];
    const bool has_longs = leaf_.type == PhysicalType::kInt64 && encoding == kPlain;
    if (column_.pages.empty()) {
      column_.pages.reserve(latest_size_ + (latest_size_ / 8));
    }
    thread_local std::string stored;
    compressor.Compress(page, has_longs ? values : 0, stored);
    column_.uncompressed_size +=
        static_cast<int64_t>(AppendPage(type, stored, page.size(), count, encoding, column_.pages) + page.size());
    Release(stored);
  }

  std::vector<uint8_t> definitions_;
  std::vector<uint8_t> repetitions_;
  /// For dictionaries, plain values and codes.
  std::array<PageCompressor, 3> compressors_;
  EncodedColumn column_;
  int64_t next_row_ = 0;
  size_t latest_size_ = 0;
};

template <typename T>
class TypedEncoder final : public PageBuilder {
  static constexpr bool kIsBytes = std::is_same_v<T, std::string_view>;
  using Owned = std::conditional_t<kIsBytes, std::string, T>;

 public:
  TypedEncoder(const Leaf& leaf, const EncoderSettings& settings, Compression compression)
      : PageBuilder(leaf, settings, compression), is_decimal_(leaf.field->type.id == TypeId::kDecimal) {}

  void Start(size_t row_count) override {
    max_entries_ = std::min({row_count / kRowsPerEntry, size_t{std::numeric_limits<Code>::max() - 1},
                             settings_.dictionary_bytes / (kIsBytes ? sizeof(uint32_t) : sizeof(T))});
    trial_values_ = 0;
    is_coded_ = max_entries_ > 0 && leaf_.type != PhysicalType::kBoolean;
  }

  EncodedColumn Finish() override {
    if (is_coded_ && dictionary_.size() > marks_.back().slots / kRowsPerEntry) {
      GiveUpDictionary();
    }
    if (is_coded_) {
      AppendPlain(NoteEntries(), plain_);
    }
    EncodedColumn column = FinishPages(dictionary_.size());
    if (is_coded_) {
      dictionary_.Clear();
    }
    column.summary.nans = std::exchange(nans_, 0);
    if (settings_.bloom) {
      column.bloom_filter = EncodeBloomFilter(std::exchange(bloom_hashes_, {}), *settings_.bloom);
    }
    if (const auto extremes = std::exchange(extremes_, {})) {
      column.summary.least = ToValue(extremes->first);
      column.summary.greatest = ToValue(extremes->second);
    }
    return column;
  }

 private:
  void AddValues(const ColumnBatch::Values& values) override {
    if constexpr (kIsBytes) {
      if (const auto* picked = std::get_if<PickedStrings>(&values)) {
        if (!is_coded_ || settings_.bloom || !AddCodes(*picked)) {
          AddSpan(Gather(picked->size(), [&](size_t i) { return (*picked)[i]; }));
        }
        return;
      }
    }
    AddSpan(std::get<std::span<const T>>(values));
  }

  void AddSpan(std::span<const T> values) {
    if constexpr (std::is_floating_point_v<T>) {
      nans_ += std::ranges::count_if(values, [](T value) { return std::isnan(value); });
    }
    if (settings_.bloom) {
      std::ranges::transform(values, std::back_inserter(bloom_hashes_), [](const T& value) {
        if constexpr (kIsBytes) {
          return BloomHash(value);
        } else {
          return BloomHash({reinterpret_cast<const char*>(&value), sizeof value});
        }
      });
    }
    if (is_coded_ && AddCodes(values)) {
      return;
    }
    Widen(values);
    AppendPlain(values, plain_);
    if constexpr (std::is_same_v<T, int32_t>) {
      if (leaf_.type == PhysicalType::kBoolean) {
        codes_.insert(codes_.end(), values.begin(), values.end());
      }
    }
  }

  template <typename At>
  static std::vector<T> Gather(size_t count, const At& at) {
    std::vector<T> values(count);
    for (size_t i = 0; i < count; ++i) {
      values[i] = at(i);
    }
    return values;
  }

  /// The order of Iceberg's bounds. Neither side is NaN.
  bool Precedes(T left, T right) const {
    if constexpr (kIsBytes) {
      // The first bytes mostly decide, and a decimal's has its sign.
      if (!left.empty() && !right.empty() && left[0] != right[0]) {
        return is_decimal_ ? static_cast<int8_t>(left[0]) < static_cast<int8_t>(right[0])
                           : static_cast<uint8_t>(left[0]) < static_cast<uint8_t>(right[0]);
      }
    } else if constexpr (std::is_floating_point_v<T>) {
      if (left == right) {
        return std::signbit(left) && !std::signbit(right);
      }
    }
    return left < right;
  }

  /// Sees every value once at least.
  void Widen(std::span<const T> values) {
    if (settings_.sketch) {
      settings_.sketch->Add(leaf_.field->type, values);
    }
    const auto is_ordered = [](T value) {
      if constexpr (std::is_floating_point_v<T>) {
        return !std::isnan(value);
      }
      return true;
    };
    const auto first = std::ranges::find_if(values, is_ordered);
    if (first == values.end()) {
      return;
    }
    T least = extremes_ ? T(extremes_->first) : *first;
    T greatest = extremes_ ? T(extremes_->second) : *first;
    for (const T value : values) {
      least = Precedes(value, least) ? value : least;
      greatest = Precedes(greatest, value) ? value : greatest;
    }
    extremes_ = std::pair(Owned(least), Owned(greatest));
  }

  Value ToValue(T value) const {
    if constexpr (kIsBytes) {
      return is_decimal_ ? iceberg::FromBytes(leaf_.field->type, value) : Value(std::string(value));
    } else if constexpr (std::is_floating_point_v<T>) {
      return double{value};
    } else if (leaf_.type == PhysicalType::kBoolean) {
      return value != 0;
    } else if (leaf_.field->type.has_nanos()) {
      return iceberg::FromNanos(value);
    } else {
      return is_decimal_ ? Value(Int128{value}) : Value(int64_t{value});
    }
  }

  void AppendPlain(std::span<const T> values, std::string& output) const {
    if constexpr (kIsBytes) {
      const size_t prefix = leaf_.type == PhysicalType::kBytes ? sizeof(uint32_t) : 0;
      const size_t start = output.size();
      size_t size = start;
      for (const T value : values) {
        size += prefix + value.size();
      }
      output.resize_and_overwrite(size, [&](char* bytes, size_t) {
        char* next = bytes + start;
        for (const T value : values) {
          if (prefix > 0) {
            const auto length = static_cast<uint32_t>(value.size());
            std::memcpy(next, &length, sizeof length);
          }
          next = std::ranges::copy(value, next + prefix).out;
        }
        return size;
      });
    } else if (leaf_.type != PhysicalType::kBoolean) {
      output.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    }
  }

  /// Gives up the dictionary, and returns false, if it is no longer worth having.
  bool AddCodes(std::span<const T> values) {
    return AddCodes(values.size(), [&](size_t i) { return dictionary_.CodeOf(values[i]); });
  }

  bool AddCodes(const PickedStrings& values) {
    constexpr uint32_t kUnknown = UINT32_MAX;
    std::vector<uint32_t> known(values.choices.size(), kUnknown);
    return AddCodes(values.size(), [&](size_t i) {
      uint32_t& code = known[values.picks[i]];
      if (code == kUnknown) [[unlikely]] {
        code = dictionary_.CodeOf(values[i]);
      }
      return code;
    });
  }

  template <typename CodeAt>
  bool AddCodes(size_t count, const CodeAt& code_at) {
    const size_t start = codes_.size();
    codes_.resize(start + count);
    Code* const codes = codes_.data() + start;
    for (size_t i = 0; i < count; ++i) {
      codes[i] = code_at(i);
      if (codes[i] == max_entries_) {
        break;
      }
    }
    const size_t entries = dictionary_.size();
    if (entries > max_entries_ || KeepsGrowing() ||
        dictionary_.value_bytes() + (kIsBytes ? entries * sizeof(uint32_t) : 0) > settings_.dictionary_bytes) {
      GiveUpDictionary();
    }
    return is_coded_;
  }

  bool KeepsGrowing() {
    if (codes_.size() < std::max(kTrialValues, 2 * trial_values_)) {
      return false;
    }
    const double rate = static_cast<double>(dictionary_.size()) / static_cast<double>(codes_.size());
    const double earlier_rate = std::exchange(trial_rate_, rate);
    return std::exchange(trial_values_, codes_.size()) > 0 && rate * kRowsPerEntry > 1 && rate > earlier_rate * 31 / 32;
  }

  /// Takes the dictionary's entries into the summary, and returns them.
  std::vector<T> NoteEntries() {
    std::vector<T> entries = Gather(dictionary_.size(), [&](size_t code) { return dictionary_[code]; });
    Widen(entries);
    return entries;
  }

  /// Spells out the values of the batches that have ended.
  void GiveUpDictionary() {
    const std::vector<T> entries = marks_.size() > 1 ? NoteEntries() : std::vector<T>();
    for (size_t i = 1; i < marks_.size(); ++i) {
      const std::span codes = std::span(codes_).first(marks_[i].values).subspan(marks_[i - 1].values);
      AppendPlain(Gather(codes.size(), [&](size_t j) { return entries[codes[j]]; }), plain_);
      marks_[i].plain_bytes = plain_.size();
    }
    is_coded_ = false;
    codes_.clear();
    dictionary_.Clear();
  }

  const bool is_decimal_;
  size_t max_entries_ = 0;
  /// The values, and the entries for each, when the dictionary's growth was last judged.
  size_t trial_values_ = 0;
  double trial_rate_ = 0;
  Dictionary<T, Code> dictionary_;
  std::optional<std::pair<Owned, Owned>> extremes_;
  int64_t nans_ = 0;
  std::vector<uint64_t> bloom_hashes_;
};

}  // namespace

size_t AppendPage(PageType type, std::string_view stored, size_t plain_size, size_t count, Encoding encoding,
                  std::string& output) {
  const size_t start = output.size();
  ThriftStruct::Append(output, [&](ThriftStruct& header) {
    header.Int(1, type);
    header.Int(2, static_cast<int64_t>(plain_size));
    header.Int(3, std::ssize(stored));
    header.Int(4, static_cast<int32_t>(avro::Crc32(stored)));
    header.Struct(type == kDataPage ? 5 : 7, [&](ThriftStruct& details) {
      details.Int(1, static_cast<int64_t>(count));
      details.Int(2, encoding);
      if (type == kDataPage) {
        details.Int(3, kRuns);
        details.Int(4, kRuns);
      }
    });
  });
  const size_t header_size = output.size() - start;
  output += stored;
  return header_size;
}

void ValueSummary::Merge(const ValueSummary& other) {
  slots += other.slots;
  nulls += other.nulls;
  nans += other.nans;
  is_exact = is_exact && other.is_exact;
  if (!other.least.is_null() && (least.is_null() || iceberg::CompareValues(other.least, least) < 0)) {
    least = other.least;
  }
  if (iceberg::CompareValues(other.greatest, greatest) > 0) {
    greatest = other.greatest;
  }
}

std::unique_ptr<ColumnEncoder> ColumnEncoder::Make(const Leaf& leaf, const EncoderSettings& settings,
                                                   Compression compression) {
  switch (leaf.type) {
    case PhysicalType::kBoolean:
    case PhysicalType::kInt32:
      return std::make_unique<TypedEncoder<int32_t>>(leaf, settings, compression);
    case PhysicalType::kInt64:
      return std::make_unique<TypedEncoder<int64_t>>(leaf, settings, compression);
    case PhysicalType::kFloat:
      return std::make_unique<TypedEncoder<float>>(leaf, settings, compression);
    case PhysicalType::kDouble:
      return std::make_unique<TypedEncoder<double>>(leaf, settings, compression);
    case PhysicalType::kBytes:
    case PhysicalType::kFixedBytes:
      return std::make_unique<TypedEncoder<std::string_view>>(leaf, settings, compression);
  }
  Bug("unknown physical type");
}

}  // namespace varve::parquet
