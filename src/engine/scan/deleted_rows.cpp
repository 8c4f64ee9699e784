#include "engine/scan/deleted_rows.h"

#include <algorithm>
#include <duckdb/common/vector/struct_vector.hpp>
#include <duckdb/function/create_sort_key.hpp>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "engine/scan/field_binding.h"
#include "iceberg/deletion_vector.h"
#include "iceberg/provenance.h"
#include "table/file_cache.h"
#include "table/remote_file.h"

namespace varve::engine {
namespace {

using duckdb::FlatVector;
using iceberg::Field;
using roaring::Roaring;

/// What a node of a hash table takes besides the bytes of its key.
constexpr size_t kNodeBytes = 96;

/// The rows of a position delete file, by the path of their data file.
using PositionsByPath = std::unordered_map<std::string, Roaring>;

/// The rows of equality delete files, each as bytes that are equal just if the values are.
using KeySet = std::unordered_set<std::string>;

std::string CacheKey(std::string_view first, std::span<const table::FileRef> others) {
  std::string key(first);
  for (const table::FileRef& file : others) {
    key.append(1, '\0').append(file.entry().path);
    if (file.entry().is_deletion_vector()) {
      key.append(1, '\0').append(std::to_string(file.entry().content_offset));
    }
  }
  return key;
}

/// A chunk of the bound fields, flat, from a chunk of the columns that hold them.
void Assemble(std::span<const FieldBinding> bindings, duckdb::DataChunk& stored, duckdb::DataChunk& values) {
  const size_t count = stored.size();
  size_t next = 0;
  for (const FieldBinding& binding : bindings) {
    duckdb::Vector column = binding.source ? binding.Convert(stored.data[next++], count)
                                           : duckdb::Vector(binding.constant, duckdb::count_t(count));
    column.Flatten();
    values.data.push_back(std::move(column));
  }
  values.SetCardinalityUnsafe(count);
}

/// Calls `visit` with the fields' values in all of the file's rows, in order.
void ReadFields(duckdb::ClientContext& client, const table::Table& table, const table::FileRef& entry,
                std::span<const Field> fields, const std::function<void(duckdb::DataChunk&)>& visit) {
  const ParquetFile file(client, table, entry);
  const iceberg::NameMapping mapping = NameMappingOf(*table.metadata);
  std::vector<FieldBinding> bindings;
  std::vector<size_t> columns;
  for (const Field& field : fields) {
    const FieldBinding& binding = bindings.emplace_back(BindField(file, field, ColumnType(field.type), mapping));
    if (binding.source) {
      columns.push_back(*binding.source);
    } else if (entry.entry().content != iceberg::FileContent::kData) {
      Fail(ErrorKind::kIcebergBadData, "The delete file {} lacks the column '{}'", file.path(), field.name);
    }
  }
  if (columns.empty()) {
    columns.push_back(ParquetReader::kPosition);
  }
  ParquetReader reader(client, file, columns);
  for (size_t group = 0; group < file.footer->row_groups.size(); ++group) {
    reader.Start(group);
    while (duckdb::DataChunk* stored = reader.Next()) {
      client.InterruptCheck();
      duckdb::DataChunk values;
      Assemble(bindings, *stored, values);
      visit(values);
    }
  }
}

table::Weighed<PositionsByPath> ReadPositions(duckdb::ClientContext& client, const table::Table& table,
                                              const table::FileRef& file) {
  auto result = std::make_shared<PositionsByPath>();
  const iceberg::PathSpelling spelling(*table.metadata);
  std::string current_path;
  Roaring* current = nullptr;
  VisitPositions(client, table, file, [&](std::string_view path, uint32_t position) {
    if (current == nullptr || current_path != path) {
      current_path = path;
      current = &(*result)[spelling.Of(current_path)];
    }
    current->add(position);
  });
  size_t bytes = 0;
  for (auto& [path, positions] : *result) {
    positions.runOptimize();
    bytes += kNodeBytes + path.size() + positions.getSizeInBytes();
  }
  return {std::move(result), bytes};
}

/// The top-level column that holds this field, with no other fields in it. The field may have been dropped since.
Field EqualityColumn(const iceberg::TableMetadata& table, int field_id, std::string_view delete_file) {
  for (auto schema = table.schemas.rbegin(); schema != table.schemas.rend(); ++schema) {
    const std::vector<const Field*> path = schema->PathTo(field_id);
    if (path.empty()) {
      continue;
    }
    const auto is_struct = [](const Field* parent) { return parent->type.id == iceberg::TypeId::kStruct; };
    const Field& field = *table.FindField(field_id);
    if (std::all_of(path.begin(), path.end() - 1, is_struct) && !field.type.is_nested()) {
      return PrunedTo(path, field);
    }
  }
  Fail(ErrorKind::kIcebergInvalidMetadata, "The delete file {} matches on field {}, which is not a primitive column",
       delete_file, field_id);
}

/// Calls `visit` with the key of each of the file's rows, in order.
void ReadKeys(duckdb::ClientContext& client, const table::Table& table, const table::FileRef& file,
              std::span<const Field> columns, const std::function<void(std::string_view)>& visit) {
  const duckdb::vector<duckdb::OrderModifiers> order(
      columns.size(), {duckdb::OrderType::ASCENDING, duckdb::OrderByNullType::NULLS_FIRST});
  ReadFields(client, table, file, columns, [&](duckdb::DataChunk& rows) {
    for (duckdb::Vector& column : rows.data) {
      while (column.GetType().IsNested()) {
        column.ReferenceAndSetType(duckdb::Vector::Ref(duckdb::StructVector::GetEntries(column)[0]));
      }
    }
    duckdb::Vector keys(duckdb::LogicalType::BLOB, rows.size());
    duckdb::CreateSortKeyHelpers::CreateSortKey(rows, order, keys);
    FlatVector::SetSize(keys, rows.size());
    keys.Flatten();
    for (const duckdb::string_t& key : std::span(FlatVector::GetData<duckdb::string_t>(keys), rows.size())) {
      visit(View(key));
    }
  });
}

/// Adds the rows of `data` that equal a row of `deletes`, all of which match on these fields.
void AddEqualRows(duckdb::ClientContext& client, const table::Table& table, const table::FileRef& data,
                  std::span<const int> field_ids, std::span<const table::FileRef> deletes, Roaring& deleted) {
  if (field_ids.empty()) {
    Fail(ErrorKind::kIcebergInvalidMetadata, "The delete file {} names no fields to match on", deletes[0].entry().path);
  }
  std::vector<Field> columns;
  std::string types;
  for (const int id : field_ids) {
    types += columns.emplace_back(EqualityColumn(*table.metadata, id, deletes[0].entry().path)).type.ToString();
  }
  const auto keys = table.cache->Get<KeySet>(CacheKey(types, deletes), [&] {
    auto set = std::make_shared<KeySet>();
    size_t bytes = 0;
    for (const table::FileRef& file : deletes) {
      ReadKeys(client, table, file, columns,
               [&](std::string_view key) { bytes += set->emplace(key).second ? kNodeBytes + key.size() : 0; });
    }
    return table::Weighed<KeySet>{std::move(set), bytes};
  });
  uint32_t position = 0;
  std::string probe;
  ReadKeys(client, table, data, columns, [&](std::string_view key) {
    if (keys->contains(probe.assign(key))) {
      deleted.add(position);
    }
    ++position;
  });
}

table::Weighed<Roaring> MergeDeletes(duckdb::ClientContext& client, const table::Table& table,
                                     const table::FileRef& data, std::span<const table::FileRef> deletes) {
  auto deleted = std::make_shared<Roaring>();
  const std::string path = iceberg::PathSpelling(*table.metadata).Of(data.entry().path);
  std::map<std::vector<int>, std::vector<table::FileRef>> by_equality_ids;
  for (const table::FileRef& file : deletes) {
    if (file.entry().content == iceberg::FileContent::kEqualityDeletes) {
      by_equality_ids[file.File().equality_ids].push_back(file);
      continue;
    }
    if (file.entry().is_deletion_vector()) {
      *deleted |=
          iceberg::ReadDeletionVector(*table::OpenFile(table, file.entry().path, file.entry().file_size), file.File());
      continue;
    }
    const auto positions =
        table.cache->Get<PositionsByPath>(file.entry().path, [&] { return ReadPositions(client, table, file); });
    if (const auto found = positions->find(path); found != positions->end()) {
      *deleted |= found->second;
    }
  }
  for (const auto& [ids, files] : by_equality_ids) {
    AddEqualRows(client, table, data, ids, files, *deleted);
  }
  deleted->removeRange(static_cast<uint64_t>(data.entry().record_count), uint64_t{UINT32_MAX} + 1);
  const size_t bytes = kNodeBytes + deleted->getSizeInBytes();
  return {std::move(deleted), bytes};
}

}  // namespace

std::vector<Field> PositionDeleteFields() {
  return {{iceberg::kDeleteFilePathId, "file_path", {iceberg::TypeId::kString}, true},
          {iceberg::kDeletePositionId, "pos", {iceberg::TypeId::kLong}, true}};
}

void VisitPositions(duckdb::ClientContext& client, const table::Table& table, const table::FileRef& file,
                    const std::function<void(std::string_view, uint32_t)>& visit) {
  ReadFields(client, table, file, PositionDeleteFields(), [&](duckdb::DataChunk& rows) {
    const auto* paths = FlatVector::GetData<duckdb::string_t>(rows.data[0]);
    const auto* positions = FlatVector::GetData<int64_t>(rows.data[1]);
    for (size_t row = 0; row < rows.size(); ++row) {
      if (FlatVector::IsNull(rows.data[0], row) || FlatVector::IsNull(rows.data[1], row) ||
          !std::in_range<uint32_t>(positions[row])) {
        Fail(ErrorKind::kIcebergBadData, "The delete file {} holds an impossible position", file.entry().path);
      }
      visit(View(paths[row]), static_cast<uint32_t>(positions[row]));
    }
  });
}

std::shared_ptr<const Roaring> DeletedRows(duckdb::ClientContext& client, const table::Table& table,
                                           const table::ScanPlan& plan, const table::ScanTask& task) {
  if (task.deletes.empty()) {
    return nullptr;
  }
  std::vector<table::FileRef> deletes;
  deletes.reserve(task.deletes.size());
  for (const uint32_t index : task.deletes) {
    deletes.push_back(plan.delete_files[index]);
  }
  return table.cache->Get<Roaring>(CacheKey(task.file.entry().path, deletes),
                                   [&] { return MergeDeletes(client, table, task.file, deletes); });
}

std::shared_ptr<const Roaring> DifferingRows(duckdb::ClientContext& client, const table::Table& table,
                                             const table::ScanPlan& plan, size_t task_index) {
  if (plan.differences.empty()) {
    return nullptr;
  }
  const table::TaskDifference& difference = plan.differences[task_index];
  if (difference.positions || !difference.other_deletes) {
    return difference.positions;
  }
  const table::ScanTask& task = plan.tasks[task_index];
  const auto there = DeletedRows(client, table, plan, {task.file, false, *difference.other_deletes});
  auto rows = std::make_shared<Roaring>(there ? *there : Roaring());
  if (const auto here = DeletedRows(client, table, plan, task)) {
    *rows -= *here;
  }
  return rows;
}

}  // namespace varve::engine
