#include "engine/write/metrics.h"

#include <charconv>
#include <cmath>
#include <duckdb/common/operator/comparison_operators.hpp>
#include <duckdb/common/vector/list_vector.hpp>
#include <duckdb/common/vector/struct_vector.hpp>

#include "base/error.h"
#include "base/text.h"
#include "engine/types.h"
#include "iceberg/values.h"

namespace varve::engine {
namespace {

using duckdb::FlatVector;
using duckdb::SelectionVector;
using duckdb::Vector;

/// The order of Iceberg's bounds. Neither side is NaN.
template <typename T>
bool Precedes(const T& left, const T& right) {
  if constexpr (std::is_floating_point_v<T>) {
    return left < right || (left == right && std::signbit(left) && !std::signbit(right));
  } else {
    return duckdb::LessThan::Operation(left, right);
  }
}

}  // namespace

MetricsMode MetricsMode::Parse(std::string_view text) {
  const std::string mode = Lower(Trim(text));
  if (mode == "none" || mode == "counts") {
    return {.counts = mode == "counts"};
  }
  if (mode == "full") {
    return {.bound_length = INT_MAX};
  }
  constexpr std::string_view kTruncate = "truncate(";
  if (mode.starts_with(kTruncate)) {
    int length = 0;
    const char* rest = std::from_chars(mode.data() + kTruncate.size(), mode.data() + mode.size(), length).ptr;
    if (length > 0 && std::string_view(rest) == ")") {
      return {.bound_length = length};
    }
  }
  Fail(ErrorKind::kInvalidTableProperty, "The table's metrics mode '{}' is not none, counts, truncate(n) or full", text);
}

FieldMetrics::FieldMetrics(const iceberg::Field& field, std::string name) : field_(&field), name_(std::move(name)) {
  for (const iceberg::Field& child : field.type.fields) {
    children_.emplace_back(child, name_ + "." + child.name);
  }
}

void FieldMetrics::Add(Vector& values, size_t count) {
  values.Flatten();
  Add(values, SelectionVector(), count);
}

void FieldMetrics::Add(Vector& values, const SelectionVector& rows, size_t count) {
  SelectionVector present(rows);
  size_t present_count = count;
  if (const duckdb::ValidityMask& validity = FlatVector::Validity(values); validity.CanHaveNull() && count > 0) {
    present.Initialize(count);
    present_count = 0;
    for (size_t i = 0; i < count; ++i) {
      present.set_index(present_count, rows.get_index(i));
      present_count += validity.RowIsValid(rows.get_index(i)) ? 1 : 0;
    }
  }
  if (field_->required && present_count < count) {
    Fail(ErrorKind::kConstraintViolation, "NULL value not allowed for NOT NULL column: {}", name_);
  }
  values_ += static_cast<int64_t>(present_count);

  switch (values.GetType().InternalType()) {
    using enum duckdb::PhysicalType;
    case STRUCT:
      for (size_t i = 0; i < children_.size(); ++i) {
        children_[i].Add(duckdb::StructVector::GetEntries(values)[i], present, present_count);
      }
      return;
    case LIST:
      return AddElements(values, present, present_count);
    case BOOL:
      return AddPrimitives<bool>(values, present, present_count);
    case INT16:
      return AddPrimitives<int16_t>(values, present, present_count);
    case INT32:
      return AddPrimitives<int32_t>(values, present, present_count);
    case INT64:
      return AddPrimitives<int64_t>(values, present, present_count);
    case INT128:
      return AddPrimitives<duckdb::hugeint_t>(values, present, present_count);
    case FLOAT:
      return AddPrimitives<float>(values, present, present_count);
    case DOUBLE:
      return AddPrimitives<double>(values, present, present_count);
    case VARCHAR:
      return AddPrimitives<duckdb::string_t>(values, present, present_count);
    default:
      Bug("a column has a type that Iceberg lacks");
  }
}

void FieldMetrics::AddElements(Vector& lists, const SelectionVector& rows, size_t count) {
  const auto* entries = FlatVector::GetData<duckdb::list_entry_t>(lists);
  std::vector<duckdb::sel_t> indexes;
  for (size_t i = 0; i < count; ++i) {
    const duckdb::list_entry_t& entry = entries[rows.get_index(i)];
    for (size_t element = 0; element < entry.length; ++element) {
      indexes.push_back(static_cast<duckdb::sel_t>(entry.offset + element));
    }
  }
  const SelectionVector used(indexes.data(), indexes.size());
  Vector& elements = duckdb::ListVector::GetChildMutable(lists);
  const bool is_map = field_->type.id == iceberg::TypeId::kMap;
  for (size_t i = 0; i < children_.size(); ++i) {
    children_[i].Add(is_map ? duckdb::StructVector::GetEntries(elements)[i] : elements, used, indexes.size());
  }
}

template <typename T>
void FieldMetrics::AddPrimitives(const Vector& values, const SelectionVector& rows, size_t count) {
  const T* data = FlatVector::GetDataUnsafe<T>(values);
  const T* least = nullptr;
  const T* greatest = nullptr;
  for (size_t i = 0; i < count; ++i) {
    const T* value = data + rows.get_index(i);
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(*value)) {
        ++nans_;
        continue;
      }
    }
    if (least == nullptr) {
      least = greatest = value;
    } else if (Precedes(*greatest, *value)) {
      greatest = value;
    } else if (Precedes(*value, *least)) {
      least = value;
    }
  }
  if (least != nullptr) {
    Widen(ReadValue(values, least - data), ReadValue(values, greatest - data));
  }
}

void FieldMetrics::Widen(const Value& lower, const Value& upper) {
  if (lower_.is_null() || iceberg::CompareValues(lower, lower_) < 0) {
    lower_ = lower;
  }
  if (iceberg::CompareValues(upper, upper_) > 0) {
    upper_ = upper;
  }
}

void FieldMetrics::Merge(const FieldMetrics& other) {
  values_ += other.values_;
  nans_ += other.nans_;
  if (!other.lower_.is_null()) {
    Widen(other.lower_, other.upper_);
  }
  for (size_t i = 0; i < children_.size(); ++i) {
    children_[i].Merge(other.children_[i]);
  }
}

void FieldMetrics::Report(int64_t rows, const std::function<MetricsMode(const std::string&)>& mode_of,
                          std::vector<iceberg::ColumnMetrics>& metrics) const {
  const iceberg::Type& type = field_->type;
  if (type.id == iceberg::TypeId::kStruct) {
    for (const FieldMetrics& child : children_) {
      child.Report(rows, mode_of, metrics);
    }
  }
  if (type.is_nested()) {
    return;
  }
  const MetricsMode mode = mode_of(name_);
  iceberg::ColumnMetrics& entry = metrics.emplace_back(field_->id);
  if (mode.counts) {
    entry.value_count = rows;
    entry.null_count = rows - values_;
    if (type.is_floating()) {
      entry.nan_count = nans_;
    }
  }
  if (mode.bound_length && !lower_.is_null()) {
    entry.lower_bound = iceberg::LowerBound(type, lower_, *mode.bound_length);
    entry.upper_bound = iceberg::UpperBound(type, upper_, *mode.bound_length);
  }
}

}  // namespace varve::engine
