#include "engine/scan/page_decoder.h"

#include <simdjson.h>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace varve::engine {
namespace {

using duckdb::FlatVector;
using duckdb::string_t;
using duckdb::Vector;
using parquet::ColumnPiece;
using Stored = parquet::PhysicalType;

/// Keeps alive the page that a vector's strings lie in.
struct PageHolder final : duckdb::AuxiliaryDataHolder {
  explicit PageHolder(std::shared_ptr<const std::string> page) : page(std::move(page)) {}

  std::shared_ptr<const std::string> page;
};

/// Room that this thread uses again and again, and so has in its processor's cache.
template <typename T>
std::span<T> Scratch(size_t count) {
  thread_local std::vector<T> room;
  room.resize(std::max(room.size(), count));
  return {room.data(), count};
}

/// Moves a piece's values, which `to` starts with, to their rows. A NULL gets a value near it, which widens no
/// interval.
template <typename T>
void Spread(const ColumnPiece& piece, size_t value_count, T* to) {
  if (value_count == 0) {
    return;
  }
  const uint8_t* const defined = piece.defined.data();
  size_t next = value_count;
  for (size_t row = piece.defined.size(); row > next; --row) {
    to[row - 1] = to[std::max<size_t>(next, 1) - 1];
    next -= defined[row - 1];
  }
}

size_t CountValues(const ColumnPiece& piece) { return piece.codes.size() + piece.plain.count; }

bool IsAscii(std::string_view bytes) {
  uint8_t all = 0;
  Vectorized([&] { all = std::ranges::fold_left(bytes, uint8_t{0}, std::bit_or<uint8_t>()); });
  return all < 0x80;
}

}  // namespace

bool PageDecoder::CanDecode(const duckdb::LogicalType& type, const parquet::LeafLayout& leaf) {
  using enum duckdb::LogicalTypeId;
  switch (type.id()) {
    case BOOLEAN:
      return leaf.type == Stored::kBoolean;
    case INTEGER:
    case DATE:
      return leaf.type == Stored::kInt32;
    case BIGINT:
    case TIME:
    case TIMESTAMP:
    case TIMESTAMP_TZ:
      return leaf.type == Stored::kInt64 && !leaf.in_millis;
    case DECIMAL:
      return IsPackable(type) && (leaf.type == Stored::kInt32 || leaf.type == Stored::kInt64);
    case FLOAT:
      return leaf.type == Stored::kFloat;
    case DOUBLE:
      return leaf.type == Stored::kDouble;
    case VARCHAR:
    case BLOB:
      return leaf.type == Stored::kBytes && !type.HasAlias();
    default:
      return false;
  }
}

PageDecoder::PageDecoder(const storage::ReadableFile& file, const parquet::FileLayout& layout, size_t row_group,
                         size_t leaf, duckdb::LogicalType type)
    : reader_(file, layout.leaves[leaf], layout.groups[row_group].chunks[leaf]),
      type_(std::move(type)),
      stored_(layout.leaves[leaf].type),
      group_rows_(layout.groups[row_group].row_count) {}

std::shared_ptr<const DecodedColumn> PageDecoder::Decode(size_t first_row, size_t count) {
  auto column = std::make_shared<DecodedColumn>(type_, count);
  switch (stored_) {
    case Stored::kInt32:
      DecodePacked<int32_t>(*column, first_row, count);
      break;
    case Stored::kInt64:
      DecodePacked<int64_t>(*column, first_row, count);
      break;
    case Stored::kBoolean:
      DecodeFlat<uint8_t>(*column, first_row, count);
      break;
    case Stored::kFloat:
      DecodeFlat<int32_t>(*column, first_row, count);
      break;
    case Stored::kDouble:
      DecodeFlat<int64_t>(*column, first_row, count);
      break;
    default:
      DecodeStrings(*column, first_row, count);
  }
  return column;
}

/// Calls `visit` with each piece and the place of its first row, and sets the column's validity.
template <typename Visit>
void PageDecoder::ForEachPiece(DecodedColumn& column, size_t first_row, size_t count, Visit visit) {
  std::span<uint8_t> defined;
  for (size_t done = 0; done < count;) {
    const ColumnPiece& piece = reader_.Read(first_row + done, count - done);
    if (!piece.defined.empty()) {
      if (defined.empty()) {
        defined = Scratch<uint8_t>(duckdb::AlignValue(count));
        std::ranges::fill(defined, 1);
      }
      std::ranges::copy(piece.defined, &defined[done]);
    }
    visit(piece, done);
    done += piece.rows;
  }
  if (!defined.empty()) {
    SetValidity(defined.first(count), column.validity, count);
    column.bytes += count / 8;
  }
}

template <typename T>
void PageDecoder::DecodeNumbers(DecodedColumn& column, size_t first_row, std::span<T> values) {
  ForEachPiece(column, first_row, values.size(), [&](const ColumnPiece& piece, size_t place) {
    T* const to = &values[place];
    if (CountValues(piece) == 0) {
      std::fill_n(to, piece.rows, place > 0 ? to[-1] : T());
    } else if (piece.codes.empty()) {
      std::memcpy(to, piece.plain.bytes.data(), piece.plain.bytes.size());
    } else {
      std::ranges::transform(piece.codes, to, [entries = reader_.dictionary().bytes.data()](size_t code) {
        return duckdb::Load<T>(duckdb::const_data_ptr_cast(entries + (code * sizeof(T))));
      });
    }
    Spread(piece, CountValues(piece), to);
  });
}

