// Avro files, and the manifests and manifest lists in them: read, pruned by, and written again.
//
// An input is a whole file, or a short form in which lengths cannot go wrong: a byte that picks the schema of one of
// the samples, a byte that counts the records, and the records.

#include <snappy.h>
#include <zstd.h>

#include <bit>

#include "avro/compression.h"
#include "avro/container.h"
#include "fuzz/harness.h"
#include "fuzz/memory_files.h"
#include "iceberg/file_filter.h"
#include "iceberg/file_screen.h"
#include "iceberg/manifest.h"
#include "iceberg/table_metadata.h"

namespace varve::fuzz {
namespace {

using namespace iceberg;

constexpr int kManifestPathId = 500;

/// A column of each type that a partition can have, and a value of it.
const std::vector<std::pair<Type, Value>>& Columns() {
  static const std::vector<std::pair<Type, Value>> columns = {{{TypeId::kInt}, int64_t{7}},
                                                              {{TypeId::kString}, std::string("é")},
                                                              {Type::Decimal(9, 2), Int128{-150}},
                                                              {{TypeId::kTimestampNs}, Int128{0}},
                                                              {{TypeId::kFloat}, 1.5},
                                                              {{TypeId::kUuid}, std::string(16, 'u')},
                                                              {{TypeId::kBoolean}, true},
                                                              {{TypeId::kTimestamp}, int64_t{1}}};
  return columns;
}

TableMetadata MakeTable(int format_version) {
  TableMetadata table{.format_version = format_version, .current_schema_id = 0, .default_spec_id = 0};
  std::vector<Field> fields;
  PartitionSpec& spec = table.specs.emplace_back();
  for (int id = 1; const auto& [type, value] : Columns()) {
    fields.push_back({id, fmt::format("c{}", id), type});
    spec.fields.push_back({id, kFirstPartitionFieldId + id, fields.back().name});
    ++id;
  }
  table.schemas.emplace_back(std::move(fields));
  return table;
}

const TableMetadata& Table() {
  static const TableMetadata table = MakeTable(3);
  return table;
}

FileFilter MakeFilter() {
  std::vector<Predicate> tests;
  for (const Field& field : Table().schema().fields()) {
    tests.push_back(Predicate::Test(Operator::kEqual, field, {Columns()[field.id - 1].second}));
  }
  return {Predicate::Or(std::move(tests)), Table().spec()};
}

const FileFilter& Filter() {
  static const FileFilter filter = MakeFilter();
  return filter;
}

EncodedManifest SampleManifest(int format_version, ManifestContent content) {
  DataFile file{.path = "d", .record_count = 3, .file_size = 9, .split_offsets = {4}};
  file.metrics = {{1, 5, 3, 0, 0, std::string(4, '\0'), std::string(4, '\1')}, {2, 5, 3, 1, 0, "a", "b"}};
  for (const auto& [type, value] : Columns()) {
    file.partition.push_back(value);
  }
  DataFile other = file;
  other.partition.assign(Columns().size(), Value());
  if (content == ManifestContent::kDeletes) {
    file.content = FileContent::kEqualityDeletes;
    file.equality_ids = {1};
    other.content = FileContent::kPositionDeletes;
    other.format = "PUFFIN";
    other.referenced_data_file = "d";
    other.content_offset = other.content_size = 4;
  }
  ManifestWriter writer(MakeTable(format_version), 0, content, 1);
  writer.Add(file);
  writer.Add(other, 1);
  return writer.Finish("manifest");
}

Snapshot ListedAt(std::string location) {
  return *MakeSnapshot({.id = 1, .sequence_number = 1, .manifest_list = std::move(location), .first_row_id = 0}, {});
}

std::vector<avro::Container> MakeSamples() {
  const EncodedManifest data = SampleManifest(3, ManifestContent::kData);
  MemoryFiles files;
  WriteManifestList(files, ListedAt("list"), std::vector{data.file, data.file});
  std::vector<avro::Container> samples;
  for (const std::string& bytes : {data.bytes, SampleManifest(2, ManifestContent::kData).bytes,
                                   SampleManifest(3, ManifestContent::kDeletes).bytes, files.Read("list")}) {
    samples.push_back(avro::Container::Read(bytes));
  }
  return samples;
}

const std::vector<avro::Container>& Samples() {
  static const std::vector<avro::Container> samples = MakeSamples();
  return samples;
}

/// As other writers make one, without our checksum.
std::string FileOf(std::string_view schema, std::string_view codec, int64_t count, std::string_view block) {
  const std::string marker(16, '\0');
  avro::Encoder file;
  file.WriteFixed("Obj\x01\x04");
  for (const std::string_view text : {std::string_view("avro.schema"), schema, {"avro.codec"}, codec}) {
    file.WriteBytes(text);
  }
  file.WriteLong(0);
  file.WriteFixed(marker);
  file.WriteLong(count);
  file.WriteBytes(block);
  file.WriteFixed(marker);
  return file.bytes();
}

void TryManifest(std::string_view bytes, ManifestContent content) {
  const ManifestFile file{.path = "manifest", .content = content, .sequence_number = 2, .first_row_id = 0};
  const Manifest manifest(bytes, file, Table().spec());
  Filter().Judge(manifest);
  for (const Field& field : Table().schema().fields()) {
    BoundKeys::Of(manifest, field.id, field.type);
  }
  ManifestWriter writer(Table(), 0, content, 1);
  for (size_t i = 0; i < manifest.entries().size(); ++i) {
    manifest.File(i);
    writer.AddExisting(manifest, i);
  }
  const EncodedManifest written = writer.Finish("copy");
  Check(Accepts([&] {
          const Manifest copy(written.bytes, written.file, Table().spec());
          Check(std::ranges::equal(manifest.entries(), copy.entries(), {}, &ManifestEntry::id, &ManifestEntry::id),
                "a copy has the same files");
        }),
        "a manifest that we wrote can be read");
}

void TryList(std::string_view bytes) {
  static const std::string manifest = SampleManifest(2, ManifestContent::kData).bytes;
  MemoryFiles files;
  files.Write("list", bytes);
  files.Write("manifest", manifest);
  const std::vector<ManifestFile> manifests = ReadManifestList(files, ListedAt("list"));
  for (const ManifestFile& file : manifests) {
    Check(file.live_files() >= 0, "a manifest is counted");
    Filter().MayMatch(file);
  }
  WriteManifestList(files, ListedAt("copy"), manifests);
}

void TryFile(std::string_view bytes) {
  const avro::Container container = avro::Container::Read(bytes);
  avro::Decoder input(container.records);
  for (int64_t i = 0; i < container.record_count; ++i) {
    input.Skip(container.schema->type);
  }
  if (container.schema->type.FindField(kManifestPathId) != nullptr) {
    TryList(bytes);
  } else if (!Accepts([&] { TryManifest(bytes, ManifestContent::kData); })) {
    TryManifest(bytes, ManifestContent::kDeletes);
  }
}

}  // namespace

void Try(std::string_view input) {
  std::string file(input);
  if (input.size() >= 2 && static_cast<uint8_t>(input[0]) < Samples().size()) {
    file = FileOf(Samples()[input[0]].schema->json, "null", input[1], input.substr(2));
  }
  Accepts([&] { TryFile(file); });
}

std::vector<std::string> Seeds() {
  std::vector<std::string> seeds = {
      FileOf(R"({"type":"map","values":["null",{"type":"record","name":"r","fields":[{"type":{"type":"enum",)"
             R"("name":"e"}},{"type":"e"},{"type":"double"},{"type":{"type":"array","items":"null"}}]}]})",
             "null", 1, std::string_view("\x02\x02k\x02\x00\x00........\x00\x00", 16))};
  for (char index = 0; const avro::Container& sample : Samples()) {
    const std::string& records = sample.records;
    seeds.push_back(std::string{index++, static_cast<char>(sample.record_count)} + records);

    std::string zstandard(ZSTD_compressBound(records.size()), '\0');
    zstandard.resize(ZSTD_compress(zstandard.data(), zstandard.size(), records.data(), records.size(), 1));
    std::string snappy;
    snappy::Compress(records.data(), records.size(), &snappy);
    const uint32_t checksum = std::byteswap(avro::Crc32(records));
    snappy.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
    for (const auto& [codec, block] : {std::pair("null", records),
                                       {"deflate", avro::Deflate(records)},
                                       {"zstandard", zstandard},
                                       {"snappy", snappy}}) {
      seeds.push_back(FileOf(sample.schema->json, codec, sample.record_count, block));
      Check(Accepts([&] { TryFile(seeds.back()); }), "a seed is sound");
    }
  }
  seeds.push_back(SampleManifest(2, ManifestContent::kData).bytes);
  return seeds;
}

std::vector<std::string> Words() { return {}; }

}  // namespace varve::fuzz
