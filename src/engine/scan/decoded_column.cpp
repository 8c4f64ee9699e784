#include "engine/scan/decoded_column.h"

#include <algorithm>
#include <cstring>
#include <duckdb/common/vector/struct_vector.hpp>
#include <ranges>
#include <unordered_map>

#include "base/error.h"

namespace varve::engine {
namespace {

using duckdb::DictionaryVector;
using duckdb::FlatVector;
using duckdb::PhysicalType;
using duckdb::Vector;

/// Operators take their fast paths only where there is no mask at all.
void DropNeedlessMask(Vector& flat) {
  if (duckdb::ValidityMask& validity = FlatVector::ValidityMutable(flat); validity.CheckAllValid(flat.size())) {
    validity.Reset(FlatVector::GetCapacity(flat));
  }
}

class ColumnBuilder {
 public:
  ColumnBuilder(const duckdb::LogicalType& type, size_t row_count)
      : row_count_(row_count), column_(std::make_shared<DecodedColumn>(type, row_count)) {}

  void Add(Vector& chunk) {
    if (IsPackable(column_->type)) {
      AddIntegers(chunk);
      return;
    }
    if (!column_->flat && !column_->dictionary && HasSmallDictionary(chunk)) {
      TakeDictionary(chunk);
    }
    if (!column_->dictionary || !AddCodes(chunk)) {
      AddFlat(chunk);
    }
  }

  std::shared_ptr<const DecodedColumn> Finish() {
    DecodedColumn& column = *column_;
    if (column.flat) {
      DropNeedlessMask(*column.flat);
      column.bytes += column.flat->GetAllocationSize();
    } else {
      column.bytes += column.packed.emplace(std::span<const int64_t>(numbers_)).bytes() +
                      (column.validity.CanHaveNull() ? row_count_ / 8 : 0);
    }
    if (column.dictionary) {
      const Vector& entries = column.dictionary->data;
      column.bytes += entries.GetAllocationSize() + (entries.size() * sizeof(duckdb::hash_t));
    }
    return column_;
  }

 private:
  void AddIntegers(const Vector& chunk) {
    using Format = duckdb::UnifiedVectorFormat;
    Format format;
    chunk.ToUnifiedFormat(format);
    const size_t start = numbers_.size();
    numbers_.reserve(row_count_);
    numbers_.resize(start + chunk.size());
    const auto append = [to = std::span(numbers_).subspan(start), from = format.sel->data()](const auto* values) {
      for (size_t row = 0; row < to.size(); ++row) {
        to[row] = values[from != nullptr ? from[row] : row];
      }
    };
    switch (column_->type.InternalType()) {
      case PhysicalType::INT16:
        append(Format::GetDataUnsafe<int16_t>(format));
        break;
      case PhysicalType::INT32:
        append(Format::GetDataUnsafe<int32_t>(format));
        break;
      default:
        append(Format::GetDataUnsafe<int64_t>(format));
    }
    const auto is_valid = [&](size_t row) { return format.validity.RowIsValid(format.sel->get_index(row)); };
    if (format.validity.CannotHaveNull() || std::ranges::all_of(std::views::iota(size_t{0}, chunk.size()), is_valid)) {
      return;
    }
    // A NULL takes the number of a row near it, which widens no interval.
    int64_t near = start > 0 ? numbers_[start - 1] : 0;
    for (size_t row = chunk.size(); row-- > 0;) {
      near = is_valid(row) ? numbers_[start + row] : near;
    }
    for (size_t row = 0; row < chunk.size(); ++row) {
      if (!is_valid(row)) {
        numbers_[start + row] = near;
        column_->validity.SetInvalid(start + row);
      }
    }
  }

  static std::string_view DictionaryIdOf(const Vector& chunk) {
    return chunk.GetVectorType() == duckdb::VectorType::DICTIONARY_VECTOR
               ? std::string_view(DictionaryVector::DictionaryId(chunk))
               : std::string_view();
  }

