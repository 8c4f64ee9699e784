#include "table/schema_fit.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/limits.h"
#include "table/scan_plan.h"

namespace varve::table {
namespace {

using iceberg::Field;
using iceberg::Schema;

/// With `later`, it judges only the fields that this schema has dropped.
std::optional<std::string> FindMisfit(const Schema& written, const Schema& reader, std::span<const Field> fields,
                                      const Schema* later = nullptr) {
  for (const Field& field : fields) {
    const Field* stored = written.FindField(field.id);
    const bool judged = later == nullptr || later->FindField(field.id) == nullptr;
    if (judged && field.required && (stored == nullptr ? field.initial_default.empty() : !stored->required)) {
      return fmt::format("column '{}' is NOT NULL, but may be NULL in them", reader.FullName(field.id));
    }
    if (stored == nullptr || stored->type.id == iceberg::TypeId::kUnknown) {
      continue;
    }
    if (judged &&
        (field.type.is_nested() ? field.type.id != stored->type.id
                                : !iceberg::CanPromote(stored->type, field.type, iceberg::kNewestFormatVersion))) {
      return fmt::format("column '{}' has type {}, but is {} in them", reader.FullName(field.id), field.type.ToString(),
                         stored->type.ToString());
    }
    if (std::optional<std::string> misfit = FindMisfit(written, reader, field.type.fields, later)) {
      return misfit;
    }
  }
  return std::nullopt;
}

/// A dropped column's values stay in the files, with the type that it last had, and show again if `reader` has it.
std::optional<std::string> FindDroppedMisfit(const iceberg::TableMetadata& table, const iceberg::SnapshotPtr& snapshot,
                                             const Schema& reader) {
  std::set<int> seen{table.SchemaOf(*snapshot).id()};
  for (const iceberg::SnapshotPtr& ancestor : Ancestors(table, snapshot)) {
    const Schema& earlier = table.SchemaOf(*ancestor);
    if (seen.insert(earlier.id()).second) {
      if (auto misfit = FindMisfit(earlier, reader, reader.fields(), &table.SchemaOf(*snapshot))) {
        return misfit;
      }
    }
  }
  return std::nullopt;
}

/// Lifts NOT NULL from the fields of which the files' metrics show that they hold no NULL. Returns whether there is
/// any.
bool AllowForMetrics(std::vector<Field>& fields, std::span<const ScanTask> files) {
  bool any = false;
  for (Field& field : fields) {
    if (field.type.id == iceberg::TypeId::kStruct
            ? AllowForMetrics(field.type.fields, files)
            : field.required && !field.type.is_nested() && SummarizeColumn(files, field).null_count == 0) {
      field.required = false;
      any = true;
    }
  }
  return any;
}

}  // namespace

std::optional<std::string> FindMisfit(const Schema& written, const Schema& reader) {
  return FindMisfit(written, reader, reader.fields());
}

std::optional<std::string> FindMisfit(const Table& table, const iceberg::SnapshotPtr& snapshot, const Schema& reader) {
  const Schema& written = table.metadata->SchemaOf(*snapshot);
  const auto find = [&](const Schema& schema) {
    return FindMisfit(written, schema).or_else([&] { return FindDroppedMisfit(*table.metadata, snapshot, schema); });
  };
  if (!find(reader) || CountFiles({table, snapshot, written}).records == 0) {
    return std::nullopt;
  }
  std::vector<Field> fields = reader.fields();
  AllowForMetrics(fields, PlanScan({table, snapshot, written}).tasks);
  return find(Schema(std::move(fields)));
}

void CheckOtherBranchesFit(const Table& table, const Schema& schema) {
  for (const auto& [name, ref] : table.metadata->refs) {
    if (ref.kind != iceberg::RefKind::kBranch || name == iceberg::kMainBranch) {
      continue;
    }
    if (const auto misfit = FindMisfit(table, table.metadata->HeadOf(name), schema)) {
      Fail(
          ErrorKind::kNotSupported,
          "All branches of table '{}' share its columns, and the rows of branch '{}' would not fit them: {}. Drop that "
          "branch first; a tag can keep its rows",
          table.FullName(), name, *misfit);
    }
  }
}

void CheckNames(std::span<const Field> fields) {
  std::set<std::string> seen;
  for (const Field& field : fields) {
    if (field.name.empty()) {
      Fail(ErrorKind::kNotSupported, "Every column of a table, and every field of its rows, needs a name");
    }
    if (!seen.insert(Lower(field.name)).second) {
      Fail(ErrorKind::kDuplicateColumnName, "Column name '{}' specified more than once", field.name);
    }
    CheckNames(field.type.fields);
  }
}

void Renumber(Field& field, int& last_id) {
  field.id = last_id = iceberg::NextId(last_id);
  iceberg::AssignFreshIds(field.type.fields, last_id);
}

}  // namespace varve::table
