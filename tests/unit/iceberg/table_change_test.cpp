#include "iceberg/table_change.h"

#include <gmock/gmock.h>

#include "base/clock.h"
#include "iceberg/json_parts.h"
#include "support/fails_with.h"

namespace varve::iceberg {
namespace {

using testing::ElementsAre;

Schema Columns(int count) {
  std::vector<Field> fields;
  for (int id = 1; id <= count; ++id) {
    fields.push_back({id, fmt::format("c{}", id), {TypeId::kLong}});
  }
  return Schema(fields);
}

/// Its id is its sequence number.
AddSnapshot Add(int64_t id, int64_t timestamp_ms = 1) {
  return {MakeSnapshot({.id = id,
                        .sequence_number = id,
                        .timestamp_ms = timestamp_ms,
                        .manifest_list = "list.avro",
                        .operation = "append"},
                       {{"timestamp-ms", "kept"}})};
}

SetSnapshotRef Move(const std::string& name, int64_t id) { return {name, {id}}; }

class ChangeTest : public testing::Test {
 protected:
  /// Commits at times 20, 30 and so on, to files named after them.
  void Commit(std::vector<TableUpdate> updates) {
    table_ = ApplyChange(&table_, {.updates = std::move(updates)}, table_.last_updated_ms + 10);
    table_.metadata_location = std::to_string(table_.last_updated_ms);
  }

