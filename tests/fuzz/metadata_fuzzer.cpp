// The metadata files of tables and views: read, written again, and changed.

#include "avro/compression.h"
#include "fuzz/harness.h"
#include "fuzz/round_trip.h"
#include "iceberg/checksum_line.h"
#include "iceberg/name_mapping.h"
#include "iceberg/single_value.h"
#include "iceberg/table_change.h"
#include "iceberg/view_metadata.h"

namespace varve::fuzz {
namespace {

using namespace iceberg;

void ReadDefaults(const std::vector<Field>& fields) {
  for (const Field& field : fields) {
    Accepts([&] {
      InitialDefault(field);
      DefaultToJson(field.type, WriteDefault(field));
    });
    ReadDefaults(field.type.fields);
  }
}

/// Adds a column, partitions and sorts by it, and commits a snapshot.
TableChange Evolve(const TableMetadata& table) {
  std::vector<Field> added = {{.name = "added", .type = {TypeId::kLong}}};
  int last_id = table.last_column_id;
  AssignFreshIds(added, last_id);
  added.insert(added.begin(), table.schema().fields().begin(), table.schema().fields().end());
  const Schema schema(added);
  const SnapshotPtr snapshot = MakeSnapshot({.id = 77,
                                             .sequence_number = table.last_sequence_number + 1,
                                             .manifest_list = "list",
                                             .operation = "append",
                                             .first_row_id = table.next_row_id},
                                            {});
  return {.updates = {UpgradeFormatVersion{std::max(table.format_version, kDefaultFormatVersion)}, AddSchema{schema},
                      SetCurrentSchema{},
                      AddPartitionSpec{BuildPartitionSpec(&table, schema, {{.source_id = last_id}})}, SetDefaultSpec{},
                      AddSortOrder{{.fields = {{.source_id = last_id}}}}, SetDefaultSortOrder{}, AddSnapshot{snapshot},
                      SetSnapshotRef{"main", {snapshot->id}}}};
}

void TryTable(const TableMetadata& table) {
  CheckRoundTrip(table, ParseTableMetadata);
  ReadDefaults(table.schema().fields());
  Accepts([&] { NameMapping::Parse(table.Property(kNameMappingProperty, "[]")).ToJson(); });
  Accepts([&] {
    table.DataFolder();
    for (const PartitionSpec& spec : table.specs) {
      table.PartitionFields(spec);
    }
    for (const SnapshotPtr& snapshot : table.snapshots) {
      snapshot->Summary();
      table.SchemaOf(*snapshot);
    }
  });
  const TableChange change = Evolve(table);
  CheckRoundTrip(ApplyChange(&table, change, NextCommitTime(&table, change)), ParseTableMetadata);
}

void TryView(const ViewMetadata& view) {
  CheckRoundTrip(view, ParseViewMetadata);
  ViewDefinition definition = view.definition();
  definition.schema = Schema({{1, "added", {TypeId::kLong}}});
  CheckRoundTrip(AddViewVersion(view, definition), ParseViewMetadata);
}

}  // namespace

void Try(std::string_view input) {
  Accepts([&] {
    if (input.contains("view-uuid")) {
      TryView(ParseViewMetadata(std::string(input), "input"));
    } else {
      TryTable(ParseTableMetadata(std::string(input), "input"));
    }
  });
}

std::vector<std::string> Seeds() {
  const std::string table = ReadWhole(VARVE_SOURCE_DIR "/tests/fuzz/seeds/metadata/table_v1.json");
  return {avro::Gzip(table), table + ChecksumLine(avro::Crc32(table))};
}

std::vector<std::string> Words() { return JsonWords(); }

}  // namespace varve::fuzz