template <typename T>
void PageDecoder::DecodePacked(DecodedColumn& column, size_t first_row, size_t count) {
  const std::span<T> values = Scratch<T>(count);
  DecodeNumbers(column, first_row, values);
  column.bytes += column.packed.emplace(std::span<const T>(values)).bytes();
}

/// T has the size of the values.
template <typename T>
void PageDecoder::DecodeFlat(DecodedColumn& column, size_t first_row, size_t count) {
  Vector& flat = column.flat.emplace(type_, count);
  FlatVector::SetSize(flat, count);
  DecodeNumbers(column, first_row, std::span(FlatVector::GetDataMutableUnsafe<T>(flat), count));
  FlatVector::SetValidity(flat, column.validity);
  column.bytes += count * sizeof(T);
}

/// The rows stay codes for as long as the pages have those, unless the dictionary is too large to save any work.
void PageDecoder::DecodeStrings(DecodedColumn& column, size_t first_row, size_t count) {
  const std::span<int32_t> codes = Scratch<int32_t>(count);
  string_t* strings = nullptr;
  const std::string* last_page = nullptr;
  const auto hold = [&](const std::shared_ptr<const std::string>& page) {
    if (std::exchange(last_page, page.get()) != page.get()) {
      column.flat->AddAuxiliaryData(duckdb::make_uniq<PageHolder>(page));
    }
  };
  const auto spell_out = [&](const auto& some_codes, string_t* to) {
    if (!some_codes.empty() && reader_.dictionary().count > 0) {
      const auto* entries = FlatVector::GetData<string_t>(Dictionary(false, column)->data);
      std::ranges::transform(some_codes, to, [entries](size_t code) { return entries[code]; });
      hold(reader_.dictionary().page);
    }
  };
  ForEachPiece(column, first_row, count, [&](const ColumnPiece& piece, size_t place) {
    if (strings == nullptr && (piece.plain.count > 0 || reader_.dictionary().count * 2 > group_rows_)) {
      strings = FlatVector::GetDataMutable<string_t>(column.flat.emplace(type_, count));
      std::fill_n(strings, place, string_t(0U));
      spell_out(codes.first(place), strings);
    }
    if (strings == nullptr) {
      std::fill(std::ranges::copy(piece.codes, &codes[place]).out, &codes[place] + piece.rows, 0);
      Spread(piece, piece.codes.size(), &codes[place]);
      return;
    }
    if (piece.plain.count > 0) {
      CopyStrings(piece.plain, strings + place);
      hold(piece.plain.page);
      column.bytes += piece.plain.bytes.size();
    }
    spell_out(piece.codes, strings + place);
    std::fill(strings + place + CountValues(piece), strings + place + piece.rows, string_t(0U));
    Spread(piece, CountValues(piece), strings + place);
  });
  if (strings != nullptr) {
    FlatVector::SetSize(*column.flat, count);
    FlatVector::SetValidity(*column.flat, column.validity);
    column.bytes += count * sizeof(string_t);
    return;
  }
  column.dictionary = Dictionary(column.validity.CanHaveNull(), column);
  if (column.validity.CanHaveNull()) {
    for (size_t row = 0; row < count; ++row) {
      codes[row] =
          column.validity.RowIsValidUnsafe(row) ? codes[row] : static_cast<int32_t>(reader_.dictionary().count);
    }
    column.validity.Reset(count);
  }
  column.bytes += column.packed.emplace(std::span<const int32_t>(codes)).bytes();
}

void PageDecoder::CopyStrings(const parquet::PlainValues& plain, string_t* to) const {
  const auto is_text = [](std::string_view string) { return simdjson::validate_utf8(string); };
  parquet::RequireIntact(type_.id() != duckdb::LogicalTypeId::VARCHAR || IsAscii(plain.bytes) ||
                         std::ranges::all_of(plain.strings, is_text));
  std::ranges::transform(plain.strings, to,
                         [](std::string_view string) { return string_t(string.data(), string.size()); });
}

/// The column that first uses a dictionary is charged for it.
const duckdb::buffer_ptr<duckdb::DictionaryEntry>& PageDecoder::Dictionary(bool with_null, DecodedColumn& user) {
  static std::atomic<uint64_t> last_id = 0;
  auto& dictionary = dictionaries_[with_null ? 1 : 0];
  const parquet::PlainValues& plain = reader_.dictionary();
  const size_t size = plain.count + (with_null ? 1 : 0);
  // One that was made while all rows so far were NULL lacks the entries.
  if (dictionary && dictionary->data.size() == size) {
    return dictionary;
  }
  Vector entries(type_, size);
  FlatVector::SetSize(entries, size);
  auto* strings = FlatVector::GetDataMutable<string_t>(entries);
  CopyStrings(plain, strings);
  if (with_null) {
    strings[plain.count] = string_t(0U);
    FlatVector::SetNull(entries, plain.count, true);
  }
  entries.AddAuxiliaryData(duckdb::make_uniq<PageHolder>(plain.page));
  dictionary = duckdb::make_buffer<duckdb::DictionaryEntry>(std::move(entries));
  dictionary->id = "pages " + std::to_string(++last_id);
  user.bytes += plain.bytes.size() + (size * (sizeof(string_t) + sizeof(duckdb::hash_t)));
  return dictionary;
}

}  // namespace varve::engine