  TableMetadata table_ = ApplyChange(nullptr, CreateTableChange("/t/", Columns(2), {}, {}, {}), 10);
};

TEST_F(ChangeTest, CreatesATableThatReadsBack) {
  const TableMetadata table = ParseTableMetadata(ToJson(table_), "");
  EXPECT_EQ(table.location, "/t");
  EXPECT_EQ(table.uuid.size(), 36);
  EXPECT_EQ(table.last_column_id, 2);
  EXPECT_EQ(table.last_partition_id, 999);
  EXPECT_EQ(table.current_snapshot(), nullptr);
}

TEST_F(ChangeTest, LosesTheRaceWhenARequirementFails) {
  Commit({Add(1), Move("main", 1)});
  const std::vector<TableRequirement> holding = {
      AssertTableUuid{table_.uuid}, AssertRefSnapshotId{"main", 1}, AssertRefSnapshotId{"b"},
      AssertLastAssignedFieldId{2}, AssertCurrentSchemaId{0},       AssertLastAssignedPartitionId{999},
      AssertDefaultSpecId{0},       AssertDefaultSortOrderId{0},    AssertMetadataLocation{"20"}};
  EXPECT_NO_THROW(ApplyChange(&table_, {holding}, 30));
  for (const TableRequirement& failing : std::vector<TableRequirement>{
           AssertCreate{}, AssertTableUuid{"other"}, AssertRefSnapshotId{"main"}, AssertRefSnapshotId{"b", 1},
           AssertLastAssignedFieldId{1}, AssertCurrentSchemaId{1}, AssertLastAssignedPartitionId{1000},
           AssertDefaultSpecId{1}, AssertDefaultSortOrderId{1}, AssertMetadataLocation{"10"}}) {
    EXPECT_THAT([&] { ApplyChange(&table_, {{failing}}, 30); }, FailsWith(ErrorKind::kCommitLostRace));
  }
  Commit({Add(3)});
  EXPECT_THAT([&] { Commit({Add(2)}); }, FailsWith(ErrorKind::kCommitLostRace));
}

TEST_F(ChangeTest, LogsOnlyWhereEachCommitLeavesMain) {
  Commit({Add(1), Move("main", 1), Add(2), Move("main", 2)});
  Commit({Add(3), Move("b", 3)});
  Commit({Move("main", 1)});
  Commit({SetSnapshotRef{"main", {.snapshot_id = 1, .min_snapshots_to_keep = 2}}});
  EXPECT_THAT(table_.snapshot_log, ElementsAre(SnapshotLogEntry{20, 2}, SnapshotLogEntry{40, 1}));
  EXPECT_EQ(table_.snapshots.Find(1)->timestamp_ms, 1);
  const SnapshotPtr stamped = ParseSnapshot(table_.snapshots.Find(2)->json);
  EXPECT_EQ(stamped->timestamp_ms, 20);
  EXPECT_EQ(stamped->Summary().at("timestamp-ms"), "kept");
}

TEST_F(ChangeTest, SharesUnchangedSnapshots) {
  Commit({Add(1), Move("main", 1)});
  const SnapshotPtr first = table_.snapshots[0];
  Commit({Add(2), Move("main", 2)});
  EXPECT_EQ(table_.snapshots[0], first);
}

TEST_F(ChangeTest, VersionsThatShareALongHistoryStayApart) {
  for (int length = 1; length <= 1025; ++length) {
    Commit({Add(length), Move("main", length)});
    // Around the lengths at which a list starts to share more.
    if (length % 512 > 1) {
      continue;
    }
    const TableMetadata fork = ApplyChange(&table_, {.updates = {Add(9999), Move("main", 9999)}}, INT32_MAX);
    for (const TableMetadata* version : {&fork, &std::as_const(table_)}) {
      const TableMetadata read = ParseTableMetadata(ToJson(*version), "");
      ASSERT_EQ(read.snapshots.size(), length + (version == &fork ? 1 : 0));
      EXPECT_TRUE(std::ranges::equal(read.snapshot_log, version->snapshot_log));
      for (size_t i = 0; i < read.snapshots.size(); ++i) {
        ASSERT_EQ(version->snapshots.IndexOf(read.snapshot_log[i].snapshot_id), i);
        ASSERT_EQ(read.snapshots[i]->json, version->snapshots[i]->json);
      }
    }
  }
  EXPECT_EQ(table_.snapshots.Find(9999), nullptr);
}

TEST(Snapshot, ReadsASummaryAsOtherWritersSpellIt) {
  const auto summary_of = [](const std::string& json) { return Snapshot{.json = json}.Summary(); };
  EXPECT_EQ(summary_of(R"({"summary": {"b": 7 , "operation": "append", "a\n": "x", "c": null, "a\n": "\u00e9"}})"),
            (Properties{{"a\n", "é"}, {"b", "7"}}));
  EXPECT_EQ(summary_of(R"({"summary": null})"), Properties());
  EXPECT_EQ(summary_of("{}"), Properties());
  EXPECT_THAT([&] { summary_of(R"({"summary": {"a" "b"}})"); }, FailsWith(ErrorKind::kIcebergInvalidMetadata));
}

TEST_F(ChangeTest, RemovesWhatBelongsToARemovedSnapshot) {
  for (const int id : {1, 2, 3}) {
    Commit({Add(id), Move("main", id), SetStatistics{{id, "stats", "{}"}}});
  }
  Commit({Move("b", 2), RemoveSnapshots{{2}}});
  EXPECT_EQ(table_.snapshots.size(), 2);
  EXPECT_EQ(table_.FindRef("b"), nullptr);
  EXPECT_EQ(table_.statistics.size(), 2);
  EXPECT_THAT(table_.snapshot_log, ElementsAre(SnapshotLogEntry{40, 3}));
}

TEST_F(ChangeTest, CapsTheMetadataLog) {
  for (int i = 0; i < 5; ++i) {
    Commit({SetProperties{{{"write.metadata.previous-versions-max", "2"}}}});
  }
  EXPECT_THAT(table_.metadata_log, ElementsAre(MetadataLogEntry{40, "40"}, MetadataLogEntry{50, "50"}));
}

TEST_F(ChangeTest, ReusesTheIdsOfEqualLayouts) {
  const PartitionSpec spec{7, {{1, 1000, "c1"}}};
  Commit({AddSchema{Columns(3)}, SetCurrentSchema{}, AddPartitionSpec{spec}, SetDefaultSpec{}, AddSortOrder{{0, {{2}}}},
          SetDefaultSortOrder{}});
  const auto ids = [&] {
    return std::array{table_.current_schema_id, table_.default_spec_id, table_.default_sort_order_id};
  };
  EXPECT_THAT(ids(), ElementsAre(1, 1, 1));
  Commit({AddSchema{Columns(2)}, SetCurrentSchema{}, AddPartitionSpec{}, SetDefaultSpec{}, AddSortOrder{},
          SetDefaultSortOrder{}});
  EXPECT_THAT(ids(), ElementsAre(0, 0, 0));
  EXPECT_EQ(table_.last_column_id, 3);
  EXPECT_EQ(table_.last_partition_id, 1000);
}

TEST_F(ChangeTest, RefusesUpdatesThatMakeNoSense) {
  Commit({Add(1), AddPartitionSpec{{0, {{2, 1000, "c2"}}}}, SetDefaultSpec{}});
  for (const TableUpdate& update : std::vector<TableUpdate>{
           Add(1), Move("main", 9), Move("", 1), SetSnapshotRef{"main", {1, RefKind::kTag}},
           SetSnapshotRef{"t", {1, RefKind::kTag, 2}}, SetSnapshotRef{"b", {1, RefKind::kBranch, 0}},
           SetCurrentSchema{}, SetDefaultSpec{5}, RemoveSchemas{{0}}, RemovePartitionSpecs{{1}}, SetLocation{""},
           AssignUuid{"0e9a3a1c-6a3b-4d0e-9c55-2f1f8f6f0a11"}, AddPartitionSpec{{0, {{1, 1000, "c1"}}}}}) {
    EXPECT_THAT([&] { Commit({update}); }, FailsWith(ErrorKind::kInvalidArguments)) << update.index();
  }
  EXPECT_THAT([&] { Commit({AddSchema{Columns(1)}, SetCurrentSchema{}}); },
              FailsWith(ErrorKind::kInvalidTableProperty));
}

TEST_F(ChangeTest, ChangesAVersion1TableOnlyByUpgradingIt) {
  table_.format_version = 1;
  table_.uuid.clear();
  EXPECT_THAT([&] { Commit({Add(1)}); }, FailsWith(ErrorKind::kNotSupported, "version 1"));
  EXPECT_THAT([&] { Commit({UpgradeFormatVersion{4}}); }, FailsWith(ErrorKind::kNotSupported));
  Commit({UpgradeFormatVersion{2}, Add(1)});
  EXPECT_EQ(table_.format_version, 2);
  EXPECT_FALSE(table_.uuid.empty());
}

TEST_F(ChangeTest, GivesOutNoRowIdTwice) {
  const auto add = [](int64_t id, int64_t first_row_id) {
    Snapshot snapshot = *Add(id).snapshot;
    snapshot.first_row_id = first_row_id;
    snapshot.added_rows = 5;
    return AddSnapshot{MakeSnapshot(snapshot, {})};
  };
  Commit({UpgradeFormatVersion{3}, add(1, 0)});
  EXPECT_THAT([&] { Commit({add(2, 4)}); }, FailsWith(ErrorKind::kCommitLostRace, "first-row-id is 4"));
  EXPECT_THAT([&] { Commit({Add(2)}); }, FailsWith(ErrorKind::kCommitLostRace, "first-row-id is missing"));
  Commit({add(2, 7), RemoveSnapshots{{1, 2}}});
  EXPECT_EQ(ParseTableMetadata(ToJson(table_), "").next_row_id, 12);
}

TEST_F(ChangeTest, CommitTimesIncreaseThoughTheClockIsBehind) {
  const int64_t future = NowMillis() + 3'600'000;
  EXPECT_LT(NextCommitTime(&table_), future);
  EXPECT_EQ(NextCommitTime(&table_, {.updates = {Add(1, future)}}), future);
  table_.last_updated_ms = future;
  EXPECT_EQ(NextCommitTime(&table_), future + 1);
}

}  // namespace
}  // namespace varve::iceberg