  bool HasSmallDictionary(const Vector& chunk) const {
    return column_->type.InternalType() == PhysicalType::VARCHAR && !DictionaryIdOf(chunk).empty() &&
           DictionaryVector::Child(chunk).size() * 2 <= row_count_;
  }

  void TakeDictionary(const Vector& chunk) {
    const Vector& source = DictionaryVector::Child(chunk);
    Vector entries(column_->type, source.size());
    entries.Append(source, source.size());
    column_->dictionary = duckdb::make_buffer<duckdb::DictionaryEntry>(std::move(entries));
    column_->dictionary->id = DictionaryIdOf(chunk);
    numbers_.reserve(row_count_);
  }

  /// False, with nothing added, if the dictionary lacks one of the values.
  bool AddCodes(Vector& chunk) {
    if (DictionaryIdOf(chunk) == column_->dictionary->id) {
      const duckdb::sel_t* codes = DictionaryVector::SelVector(chunk).data();
      numbers_.insert(numbers_.end(), codes, codes + chunk.size());
      return true;
    }
    // The reader spells out the values of a chunk that spans two pages.
    const auto value_at = [](const Vector& strings, size_t row) {
      return FlatVector::IsNull(strings, row)
                 ? std::nullopt
                 : std::optional(View(FlatVector::GetData<duckdb::string_t>(strings)[row]));
    };
    if (const Vector& entries = column_->dictionary->data; codes_.empty()) {
      for (size_t code = 0; code < entries.size(); ++code) {
        codes_.emplace(value_at(entries, code), code);
      }
    }
    chunk.Flatten();
    for (size_t row = 0; row < chunk.size(); ++row) {
      const auto found = codes_.find(value_at(chunk, row));
      if (found == codes_.end()) {
        numbers_.resize(numbers_.size() - row);
        return false;
      }
      numbers_.push_back(found->second);
    }
    return true;
  }

  void AddFlat(const Vector& chunk) {
    Vector& flat = column_->flat ? *column_->flat : column_->flat.emplace(column_->type, row_count_);
    if (const auto dictionary = std::exchange(column_->dictionary, nullptr)) {
      duckdb::SelectionVector codes(numbers_.size());
      std::ranges::copy(numbers_, codes.data());
      flat.Append(dictionary->data, codes, numbers_.size());
    }
    flat.Append(chunk, chunk.size());
  }

