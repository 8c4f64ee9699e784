#include "iceberg/statistics.h"

#include "base/number_text.h"
#include "iceberg/json_parts.h"

namespace varve::iceberg {
namespace {

constexpr std::string_view kSketchType = "apache-datasketches-theta-v1";
constexpr std::string_view kCountProperty = "ndv";

}  // namespace

PuffinBlob SketchBlob(int field_id, ThetaSketch& sketch, const Snapshot& snapshot) {
  return {.type = std::string(kSketchType),
          .field_ids = {field_id},
          .snapshot_id = snapshot.id,
          .sequence_number = snapshot.sequence_number,
          .properties = {{std::string(kCountProperty), std::to_string(sketch.Estimate())}},
          .bytes = sketch.ToCompact(),
          .compressed = true};
}

std::optional<int> SketchedField(const PuffinBlob& blob) {
  return blob.type == kSketchType && blob.field_ids.size() == 1 ? std::optional(blob.field_ids[0]) : std::nullopt;
}

StatisticsFile DescribeStatistics(int64_t snapshot_id, std::string path, const PuffinFile& file,
                                  std::span<const PuffinBlob> blobs) {
  std::string json =
      fmt::format(R"({{"snapshot-id":{},"statistics-path":{},"file-size-in-bytes":{},"file-footer-size-in-bytes":{},)"
                  R"("blob-metadata":{}}})",
                  snapshot_id, avro::JsonString(path), file.bytes.size(), file.footer_size,
                  JsonArray(blobs, [](const PuffinBlob& blob) { return fmt::format("{{{}}}", BlobMembers(blob)); }));
  return {snapshot_id, std::move(path), std::move(json)};
}

StatisticsFile MoveStatistics(const StatisticsFile& file, int64_t snapshot_id) {
  const avro::JsonDocument entry(file.json);
  return {snapshot_id, file.path,
          fmt::format(R"({{"snapshot-id":{}{}}})", snapshot_id, OthersThan(entry.root(), {"snapshot-id"}))};
}

uint64_t SizeOf(const StatisticsFile& file) {
  return avro::JsonDocument(file.json).root().At("file-size-in-bytes").Long();
}

std::map<int, int64_t> DistinctCountsOf(const StatisticsFile& file) {
  const avro::JsonDocument entry(file.json);
  std::map<int, int64_t> counts;
  for (const PuffinBlob& blob : ItemsFromJson(entry.root()["blob-metadata"], BlobFromJson)) {
    const std::optional<int> field_id = SketchedField(blob);
    const auto property = blob.properties.find(kCountProperty);
    const int64_t count = property == blob.properties.end() ? -1 : ParseInteger(property->second).value_or(-1);
    if (field_id && count >= 0) {
      counts[*field_id] = count;
    }
  }
  return counts;
}

}  // namespace varve::iceberg
