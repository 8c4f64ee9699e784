#include "engine/write/shredder.h"

#include <duckdb/common/types/geometry.hpp>
#include <duckdb/common/vector/dictionary_vector.hpp>
#include <duckdb/common/vector/list_vector.hpp>
#include <duckdb/common/vector/struct_vector.hpp>

#include "base/error.h"
#include "engine/scan/parquet_reader.h"
#include "engine/scan/variants.h"
#include "engine/types.h"
#include "iceberg/values.h"

namespace varve::engine {
namespace {

using duckdb::FlatVector;
using duckdb::Vector;
using iceberg::Field;
using iceberg::TypeId;

/// Strings are passed on as picks if each is there this many times on average.
constexpr size_t kRowsPerChoice = 4;

/// The places of a field in some rows: Parquet's levels, as far as the fields above it decide them.
struct Slots {
  size_t Row(size_t index) const { return rows.empty() ? index : rows[index]; }

  std::vector<uint8_t> definitions;
  std::vector<uint8_t> repetitions;
  /// The slots that are defined this far have a value. The others lie under a NULL or an empty list.
  uint8_t definition = 0;
  uint8_t repetition = 0;
  size_t value_count = 0;
  /// Where the values are in their vector; empty if they are its first.
  std::vector<uint32_t> rows;
};

/// Turns the places of a list or a map into those of its entries.
Slots EntriesOf(const Vector& lists, const Slots& outer) {
  const auto* entries = FlatVector::GetData<duckdb::list_entry_t>(lists);
  Slots inner{.definition = static_cast<uint8_t>(outer.definition + 1),
              .repetition = static_cast<uint8_t>(outer.repetition + 1)};
  size_t next = 0;
  for (size_t slot = 0; slot < outer.definitions.size(); ++slot) {
    const bool is_present = outer.definitions[slot] == outer.definition;
    const duckdb::list_entry_t list = is_present ? entries[outer.Row(next++)] : duckdb::list_entry_t(0, 0);
    inner.repetitions.push_back(outer.repetition > 0 ? outer.repetitions[slot] : 0);
    if (list.length == 0) {
      inner.definitions.push_back(outer.definitions[slot]);
      continue;
    }
    inner.repetitions.insert(inner.repetitions.end(), list.length - 1, inner.repetition);
    inner.definitions.insert(inner.definitions.end(), list.length, inner.definition);
    for (size_t i = 0; i < list.length; ++i) {
      inner.rows.push_back(static_cast<uint32_t>(list.offset + i));
    }
  }
  inner.value_count = inner.rows.size();
  return inner;
}

class Shredder {
 public:
  Shredder(const parquet::FileSchema& schema, const LeafVisitor& visit)
      : schema_(schema), leaves_(schema.leaves()), visit_(visit) {}

  void AddColumn(const Field& column, Vector values, size_t count, std::span<const uint32_t> order) {
    Slots slots{.definitions = std::vector<uint8_t>(count), .value_count = count, .rows = {order.begin(), order.end()}};
    if (order.empty() && TakesPicks(column)) {
      if (values.GetVectorType() == duckdb::VectorType::CONSTANT_VECTOR) {
        slots.rows.resize(count);
        Vector only(values.GetType(), 1);
        only.Append(values, 1);
        Add(column, only, std::move(slots));
        return;
      }
      if (values.GetVectorType() == duckdb::VectorType::DICTIONARY_VECTOR) {
        const duckdb::SelectionVector& picks = duckdb::DictionaryVector::SelVector(values);
        if (picks.IsSet() &&
            duckdb::DictionaryVector::Child(values).GetVectorType() == duckdb::VectorType::FLAT_VECTOR) {
          slots.rows.assign(picks.data(), picks.data() + count);
          Add(column, duckdb::DictionaryVector::Child(values), std::move(slots));
          return;
        }
      }
    }
    values.Flatten();
    Add(column, values, std::move(slots));
  }

 private:
  static bool TakesPicks(const Field& field) {
    return field.type.id == TypeId::kString || field.type.id == TypeId::kBinary;
  }