  size_t row_count_;
  std::shared_ptr<DecodedColumn> column_;
  /// What will be packed.
  std::vector<int64_t> numbers_;
  std::unordered_map<std::optional<std::string_view>, int64_t> codes_;
};

/// It makes no mask if no row is NULL.
void CopyValidity(const duckdb::ValidityMask& source, const Selection& rows, duckdb::ValidityMask& target) {
  if (rows.is_range() && rows.front() % 64 == 0) {
    target.Initialize(Selection::kCapacity);
    std::copy_n(source.GetData() + (rows.front() / 64), (rows.size() + 63) / 64, target.GetData());
    if (target.CheckAllValid(rows.size())) {
      target.Reset(Selection::kCapacity);
    }
    return;
  }
  Selection::Flags flags;
  Vectorized([&rows, &flags, bits = source.GetData()] {
    uint8_t* const __restrict to = flags.data();
    rows.ForEach([=](size_t index, size_t row) { to[index] = (bits[row / 64] >> (row % 64)) & 1; });
  });
  if (std::memchr(flags.data(), 0, rows.size()) != nullptr) {
    SetValidity(std::span(flags).first(rows.size()), target, Selection::kCapacity);
  }
}

Vector ReadIntegers(const DecodedColumn& column, const PackedIntegers& packed, const Selection& rows) {
  Vector values(column.type, Selection::kCapacity);
  switch (column.type.InternalType()) {
    case PhysicalType::INT16:
      packed.Unpack(rows, FlatVector::GetDataMutableUnsafe<int16_t>(values));
      break;
    case PhysicalType::INT32:
      packed.Unpack(rows, FlatVector::GetDataMutableUnsafe<int32_t>(values));
      break;
    default:
      packed.Unpack(rows, FlatVector::GetDataMutableUnsafe<int64_t>(values));
  }
  FlatVector::SetSize(values, rows.size());
  if (column.validity.CanHaveNull()) {
    CopyValidity(column.validity, rows, FlatVector::ValidityMutable(values));
  }
  return values;
}

Vector ReadFlat(const Vector& flat, const Selection& rows) {
  // Operators resize and append to the children of nested vectors in place, so those cannot be shared.
  if (flat.GetType().IsNested()) {
    Vector copy(flat.GetType(), rows.size());
    copy.Append(flat, rows.ToVector(), rows.size());
    return copy;
  }
  if (rows.is_range()) {
    return Vector(flat, rows.front(), rows.front() + rows.size());
  }
  Vector values = Vector::Ref(flat);
  values.Flatten(rows.ToVector(), rows.size());
  return values;
}

}  // namespace

bool IsPackable(const duckdb::LogicalType& type) {
  const PhysicalType held = type.InternalType();
  return (held == PhysicalType::INT16 || held == PhysicalType::INT32 || held == PhysicalType::INT64) &&
         type.id() != duckdb::LogicalTypeId::TIME_TZ;
}

void SetValidity(std::span<uint8_t> flags, duckdb::ValidityMask& validity, size_t capacity) {
  std::fill(flags.data() + flags.size(), flags.data() + duckdb::AlignValue(flags.size()), 1);
  validity.Initialize(capacity);
  auto* bits = reinterpret_cast<uint8_t*>(validity.GetData());
  for (size_t row = 0; row < flags.size(); row += 8) {
    bits[row / 8] = BitsOf(&flags[row]);
  }
}

void DecodedColumn::DropNulls(Selection& rows) const {
  if (validity.CanHaveNull()) {
    rows.KeepSetBits(reinterpret_cast<const uint8_t*>(validity.GetData()));
  }
}

Vector DecodedColumn::Read(const Selection& rows) const {
  if (!packed) {
    return ReadFlat(flat.value(), rows);
  }
  if (!dictionary) {
    return ReadIntegers(*this, *packed, rows);
  }
  duckdb::SelectionVector codes(Selection::kCapacity);
  packed->Unpack(rows, reinterpret_cast<int32_t*>(codes.data()));
  Vector values(type, nullptr);
  values.Dictionary(dictionary, codes, rows.size());
  return values;
}

DecodedColumns DecodeRowGroup(duckdb::ClientContext& client, const ParquetFile& file, size_t row_group,
                              const StoredColumn& column) {
  const RowGroup& group = file.footer->row_groups[row_group];
  ParquetReader reader(client, file, {&column.column, 1});
  reader.Start(row_group);
  DecodedColumns slices(group.CountSlices());
  for (size_t slice = 0; slice < slices.size(); ++slice) {
    ColumnBuilder builder(file.footer->TypeOf(column), group.RowsOfSlice(slice));
    for (size_t left = group.RowsOfSlice(slice); left > 0;) {
      const duckdb::DataChunk* chunk = reader.Next();
      Check(chunk != nullptr && chunk->size() <= left, "a row group has the rows that its footer says");
      Vector values = MemberOf(chunk->data[0], column);
      builder.Add(values);
      left -= chunk->size();
    }
    slices[slice] = builder.Finish();
  }
  return slices;
}

Vector MemberOf(const Vector& whole, const StoredColumn& column) {
  Vector values = Vector::Ref(whole);
  for (const size_t member : column.members) {
    values.Flatten();
    values.ReferenceAndSetType(Vector::Ref(duckdb::StructVector::GetEntries(values)[member]));
  }
  return values;
}

}  // namespace varve::engine
