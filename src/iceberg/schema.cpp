#include "iceberg/schema.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/numbers.h"
#include "base/text.h"
#include "iceberg/limits.h"

namespace varve::iceberg {
namespace {

/// In the order of TypeId.
constexpr auto kTypeNames = std::to_array<std::string_view>(
    {"boolean",   "int",         "long",     "float",     "double", "decimal", "date",         "time",
     "timestamp", "timestamptz", "string",   "uuid",      "fixed",  "binary",  "timestamp_ns", "timestamptz_ns",
     "unknown",   "variant",     "geometry", "geography", "struct", "list",    "map"});

/// What `text` has between `prefix` and `suffix`, if it is so enclosed.
std::optional<std::string_view> Inside(std::string_view text, std::string_view prefix, char suffix) {
  if (!text.starts_with(prefix) || !text.ends_with(suffix)) {
    return std::nullopt;
  }
  return text.substr(prefix.size(), text.size() - prefix.size() - 1);
}

/// Negative unless `text` is a count.
int ParseCount(std::string_view text) {
  text = Trim(text);
  int count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  return error == std::errc() && end == text.end() ? count : -1;
}

}  // namespace

const Field* FindByName(std::span<const Field> fields, std::string_view name) {
  auto field = std::ranges::find(fields, name, &Field::name);
  if (field == fields.end()) {
    field = std::ranges::find_if(fields, [name](const Field& other) { return EqualsIgnoreCase(other.name, name); });
  }
  return field == fields.end() ? nullptr : &*field;
}

Type Type::Decimal(int precision, int scale) {
  return {.id = TypeId::kDecimal, .precision = precision, .scale = scale};
}

Type Type::Fixed(int length) { return {.id = TypeId::kFixed, .length = length}; }

Type Type::Struct(std::vector<Field> fields) { return {.id = TypeId::kStruct, .fields = std::move(fields)}; }

Type Type::List(int element_id, Type element, bool element_required) {
  Type list{TypeId::kList};
  list.fields.push_back({element_id, "element", std::move(element), element_required});
  return list;
}

Type Type::Map(int key_id, Type key, int value_id, Type value, bool value_required) {
  Type map{TypeId::kMap};
  map.fields.push_back({key_id, "key", std::move(key), true});
  map.fields.push_back({value_id, "value", std::move(value), value_required});
  return map;
}

Type Type::Parse(std::string_view name) {
  const std::string lower = Lower(name);
  if (const auto length = Inside(lower, "fixed[", ']'); length && ParseCount(*length) > 0) {
    return Fixed(ParseCount(*length));
  }
  if (const auto arguments = Inside(lower, "decimal(", ')'); arguments && arguments->contains(',')) {
    const size_t comma = arguments->find(',');
    const int precision = ParseCount(arguments->substr(0, comma));
    const int scale = ParseCount(arguments->substr(comma + 1));
    if (precision > 0 && precision <= kMaxDecimalPrecision && scale >= 0 && scale <= precision) {
      return Decimal(precision, scale);
    }
  }
  for (const TypeId shape : {TypeId::kGeometry, TypeId::kGeography}) {
    const std::string_view stem = kTypeNames[std::to_underlying(shape)];
    if (lower.starts_with(stem) && Inside(Trim(name.substr(stem.size())), "(", ')')) {
      return {.id = shape, .parameters = std::string(name.substr(stem.size()))};
    }
  }
  const auto id = static_cast<TypeId>(std::ranges::find(kTypeNames, lower) - kTypeNames.begin());
  if (id >= TypeId::kStruct || id == TypeId::kDecimal || id == TypeId::kFixed) {
    Fail(ErrorKind::kNotSupported, "Iceberg type '{}' is not supported", name);
  }
  return {id};
}

std::string Type::ToString() const {
  if (id == TypeId::kDecimal) {
    return fmt::format("decimal({}, {})", precision, scale);
  }
  if (id == TypeId::kFixed) {
    return fmt::format("fixed[{}]", length);
  }
  const std::string_view name = kTypeNames[std::to_underlying(id)];
  if (!is_nested()) {
    return std::string(name) + parameters;
  }
  std::vector<std::string> parts;
  parts.reserve(fields.size());
  for (const Field& field : fields) {
    parts.push_back((id == TypeId::kStruct ? field.name + ": " : "") + field.type.ToString());
  }
  return fmt::format("{}<{}>", name, fmt::join(parts, ", "));
}

bool Type::operator==(const Type&) const = default;

bool Type::Holds(TypeId wanted) const {
  return id == wanted || std::ranges::any_of(fields, [wanted](const Field& field) { return field.type.Holds(wanted); });
}

bool CanPromote(const Type& from, const Type& to, int format_version) {
  switch (from.id) {
    case TypeId::kUnknown:
      return true;
    case TypeId::kDate:
      return to.id == TypeId::kDate || (format_version >= 3 && to.is_timestamp() && !to.is_in_utc());
    case TypeId::kInt:
      return to.id == TypeId::kInt || to.id == TypeId::kLong;
    case TypeId::kFloat:
      return to.is_floating();
    case TypeId::kDecimal:
      return to.id == TypeId::kDecimal && to.scale == from.scale && to.precision >= from.precision;
    default:
      return !from.is_nested() && from == to;
  }
}

void AssignFreshIds(std::vector<Field>& fields, int& last_id) {
  for (Field& field : fields) {
    field.id = last_id = NextId(last_id);
  }
  for (Field& field : fields) {
    AssignFreshIds(field.type.fields, last_id);
  }
}

struct Schema::State {
  struct Place {
    const Field* field;
    const Field* parent;
  };