  void Add(const Field& field, Vector& values, Slots slots) {
    if (field.type.id == TypeId::kUnknown) {
      return;
    }
    LeaveOutNulls(field, FlatVector::Validity(values), slots);
    if (field.type.id == TypeId::kVariant) {
      AddVariants(values, slots);
      return;
    }
    if (!field.type.is_nested()) {
      AddLeaf(values, slots);
      return;
    }
    Vector* parent = &values;
    if (field.type.id != TypeId::kStruct) {
      slots = EntriesOf(values, slots);
      parent = &duckdb::ListVector::GetChildMutable(values);
    }
    for (size_t i = 0; i < field.type.fields.size(); ++i) {
      Add(field.type.fields[i], field.type.id == TypeId::kList ? *parent : duckdb::StructVector::GetEntries(*parent)[i],
          slots);
    }
  }

  void LeaveOutNulls(const Field& field, const duckdb::ValidityMask& validity, Slots& slots) const {
    const uint8_t reached = slots.definition;
    slots.definition += field.required ? 0 : 1;
    if (validity.CannotHaveNull() || (slots.rows.empty() && validity.CheckAllValid(slots.value_count))) {
      const uint8_t present = slots.definition;
      for (uint8_t& definition : slots.definitions) {
        definition = definition == reached ? present : definition;
      }
      return;
    }
    std::vector<uint32_t> rows(slots.value_count);
    size_t next = 0;
    size_t kept = 0;
    for (uint8_t& definition : slots.definitions) {
      if (definition == reached) {
        const size_t row = slots.Row(next++);
        const int step = validity.RowIsValidUnsafe(row) ? 1 : 0;
        definition += field.required ? 0 : step;
        rows[kept] = static_cast<uint32_t>(row);
        kept += step;
      }
    }
    if (field.required && kept < rows.size()) {
      Fail(ErrorKind::kConstraintViolation, "NULL value not allowed for NOT NULL column: {}", NameOf(field));
    }
    rows.resize(kept);
    slots.value_count = rows.size();
    slots.rows = std::move(rows);
  }

  void AddLeaf(const Vector& values, const Slots& slots) {
    switch (values.GetType().InternalType()) {
      using enum duckdb::PhysicalType;
      case BOOL:
        AddValues<bool, int32_t>(values, slots);
        break;
      case INT16:
        AddValues<int16_t, int32_t>(values, slots);
        break;
      case INT32:
        AddValues<int32_t, int32_t>(values, slots);
        break;
      case INT64:
        AddValues<int64_t, int64_t>(values, slots);
        break;
      case FLOAT:
        AddValues<float, float>(values, slots);
        break;
      case DOUBLE:
        AddValues<double, double>(values, slots);
        break;
      case INT128:
        if (leaves_[next_leaf_].field->type.has_nanos()) {
          AddNanos(values, slots);
        } else {
          AddWideNumbers(values, slots);
        }
        break;
      default:
        AddStrings(values, slots);
    }
  }

  template <typename Held, typename Stored>
  void AddValues(const Vector& vector, const Slots& slots) {
    const Held* held = FlatVector::GetDataUnsafe<Held>(vector);
    if constexpr (std::is_same_v<Held, Stored>) {
      if (slots.rows.empty()) {
        Encode(slots, std::span(held, slots.value_count));
        return;
      }
    }
    std::vector<Stored> values(slots.value_count);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = held[slots.Row(i)];
    }
    Encode(slots, std::span<const Stored>(values));
  }

  void AddNanos(const Vector& vector, const Slots& slots) {
    const auto* held = FlatVector::GetDataUnsafe<duckdb::hugeint_t>(vector);
    std::vector<int64_t> nanos(slots.value_count);
    for (size_t i = 0; i < nanos.size(); ++i) {
      nanos[i] = iceberg::ToNanos(ToInt128(held[slots.Row(i)]));
    }
    Encode(slots, std::span<const int64_t>(nanos));
  }

