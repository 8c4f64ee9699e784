#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace varve::avro {

/// An enum is read as a kInt, and a string as kBytes.
enum class Kind : uint8_t { kNull, kBoolean, kInt, kLong, kFloat, kDouble, kBytes, kFixed, kRecord, kArray, kMap };

/// An Avro type, as far as Iceberg allows them: no type holds itself, and the only union is of null and one other.
struct Schema {
  Kind kind = Kind::kNull;
  /// If the type is in a union, the index of null in it; else -1.
  int null_branch = -1;
  /// If this is a field of a record, its Iceberg id; else, or if it has none, -1.
  int field_id = -1;
  /// Of kFixed, in bytes.
  int size = 0;
  std::string logical_type;
  /// A record's fields, an array's item or a map's value.
  std::vector<Schema> children;

  bool is_integer() const { return kind == Kind::kInt || kind == Kind::kLong; }
  bool is_optional() const { return null_branch >= 0; }

  /// The record's field with this id, or null.
  const Schema* FindField(int id) const;

  /// Fails with kIcebergInvalidMetadata.
  static Schema Parse(std::string json);
};

}  // namespace varve::avro