  void Index(const std::vector<Field>& children, const Field* parent) {
    for (const Field& field : children) {
      if (!by_id.try_emplace(field.id, &field, parent).second) {
        Fail(ErrorKind::kIcebergInvalidMetadata, "Field id {} occurs twice in a schema", field.id);
      }
      highest_field_id = std::max(highest_field_id, field.id);
      Index(field.type.fields, &field);
    }
  }

  std::vector<Field> fields;
  std::vector<int> identifier_field_ids;
  std::string other_json;
  std::unordered_map<int, Place> by_id;
  int highest_field_id = 0;
  mutable std::once_flag spelled;
  mutable std::string text;
};

Schema::Schema(std::vector<Field> fields, int id, std::vector<int> identifier_field_ids, std::string other_json)
    : id_(id) {
  auto state = std::make_shared<State>(std::move(fields), std::move(identifier_field_ids), std::move(other_json));
  state->Index(state->fields, nullptr);
  for (const int field_id : state->identifier_field_ids) {
    if (!state->by_id.contains(field_id)) {
      Fail(ErrorKind::kIcebergInvalidMetadata, "Identifier field {} is not in the schema", field_id);
    }
  }
  state_ = std::move(state);
}

const std::vector<Field>& Schema::fields() const { return state_->fields; }
const std::vector<int>& Schema::identifier_field_ids() const { return state_->identifier_field_ids; }
int Schema::highest_field_id() const { return state_->highest_field_id; }
const std::string& Schema::other_json() const { return state_->other_json; }

const Field* Schema::FindField(int field_id) const {
  const auto place = state_->by_id.find(field_id);
  return place == state_->by_id.end() ? nullptr : place->second.field;
}

const Field* Schema::FindField(std::span<const std::string> path) const {
  const Field* field = nullptr;
  for (const std::string& name : path) {
    field = FindByName(field == nullptr ? fields() : field->type.fields, name);
    if (field == nullptr) {
      break;
    }
  }
  return field;
}

const Field* Schema::FindColumn(std::string_view name) const { return FindByName(fields(), name); }

std::vector<const Field*> Schema::PathTo(int field_id) const {
  std::vector<const Field*> path;
  for (const Field* field = FindField(field_id); field != nullptr; field = state_->by_id.at(field->id).parent) {
    path.push_back(field);
  }
  std::ranges::reverse(path);
  return path;
}

std::string Schema::FullName(int field_id) const {
  std::string name;
  std::string_view separator;
  for (const Field* field : PathTo(field_id)) {
    name += std::exchange(separator, ".");
    name += field->name;
  }
  return name;
}

Schema Schema::WithId(int id) const {
  Schema copy = *this;
  copy.id_ = id;
  return copy;
}

const std::string& Schema::SpellFields(std::string (*spell)(const std::vector<Field>&)) const {
  std::call_once(state_->spelled, [&] { state_->text = spell(fields()); });
  return state_->text;
}

bool Schema::SameAs(const Schema& other) const {
  return state_ == other.state_ || (fields() == other.fields() &&
                                    std::ranges::is_permutation(identifier_field_ids(), other.identifier_field_ids()));
}

}  // namespace varve::iceberg
