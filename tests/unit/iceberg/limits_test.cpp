#include "iceberg/limits.h"

#include <gmock/gmock.h>

#include "iceberg/json_parts.h"
#include "iceberg/table_change.h"
#include "manifest_fixture.h"
#include "support/fails_with.h"

namespace varve::iceberg {
namespace {

TableMetadata Created(int field_id) {
  return ApplyChange(nullptr, CreateTableChange("/t", Schema({{field_id, "a", {TypeId::kInt}}}), {}, {}, {}), 1);
}

TEST(Limits, AColumnCannotTakeAReservedId) {
  EXPECT_EQ(Created(2147483447).last_column_id, 2147483447);
  for (const int id : {-1, kRowIdFieldId}) {
    EXPECT_THAT([&] { Created(id); }, FailsWith(ErrorKind::kInvalidArguments, "field id"));
  }
}

TEST(Limits, IdsRunOutWithoutWrapping) {
  TableMetadata table = Created(1);
  table.schemas.push_back(table.schema().WithId(INT32_MAX));
  EXPECT_THAT([&] { ApplyChange(&table, {.updates = {AddSchema{Schema()}}}, 2); },
              FailsWith(ErrorKind::kNotSupported, "none left"));
  EXPECT_THAT(
      [] {
        ParseSnapshot(
            R"({"snapshot-id":1,"timestamp-ms":1,"manifest-list":"a","sequence-number":9223372036854775807})");
      },
      FailsWith(ErrorKind::kIcebergInvalidMetadata, "sequence number"));
}

TEST(Limits, AManifestCannotGiveAPartitionAnotherType) {
  const TableMetadata of_text = TableOf({{1, "a", {TypeId::kString}}}, {{.source_id = 1}});
  const WrittenManifest written = ManifestOf(of_text, {{.path = "d", .partition = {std::string("x")}}});
  ManifestWriter writer(TableOf({{1, "a", {TypeId::kInt}}}, {{.source_id = 1}}), 0, ManifestContent::kData, 2);
  EXPECT_THAT([&] { writer.AddExisting(*written.decoded, 0); },
              FailsWith(ErrorKind::kIcebergInvalidMetadata, "not of type int"));
}

TEST(Limits, AManifestCannotCountSoManyRowsThatSumsOverflow) {
  const TableMetadata table = TableOf({{1, "a", {TypeId::kInt}}});
  EXPECT_THAT([&] { ManifestOf(table, {{.path = "d", .record_count = INT64_MAX}}); },
              FailsWith(ErrorKind::kIcebergInvalidMetadata, "impossible"));
}

}  // namespace
}  // namespace varve::iceberg
