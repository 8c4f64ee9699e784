#include "parquet/column_encoder.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "avro/compression.h"
#include "base/error.h"
#include "iceberg/values.h"
#include "parquet/runs.h"
#include "parquet/thrift.h"

namespace varve::parquet {
namespace {

using iceberg::TypeId;

/// Parquet counts a page's bytes in 31 bits, and compression may add some.
constexpr size_t kMaxPageBytes = size_t{3} << 29;

/// A dictionary is given up once it has more entries than this allows.
constexpr size_t kRowsPerEntry = 5;
/// Or once it is this large, if hardly any value has come twice.
constexpr size_t kTrialEntries = 4096;

template <typename T>
void AppendRaw(const T& value, std::string& output) {
  output.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// The part of an encoder that does not depend on the type of the values.
class PageBuilder : public ColumnEncoder {
 protected:
  /// Where a batch ends.
  struct Mark {
    size_t slots = 0;
    size_t values = 0;
    size_t plain_bytes = 0;
  };

  PageBuilder(const Leaf& leaf, const EncoderSettings& settings) : leaf_(leaf), settings_(settings) {}

  void EndBatch(const ColumnBatch& batch, size_t value_count) {
    definitions_.insert(definitions_.end(), batch.definitions.begin(), batch.definitions.end());
    repetitions_.insert(repetitions_.end(), batch.repetitions.begin(), batch.repetitions.end());
    marks_.push_back({definitions_.size(), marks_.back().values + value_count, plain_.size()});
  }

  /// `plain_` is the dictionary if that has entries, else the values.
  EncodedColumn BuildPages(size_t dictionary_entries, const Compression& compression) const {
    EncodedColumn column;
    column.summary.slots = std::ssize(definitions_);
    column.summary.nulls = column.summary.slots - static_cast<int64_t>(marks_.back().values);
    if (dictionary_entries > 0) {
      AddPage(kDictionaryPage, plain_, dictionary_entries, kPlain, compression, column);
      column.dictionary_size = std::ssize(column.pages);
    }
    std::string page;
    int64_t row = 0;
    for (auto begin = marks_.begin(), end = begin + 1; end != marks_.end(); ++end) {
      const size_t bytes = dictionary_entries > 0 ? 0 : end->plain_bytes - begin->plain_bytes;
      if (end + 1 == marks_.end() || bytes >= settings_.page_bytes ||
          end->slots - begin->slots >= settings_.page_slots) {
        page.clear();
        const auto levels = [&](const std::vector<uint8_t>& all) {
          return all.empty() ? std::span(all) : std::span(all).subspan(begin->slots, end->slots - begin->slots);
        };
        AppendLevels(levels(repetitions_), leaf_.max_repetition, page);
        AppendLevels(levels(definitions_), leaf_.max_definition, page);
        column.data_pages.push_back({std::ssize(column.pages), row});
        row +=
            leaf_.max_repetition > 0 ? std::ranges::count(levels(repetitions_), 0) : std::ssize(levels(definitions_));
        AppendValues(dictionary_entries, *begin, *end, page);
        AddPage(kDataPage, page, end->slots - begin->slots, dictionary_entries > 0 ? kDictionaryCodes : kPlain,
                compression, column);
        begin = end;
      }
    }
    return column;
  }

  const Leaf& leaf_;
  const EncoderSettings& settings_;
  std::vector<Mark> marks_{1};
  std::string plain_;
  /// Places in the dictionary, or else booleans.
  std::vector<uint32_t> codes_;

 private:
  void AppendValues(size_t dictionary_entries, Mark begin, Mark end, std::string& page) const {
    const auto codes = [&] { return std::span(codes_).subspan(begin.values, end.values - begin.values); };
    if (dictionary_entries > 0) {
      const int width = std::max(std::bit_width(dictionary_entries - 1), 1);
      page += static_cast<char>(width);
      AppendRuns(codes(), width, page);
    } else if (leaf_.type == PhysicalType::kBoolean) {
      AppendPacked(codes(), 1, page);
    } else {
      page.append(plain_, begin.plain_bytes, end.plain_bytes - begin.plain_bytes);
    }
  }

  void AddPage(PageType type, std::string_view page, size_t count, Encoding encoding, const Compression& compression,
               EncodedColumn& column) const {
    if (page.size() > kMaxPageBytes || count > kMaxPageBytes) {
      Fail(ErrorKind::kNotSupported, "Cannot write the column '{}': its values are too large", leaf_.path[0]);
    }
    column.uncompressed_size +=
        static_cast<int64_t>(AppendPage(type, page, count, encoding, compression, column.pages));
  }

  std::vector<uint8_t> definitions_;
  std::vector<uint8_t> repetitions_;
};

template <typename T>
class TypedEncoder final : public PageBuilder {
  static constexpr bool kIsBytes = std::is_same_v<T, std::string_view>;
  using Owned = std::conditional_t<kIsBytes, std::string, T>;

 public:
  TypedEncoder(const Leaf& leaf, const EncoderSettings& settings, size_t row_count)
      : PageBuilder(leaf, settings),
        is_decimal_(leaf.field->type.id == TypeId::kDecimal),
        max_entries_(leaf.type == PhysicalType::kBoolean
                         ? 0
                         : std::min(row_count / kRowsPerEntry,
                                    settings.dictionary_bytes / (kIsBytes ? sizeof(uint32_t) : sizeof(T)))),
        row_count_(row_count) {
    if (max_entries_ > 0) {
      table_.resize(std::bit_ceil(2 * max_entries_));
      codes_.reserve(row_count);
      // Entries may point into it, so it never moves.
      plain_.reserve(kIsBytes ? settings_.dictionary_bytes : 0);
    }
  }

  void Add(const ColumnBatch& batch) override {
    const auto values = std::get<std::span<const T>>(batch.values);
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
    if (!table_.empty() && !AddCodes(values)) {
      GiveUpDictionary();
    }
    if (table_.empty()) {
      Widen(values);
      AppendPlain(values, plain_);
    }
    if constexpr (std::is_same_v<T, int32_t>) {
      if (leaf_.type == PhysicalType::kBoolean) {
        codes_.insert(codes_.end(), values.begin(), values.end());
      }
    }
    EndBatch(batch, values.size());
  }

  EncodedColumn Finish(const Compression& compression) override {
    Widen(entries_);
    EncodedColumn column = BuildPages(entries_.size(), compression);
    column.summary.nans = nans_;
    if (settings_.bloom) {
      column.bloom_filter = EncodeBloomFilter(std::move(bloom_hashes_), *settings_.bloom);
    }
    if (extremes_) {
      column.summary.least = ToValue(extremes_->first);
      column.summary.greatest = ToValue(extremes_->second);
    }
    return column;
  }

 private:
  /// Equal just if the values are stored alike.
  static auto Identity(T value) {
    if constexpr (kIsBytes) {
      return value;
    } else {
      return std::bit_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(value);
    }
  }

  /// Its high bits are the good ones.
  static uint64_t Hash(T value) {
    if constexpr (kIsBytes) {
      return XXH3_64bits(value.data(), value.size());
    } else {
      const uint64_t bits = Identity(value);
      return (bits ^ (bits >> 32)) * 0x9E3779B97F4A7C15;
    }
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

  /// False if the dictionary is no longer worth having.
  bool AddCodes(std::span<const T> values) {
    const size_t start = codes_.size();
    codes_.resize(start + values.size());
    uint32_t* code = codes_.data() + start;
    uint32_t* const table = table_.data();
    const size_t mask = table_.size() - 1;
    const int shift = std::countl_zero(mask);
    for (const T value : values) {
      size_t slot = Hash(value) >> shift;
      while (table[slot] != 0 && Identity(entries_[table[slot] - 1]) != Identity(value)) {
        slot = (slot + 1) & mask;
      }
      if (table[slot] == 0) [[unlikely]] {
        if (!AddEntry(value)) {
          return false;
        }
        table[slot] = static_cast<uint32_t>(entries_.size());
      }
      *code++ = table[slot] - 1;
    }
    return entries_.size() < kTrialEntries || entries_.size() < codes_.size() - (codes_.size() / 16);
  }

  bool AddEntry(T value) {
    if (entries_.size() == max_entries_) {
      return false;
    }
    if constexpr (kIsBytes) {
      if (plain_.size() + sizeof(uint32_t) + value.size() > settings_.dictionary_bytes) {
        return false;
      }
      AppendPlain({&value, 1}, plain_);
      entries_.push_back(std::string_view(plain_).substr(plain_.size() - value.size()));
    } else {
      AppendRaw(value, plain_);
      entries_.push_back(value);
    }
    return true;
  }

  /// Spells out the values of the batches that have ended.
  void GiveUpDictionary() {
    std::string plain;
    plain.reserve(plain_.size() / std::max<size_t>(entries_.size(), 1) * row_count_ * 9 / 8);
    std::vector<T> values;
    for (size_t i = 1; i < marks_.size(); ++i) {
      values.clear();
      for (size_t index = marks_[i - 1].values; index < marks_[i].values; ++index) {
        values.push_back(entries_[codes_[index]]);
      }
      AppendPlain(values, plain);
      marks_[i].plain_bytes = plain.size();
    }
    Widen(entries_);
    plain_ = std::move(plain);
    entries_ = {};
    table_ = {};
    codes_ = {};
  }

  const bool is_decimal_;
  const size_t max_entries_;
  const size_t row_count_;
  std::vector<T> entries_;
  /// By hash, one more than an entry's place. It is empty if there is no dictionary.
  std::vector<uint32_t> table_;
  std::optional<std::pair<Owned, Owned>> extremes_;
  int64_t nans_ = 0;
  std::vector<uint64_t> bloom_hashes_;
};

}  // namespace

size_t AppendPage(PageType type, std::string_view page, size_t count, Encoding encoding, const Compression& compression,
                  std::string& output) {
  std::string compressed;
  compression.Compress(page, compressed);
  const size_t start = output.size();
  ThriftStruct::Append(output, [&](ThriftStruct& header) {
    header.Int(1, type);
    header.Int(2, std::ssize(page));
    header.Int(3, std::ssize(compressed));
    header.Int(4, static_cast<int32_t>(avro::Crc32(compressed)));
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
  output += compressed;
  return header_size + page.size();
}

void ValueSummary::Merge(const ValueSummary& other) {
  slots += other.slots;
  nulls += other.nulls;
  nans += other.nans;
  if (!other.least.is_null() && (least.is_null() || iceberg::CompareValues(other.least, least) < 0)) {
    least = other.least;
  }
  if (iceberg::CompareValues(other.greatest, greatest) > 0) {
    greatest = other.greatest;
  }
}

std::unique_ptr<ColumnEncoder> ColumnEncoder::Make(const Leaf& leaf, const EncoderSettings& settings,
                                                   size_t row_count) {
  switch (leaf.type) {
    case PhysicalType::kBoolean:
    case PhysicalType::kInt32:
      return std::make_unique<TypedEncoder<int32_t>>(leaf, settings, row_count);
    case PhysicalType::kInt64:
      return std::make_unique<TypedEncoder<int64_t>>(leaf, settings, row_count);
    case PhysicalType::kFloat:
      return std::make_unique<TypedEncoder<float>>(leaf, settings, row_count);
    case PhysicalType::kDouble:
      return std::make_unique<TypedEncoder<double>>(leaf, settings, row_count);
    case PhysicalType::kBytes:
    case PhysicalType::kFixedBytes:
      return std::make_unique<TypedEncoder<std::string_view>>(leaf, settings, row_count);
  }
  Bug("unknown physical type");
}

}  // namespace varve::parquet
