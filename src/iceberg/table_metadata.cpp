#include "iceberg/table_metadata.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/limits.h"

namespace varve::iceberg {
namespace {

template <typename Part, typename IdOf>
const Part& PartById(const TableMetadata& table, const std::vector<Part>& parts, IdOf id_of, int id,
                     std::string_view noun) {
  const auto part = std::ranges::find(parts, id, id_of);
  if (part == parts.end()) {
    Fail(ErrorKind::kIcebergInvalidMetadata, "The table at '{}' has no {} with id {}", table.location, noun, id);
  }
  return *part;
}

std::string Folder(const TableMetadata& table, std::string_view property, std::string_view default_name) {
  std::string folder = table.Property(property, "");
  if (folder.empty()) {
    return fmt::format("{}/{}", table.location, default_name);
  }
  folder.erase(folder.find_last_not_of('/') + 1);
  return folder;
}

std::string_view NameSuffix(TransformKind kind) {
  switch (kind) {
    case TransformKind::kBucket:
      return "_bucket";
    case TransformKind::kTruncate:
      return "_trunc";
    case TransformKind::kYear:
      return "_year";
    case TransformKind::kMonth:
      return "_month";
    case TransformKind::kDay:
      return "_day";
    case TransformKind::kHour:
      return "_hour";
    case TransformKind::kVoid:
      return "_null";
    default:
      return "";
  }
}

/// The usual name for `field`, or a longer one if a column or one of the `others` has that.
std::string FreeName(const PartitionField& field, const Schema& schema, std::span<const PartitionField> others,
                     bool is_later_spec) {
  const auto is_free = [&](const std::string& name) {
    const Field* column = schema.FindColumn(name);
    if (column != nullptr && (column->id != field.source_id || field.transform.kind != TransformKind::kIdentity)) {
      return false;
    }
    return std::ranges::none_of(
        others, [&](const PartitionField& other) { return other.name == name && other.field_id != field.field_id; });
  };
  for (const PartitionField& other : std::views::reverse(others)) {
    if (other.field_id == field.field_id && other.transform == field.transform && is_free(other.name)) {
      return other.name;
    }
  }
  std::string stem = fmt::format("{}{}", schema.FullName(field.source_id), NameSuffix(field.transform.kind));
  // As in Java, a field that is added later has its number in its name.
  if ((is_later_spec || !is_free(stem)) && field.transform.parameter > 0) {
    stem += fmt::format("_{}", field.transform.parameter);
  }
  std::string name = stem;
  for (int number = 2; !is_free(name); ++number) {
    name = fmt::format("{}_{}", stem, number);
  }
  return name;
}

}  // namespace

const Schema& TableMetadata::SchemaById(int id) const { return PartById(*this, schemas, &Schema::id, id, "schema"); }

const PartitionSpec& TableMetadata::SpecById(int id) const {
  return PartById(*this, specs, &PartitionSpec::id, id, "partition spec");
}

const SortOrder& TableMetadata::SortOrderById(int id) const {
  return PartById(*this, sort_orders, &SortOrder::id, id, "sort order");
}

const Schema& TableMetadata::SchemaOf(const Snapshot& snapshot) const {
  return SchemaById(snapshot.schema_id.value_or(current_schema_id));
}

const Field* TableMetadata::FindField(int field_id) const {
  if (const Field* field = schema().FindField(field_id)) {
    return field;
  }
  const Schema* newest = nullptr;
  for (const Schema& other : schemas) {
    if (other.FindField(field_id) != nullptr && (newest == nullptr || other.id() > newest->id())) {
      newest = &other;
    }
  }
  return newest == nullptr ? nullptr : newest->FindField(field_id);
}

std::vector<Field> TableMetadata::PartitionFields(const PartitionSpec& partition_spec) const {
  std::vector<Field> fields;
  fields.reserve(partition_spec.fields.size());
  for (const PartitionField& field : partition_spec.fields) {
    const Field* source = FindField(field.source_id);
    const TransformKind kind = field.transform.kind;
    // The other transforms' values do not show the type of their source.
    if (source == nullptr && (kind == TransformKind::kIdentity || kind == TransformKind::kTruncate)) {
      Fail(ErrorKind::kIcebergInvalidMetadata, "No schema of the table at '{}' has the source of partition field '{}'",
           location, field.name);
    }
    fields.push_back({field.field_id, field.name,
                      field.transform.ResultType(source == nullptr ? Type{TypeId::kInt} : source->type)});
  }
  return fields;
}

const SnapshotRef* TableMetadata::FindRef(std::string_view name) const {
  const auto ref = refs.find(name);
  return ref == refs.end() ? nullptr : &ref->second;
}

SnapshotPtr TableMetadata::HeadOf(std::string_view ref) const {
  const SnapshotRef* found = FindRef(ref);
  return found == nullptr ? nullptr : snapshots.Find(found->snapshot_id);
}

std::string TableMetadata::Property(std::string_view key, std::string_view fallback) const {
  const auto property = properties.find(key);
  return property == properties.end() ? std::string(fallback) : property->second;
}

int64_t TableMetadata::IntegerProperty(std::string_view key, int64_t fallback) const {
  const auto property = properties.find(key);
  if (property == properties.end()) {
    return fallback;
  }
  const std::string_view text = Trim(property->second);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) {
    Fail(ErrorKind::kInvalidTableProperty, "Table property '{}' must be an integer, not '{}'", key, property->second);
  }
  return value;
}

bool TableMetadata::BooleanProperty(std::string_view key, bool fallback) const {
  const std::string text = Property(key, fallback ? "true" : "false");
  if (!EqualsIgnoreCase(text, "true") && !EqualsIgnoreCase(text, "false")) {
    Fail(ErrorKind::kInvalidTableProperty, "Table property '{}' must be true or false, not '{}'", key, text);
  }
  return EqualsIgnoreCase(text, "true");
}

std::string TableMetadata::DataFolder() const {
  // Older writers had two other names for the property.
  for (const std::string_view key : {"write.data.path", "write.object-storage.path", "write.folder-storage.path"}) {
    if (properties.contains(key) &&
        (key != "write.object-storage.path" || BooleanProperty("write.object-storage.enabled", false))) {
      return Folder(*this, key, "data");
    }
  }
  return location + "/data";
}

std::string TableMetadata::MetadataFolder() const { return Folder(*this, "write.metadata.path", "metadata"); }

PartitionSpec BuildPartitionSpec(const TableMetadata* table, const Schema& schema, std::vector<PartitionField> fields) {
  std::vector<PartitionField> known;
  int last_id = kFirstPartitionFieldId - 1;
  if (table != nullptr) {
    last_id = table->last_partition_id;
    for (const PartitionSpec& spec : table->specs) {
      known.insert(known.end(), spec.fields.begin(), spec.fields.end());
    }
  }
  for (PartitionField& field : fields) {
    const auto same = std::ranges::find_if(known, [&field](const PartitionField& other) {
      return other.source_id == field.source_id && other.transform == field.transform;
    });
    last_id = same == known.end() ? NextId(last_id) : last_id;
    field.field_id = same == known.end() ? last_id : same->field_id;
    if (field.name.empty()) {
      field.name = FreeName(field, schema, known, table != nullptr);
    }
    known.push_back(field);
  }
  PartitionSpec spec{.fields = std::move(fields)};
  Validate(spec, schema);
  return spec;
}

}  // namespace varve::iceberg