  /// Decimals and UUIDs, which are stored big-endian.
  void AddWideNumbers(const Vector& vector, const Slots& slots) {
    const parquet::Leaf& leaf = leaves_[next_leaf_];
    const auto* held = FlatVector::GetDataUnsafe<duckdb::hugeint_t>(vector);
    const uint64_t flipped = leaf.field->type.id == TypeId::kUuid ? uint64_t{1} << 63 : 0;
    std::vector<std::array<uint64_t, 2>> numbers(slots.value_count);
    strings_.resize(slots.value_count);
    for (size_t i = 0; i < numbers.size(); ++i) {
      const duckdb::hugeint_t number = held[slots.Row(i)];
      numbers[i] = {std::byteswap(static_cast<uint64_t>(number.upper) ^ flipped), std::byteswap(number.lower)};
      strings_[i] = {reinterpret_cast<const char*>(&numbers[i] + 1) - leaf.length, static_cast<size_t>(leaf.length)};
    }
    Encode(slots, std::span<const std::string_view>(strings_));
  }

  void AddStrings(const Vector& vector, const Slots& slots) {
    const Field& field = *leaves_[next_leaf_].field;
    const auto* held = FlatVector::GetData<duckdb::string_t>(vector);
    if (TakesPicks(field) && !slots.rows.empty() && vector.size() * kRowsPerChoice <= slots.rows.size() &&
        std::ranges::max(slots.rows) < vector.size()) {
      strings_.resize(vector.size());
      for (size_t i = 0; i < strings_.size(); ++i) {
        strings_[i] = FlatVector::Validity(vector).RowIsValid(i) ? View(held[i]) : "";
      }
      Encode(slots, parquet::PickedStrings{strings_, slots.rows});
      return;
    }
    strings_.resize(slots.value_count);
    for (size_t i = 0; i < strings_.size(); ++i) {
      strings_[i] = View(held[slots.Row(i)]);
    }
    if (field.type.is_opaque()) {
      CheckShapes(field);
    }
    if (field.type.id == TypeId::kFixed) {
      for (const std::string_view bytes : strings_) {
        if (std::ssize(bytes) != field.type.length) {
          Fail(ErrorKind::kConstraintViolation, "The column {} takes values of exactly {} bytes, not {}", NameOf(field),
               field.type.length, bytes.size());
        }
      }
    }
    Encode(slots, std::span<const std::string_view>(strings_));
  }

  void AddVariants(const Vector& vector, const Slots& slots) {
    const auto* held = FlatVector::GetData<duckdb::string_t>(vector);
    std::vector<parquet::Variant> variants;
    variants.reserve(slots.value_count);
    for (size_t i = 0; i < slots.value_count; ++i) {
      variants.push_back(VariantOf(View(held[slots.Row(i)])));
    }
    strings_.resize(variants.size());
    for (const auto part : {&parquet::Variant::metadata, &parquet::Variant::value}) {
      std::ranges::transform(variants, strings_.begin(), part);
      Encode(slots, std::span<const std::string_view>(strings_));
    }
  }

  void CheckShapes(const Field& field) const {
    duckdb::StringHeap heap;
    for (const std::string_view bytes : strings_) {
      duckdb::string_t parsed;
      if (!duckdb::Geometry::FromBinary({bytes.data(), static_cast<uint32_t>(bytes.size())}, parsed, heap, false)) {
        Fail(ErrorKind::kConstraintViolation, "The column {} takes shapes in well-known binary", NameOf(field));
      }
    }
  }

  /// Feeds the next leaf.
  void Encode(const Slots& slots, const parquet::ColumnBatch::Values& values) {
    visit_(next_leaf_++, {slots.definitions, slots.repetitions, values});
  }

  std::string NameOf(const Field& field) const { return schema_.schema().FullName(field.id); }

  const parquet::FileSchema& schema_;
  std::span<const parquet::Leaf> leaves_;
  const LeafVisitor& visit_;
  size_t next_leaf_ = 0;
  std::vector<std::string_view> strings_;
};

}  // namespace

void Shred(const parquet::FileSchema& schema, const duckdb::DataChunk& rows, std::span<const uint32_t> order,
           const LeafVisitor& visit) {
  Shredder shredder(schema, visit);
  const std::vector<Field>& columns = schema.schema().fields();
  for (size_t i = 0; i < columns.size(); ++i) {
    shredder.AddColumn(columns[i], Vector::Ref(rows.data[i]), rows.size(), order);
  }
}

}  // namespace varve::engine
