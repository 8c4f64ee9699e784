#include "iceberg/manifest.h"

#include <gmock/gmock.h>

#include <random>

#include "avro/container.h"
#include "iceberg/avro_fields.h"
#include "iceberg/values.h"
#include "manifest_fixture.h"
#include "storage/local_file_system.h"
#include "support/fails_with.h"
#include "support/scratch_folder.h"

namespace varve::iceberg {
namespace {

using namespace std::string_literals;
using enum TypeId;

const TableMetadata kTable = TableOf({{1, "n", {kInt}}, {2, "s", {kString}}}, {{.source_id = 1}});

DataFile FileOf(int64_t n) {
  return {.path = "/t/" + std::to_string(n),
          .partition = {n},
          .record_count = n,
          .file_size = 100,
          .metrics = {{.field_id = 1, .size = 5, .value_count = n, .null_count = 0},
                      {.field_id = 2, .nan_count = 0, .lower_bound = "", .upper_bound = "z"}},
          .key_metadata = "key",
          .split_offsets = {4, 50},
          .sort_order_id = 0};
}

/// A version 1 manifest as no engine writes it: its fields are reordered and renamed, and one is unknown.
std::string ForeignManifest() {
  const std::string partition =
      RecordType("p", {RequiredField(1007, "other_id", R"([{"type":"int","logicalType":"date"},"null"])")});
  const std::string file = RecordType(
      "f", {RequiredField(104, "a", kAvroLong), RequiredField(999, "b", R"({"type":"map","values":"double"})"),
            RequiredField(103, "c", kAvroInt), RequiredField(102, "d", partition), RequiredField(101, "e", kAvroString),
            RequiredField(100, "f", kAvroString)});
  avro::ContainerWriter container;
  for (const int status : {0, 1, 2}) {
    avro::Encoder& output = container.StartRecord();
    output.WriteLong(100);
    output.WriteLong(1);
    output.WriteBytes("key");
    output.WriteFixed("8 bytes.");
    output.WriteLong(0);
    output.WriteLong(10 + status);
    output.WriteLong(0);
    output.WriteLong(-3);
    output.WriteBytes("parquet");
    output.WriteBytes("/t/" + std::to_string(status));
    output.WriteLong(status == 0 ? 70 : 71);
    output.WriteLong(status);
  }
  return container.Finish(
      RecordType("e", {RequiredField(2, "g", file), RequiredField(1, "h", kAvroLong), RequiredField(0, "i", kAvroInt)}),
      {{"partition-spec-id", "4"}});
}

TEST(Manifest, KeepsEveryFieldOfAFile) {
  const std::vector<DataFile> files = {FileOf(7), FileOf(3), FileOf(7)};
  const WrittenManifest manifest = ManifestOf(kTable, files);
  for (size_t i = 0; i < files.size(); ++i) {
    EXPECT_TRUE(manifest.decoded->File(i) == files[i]);
  }
  EXPECT_EQ(manifest.decoded->partitions().size(), 2);
  EXPECT_EQ(manifest.file.added, (EntryCounts{3, 17}));
  EXPECT_EQ(manifest.file.partitions.at(0), (PartitionSummary{false, false, ToBytes({kInt}, 3L), ToBytes({kInt}, 7L)}));
  EXPECT_EQ(manifest.decoded->Metrics(1)[1].value_count, 3);
  EXPECT_EQ(manifest.decoded->Metrics(2)[1].lower_bound, "");
  EXPECT_EQ(manifest.decoded->Metrics(2)[1].null_count, -1);
}

TEST(Manifest, KeepsPartitionsOfEveryType) {
  const std::vector<std::pair<Type, Value>> samples = {
      {{kBoolean}, true},
      {{kInt}, -1L},
      {{kLong}, INT64_MIN},
      {{kFloat}, 1.5},
      {{kDouble}, 0.1},
      {Type::Decimal(9, 2), Int128{-1}},
      {Type::Decimal(38, 0), kPowersOfTen[38] - 1},
      {{kDate}, -1L},
      {{kTime}, 1L},
      {{kTimestamp}, -1L},
      {{kTimestampTz}, 1L},
      {{kString}, "é"s},
      {{kUuid}, "0123456789abcdef"s},
      {Type::Fixed(2), "\0\xFF"s},
      {{kBinary}, ""s},
  };
  for (const auto& [type, value] : samples) {
    const TableMetadata table = TableOf({{1, "c", type}}, {{.source_id = 1}});
    const WrittenManifest manifest =
        ManifestOf(table, {{.path = "a", .partition = {value}}, {.path = "b", .partition = {Value()}}});
    EXPECT_TRUE(manifest.decoded->File(0).partition == Partition{value}) << type.ToString();
    EXPECT_TRUE(manifest.decoded->File(1).partition.at(0).is_null());
    EXPECT_TRUE(FromBytes(type, *manifest.file.partitions[0].upper_bound) == value) << type.ToString();
  }
}

TEST(Manifest, CopiedEntriesKeepTheirSequenceNumbers) {
  ManifestWriter first(kTable, 0, ManifestContent::kData, 11);
  first.Add(FileOf(1));
  first.Add(FileOf(2), 2);
  const WrittenManifest old = Commit(kTable, first, 5);
  EXPECT_EQ(old.file.min_sequence_number, 2);

  ManifestWriter second(kTable, 0, ManifestContent::kData, 12);
  second.AddExisting(*old.decoded, 0);
  second.AddDeleted(*old.decoded, 1);
  second.Add(FileOf(3));
  const WrittenManifest next = Commit(kTable, second, 9);
  const auto is = [](EntryStatus status, int64_t snapshot_id, int64_t data, int64_t file) {
    using testing::Field;
    return AllOf(Field(&ManifestEntry::status, status), Field(&ManifestEntry::snapshot_id, snapshot_id),
                 Field(&ManifestEntry::sequence_number, data), Field(&ManifestEntry::file_sequence_number, file));
  };
  EXPECT_THAT(next.decoded->entries(),
              ElementsAre(is(EntryStatus::kExisting, 11, 5, 5), is(EntryStatus::kDeleted, 12, 2, 5),
                          is(EntryStatus::kAdded, 12, 9, 9)));
  EXPECT_EQ(next.file.min_sequence_number, 5);
  EXPECT_TRUE(next.decoded->File(0) == FileOf(1));
}

TEST(Manifest, BindsAnotherWritersFieldsById) {
  const Manifest foreign(ForeignManifest(), {.sequence_number = 0}, kTable.spec());
  const DataFile expected{.path = "/t/1", .partition = {-3L}, .record_count = 11, .file_size = 100};
  EXPECT_TRUE(foreign.File(1) == expected);

  ManifestWriter writer(kTable, 0, ManifestContent::kData, 12);
  writer.AddExisting(foreign, 1);
  const WrittenManifest copy = Commit(kTable, writer, 3);
  EXPECT_TRUE(copy.decoded->File(0) == expected);
  EXPECT_EQ(copy.decoded->entries()[0].sequence_number, 0);
}

TEST(Manifest, DamageIsAnErrorThatNamesTheFile) {
  const WrittenManifest sound = ManifestOf(kTable, {FileOf(1), FileOf(2), FileOf(3)});
  const size_t records = sound.bytes.find("/t/1") - 10;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  int refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::string bytes = sound.bytes;
    const size_t start = trial % 4 == 0 ? 0 : records;
    bytes[start + random() % (bytes.size() - start)] = static_cast<char>(random());
    bytes.resize(trial % 10 == 1 ? random() % bytes.size() : bytes.size());
    try {
      const Manifest manifest(bytes, sound.file, kTable.spec());
      manifest.Metrics(2);
      for (size_t i = 0; i < manifest.entries().size(); ++i) {
        manifest.File(i);
      }
    } catch (const Error& error) {
      ++refused;
      ASSERT_THAT(error.kind(), testing::AnyOf(ErrorKind::kIcebergInvalidMetadata, ErrorKind::kNotSupported));
      ASSERT_THAT(error.what(), testing::HasSubstr(sound.file.path));
    }
  }
  EXPECT_GT(refused, 500);
}

TEST(Manifest, OneThatLostItsLastBlockIsRefused) {
  const WrittenManifest sound = ManifestOf(kTable, {FileOf(1)});
  const std::string marker = sound.bytes.substr(sound.bytes.size() - 16);
  const ScratchFolder folder;
  const auto files = storage::MakeLocalFileSystem();
  ManifestFile file = sound.file;
  file.path = folder / "cut.avro";
  files->Write(file.path, sound.bytes.substr(0, sound.bytes.find(marker) + marker.size()));
  EXPECT_THAT([&] { Manifest::Read(*files, file, kTable.spec()); },
              FailsWith(ErrorKind::kIcebergInvalidMetadata, file.path));
}

class ManifestList : public testing::Test {
 protected:
  ScratchFolder folder;
  std::shared_ptr<storage::FileSystem> files = storage::MakeLocalFileSystem();
  Snapshot snapshot{.id = 72, .sequence_number = 8, .manifest_list = folder / "list.avro"};
};

TEST_F(ManifestList, KeepsEveryFieldAndAssignsSequenceNumbers) {
  std::vector<ManifestFile> manifests = {{"/m0",
                                          1,
                                          2,
                                          ManifestContent::kDeletes,
                                          4,
                                          3,
                                          5,
                                          {6, 7},
                                          {8, 9},
                                          {10, 11},
                                          {{true}, {false, true, "a", "b"}},
                                          "k"},
                                         {.path = "/m1"}};
  WriteManifestList(*files, snapshot, manifests);
  manifests[1].sequence_number = manifests[1].min_sequence_number = 8;
  EXPECT_EQ(ReadManifestList(*files, snapshot), manifests);
}

TEST_F(ManifestList, IsWorkedOutWhereVersion1HasNone) {
  const std::string bytes = ForeignManifest();
  files->Write(folder / "m0", bytes);
  const ManifestFile expected{folder / "m0", std::ssize(bytes), 4,      ManifestContent::kData, 0, 0, 71,
                              {1, 11},       {1, 10},           {1, 12}};
  EXPECT_THAT(ReadManifestList(*files, {.id = 72, .manifests = {folder / "m0"}}), testing::ElementsAre(expected));
}

TEST_F(ManifestList, AnotherKindOfFileIsRefusedByName) {
  files->Write(snapshot.manifest_list, ForeignManifest());
  EXPECT_THAT([&] { ReadManifestList(*files, snapshot); },
              FailsWith(ErrorKind::kIcebergInvalidMetadata, snapshot.manifest_list));
}

}  // namespace
}  // namespace varve::iceberg
