#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace varve::iceberg {

enum class TypeId : uint8_t {
  kBoolean,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kDecimal,
  kDate,
  kTime,
  kTimestamp,
  kTimestampTz,
  kString,
  kUuid,
  kFixed,
  kBinary,
  // Format version 3 adds these six.
  kTimestampNs,
  kTimestampTzNs,
  kUnknown,
  kVariant,
  kGeometry,
  kGeography,
  kStruct,
  kList,
  kMap,
};

struct Field;

/// An Iceberg type. A plain one is written `Type{TypeId::kLong}`.
struct Type {
  TypeId id = TypeId::kStruct;
  int precision = 0;
  int scale = 0;
  /// Of kFixed, in bytes.
  int length = 0;
  /// A struct's fields, a list's `element`, or a map's `key` and `value`.
  std::vector<Field> fields;
  /// What follows the name of a geometry or a geography, such as `(EPSG:4326)`.
  std::string parameters;
  /// JSON members of a nested type that we keep but do not use, each with a leading comma.
  std::string other_json;

  static Type Decimal(int precision, int scale);
  static Type Fixed(int length);
  static Type Struct(std::vector<Field> fields);
  static Type List(int element_id, Type element, bool element_required = false);
  static Type Map(int key_id, Type key, int value_id, Type value, bool value_required = false);

  /// The primitive type with this name in the specification. Others are refused by name, with kNotSupported.
  static Type Parse(std::string_view name);

  bool is_nested() const { return id >= TypeId::kStruct; }
  bool is_floating() const { return id == TypeId::kFloat || id == TypeId::kDouble; }
  /// A Value of such a type is in the packed form of Moment::ToWide, as SQL's timestamp(9) is.
  bool has_nanos() const { return id == TypeId::kTimestampNs || id == TypeId::kTimestampTzNs; }
  bool is_timestamp() const { return id == TypeId::kTimestamp || id == TypeId::kTimestampTz || has_nanos(); }
  bool is_in_utc() const { return id == TypeId::kTimestampTz || id == TypeId::kTimestampTzNs; }
  /// Variants and shapes have no order, so no bounds that we read, and no default but NULL.
  bool is_opaque() const { return id >= TypeId::kVariant && id <= TypeId::kGeography; }

  /// Whether this type, or one at any depth within it, has this id.
  bool Holds(TypeId wanted) const;

  /// The specification's name, such as `decimal(9, 2)` or `list<long>`.
  std::string ToString() const;

  /// Compares field ids too.
  bool operator==(const Type&) const;
};

struct Field {
  int id = 0;
  std::string name;
  Type type;
  bool required = false;
  std::string doc;
  /// JSON members that we keep but do not use, each with a leading comma.
  std::string other_json;
  /// The values of rows that were written before the field was added, and of new rows that leave it out. Both are in
  /// the JSON of single_value.h, and empty for NULL.
  std::string initial_default;
  std::string write_default;

  bool operator==(const Field&) const = default;
};

/// The field of this name, preferring an exact match to one in another letter case, or null.
const Field* FindByName(std::span<const Field> fields, std::string_view name);

/// Whether a column of type `from` may become `to`: the same primitive type, or one of the specification's widenings.
bool CanPromote(const Type& from, const Type& to, int format_version = 2);

/// Numbers `fields` and all that they contain from `last_id + 1`, a level at a time, and advances `last_id`.
void AssignFreshIds(std::vector<Field>& fields, int& last_id);

/// An immutable schema. Copies are cheap and share their fields, which stay valid as long as any copy does.
class Schema {
 public:
  /// Fails with kIcebergInvalidMetadata if a field id repeats or an identifier field is missing.
  explicit Schema(std::vector<Field> fields = {}, int id = 0, std::vector<int> identifier_field_ids = {},
                  std::string other_json = {});

  int id() const { return id_; }
  const std::vector<Field>& fields() const;
  const std::vector<int>& identifier_field_ids() const;
  int highest_field_id() const;
  /// JSON members that we keep but do not use, each with a leading comma.
  const std::string& other_json() const;

  /// The field at any depth, or null.
  const Field* FindField(int field_id) const;

  /// The field that these names lead to from the top, or null. An exact match wins over one in another letter case.
  const Field* FindField(std::span<const std::string> path) const;
  const Field* FindColumn(std::string_view name) const;

  /// The fields from a top-level column down to this one; empty if there is none.
  std::vector<const Field*> PathTo(int field_id) const;

  /// The names along PathTo, joined by dots.
  std::string FullName(int field_id) const;

  Schema WithId(int id) const;

  /// Whether all but the schemas' own ids are equal.
  bool SameAs(const Schema& other) const;

  /// What `spell` gave for the fields the first time that any copy was asked, so it must be the same every time.
  const std::string& SpellFields(std::string (*spell)(const std::vector<Field>&)) const;

 private:
  struct State;

  int id_;
  std::shared_ptr<const State> state_;
};

/// Reserved ids of the columns in a position delete file.
inline constexpr int kDeleteFilePathId = 2147483546;
inline constexpr int kDeletePositionId = 2147483545;

/// Reserved ids of the columns that hold a row's lineage. A scan takes them as hidden columns.
inline constexpr int kRowIdFieldId = 2147483540;
inline constexpr int kLastUpdatedFieldId = 2147483539;

}  // namespace varve::iceberg
