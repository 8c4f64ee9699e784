#include "parquet/file_format.h"

#include <algorithm>
#include <charconv>
#include <climits>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"

namespace varve::parquet {
namespace {

using iceberg::FileContent;
using iceberg::TableMetadata;

constexpr std::string_view kDefaultMetricsKey = "write.metadata.metrics.default";
constexpr std::string_view kColumnMetricsPrefix = "write.metadata.metrics.column.";
constexpr std::string_view kBloomRatePrefix = "write.parquet.bloom-filter-fpp.column.";
constexpr int64_t kDefaultBloomBytes = 1 << 20;

MetricsMode ParseMetricsMode(std::string_view text) {
  const std::string mode = Lower(Trim(text));
  if (mode == "none" || mode == "counts") {
    return {.counts = mode == "counts"};
  }
  if (mode == "full") {
    return {.bound_length = INT_MAX};
  }
  constexpr std::string_view kTruncate = "truncate(";
  if (mode.starts_with(kTruncate)) {
    int length = 0;
    const char* rest = std::from_chars(mode.data() + kTruncate.size(), mode.data() + mode.size(), length).ptr;
    if (length > 0 && std::string_view(rest) == ")") {
      return {.bound_length = length};
    }
  }
  Fail(ErrorKind::kInvalidTableProperty, "The table's metrics mode '{}' is not none, counts, truncate(n) or full",
       text);
}

double ParseBloomRate(std::string_view text) {
  const double rate = ParseDouble(text).value_or(0);
  if (rate > 0 && rate < 1) {
    return rate;
  }
  Fail(ErrorKind::kInvalidTableProperty, "A bloom filter's rate of false positives must be between 0 and 1, not '{}'",
       text);
}

/// The property for a setting of Parquet's. Delete files follow the data files unless they have their own.
std::string KeyFor(const TableMetadata& table, FileContent content, std::string_view setting) {
  std::string own = fmt::format("write.delete.parquet.{}", setting);
  return content != FileContent::kData && table.properties.contains(own) ? own
                                                                         : fmt::format("write.parquet.{}", setting);
}

void CheckParquetIsWanted(const TableMetadata& table, FileContent content) {
  const bool has_own = content != FileContent::kData && table.properties.contains("write.delete.format.default");
  const std::string_view key = has_own ? "write.delete.format.default" : "write.format.default";
  if (const std::string format = table.Property(key, "parquet"); !EqualsIgnoreCase(format, "parquet")) {
    Fail(ErrorKind::kNotSupported,
         "The table asks for {} files, and only Parquet can be written. To allow that, run ALTER TABLE ... SET "
         "PROPERTIES \"{}\" = 'parquet'",
         Upper(format), key);
  }
}

EncoderSettings EncoderSettingsOf(const TableMetadata& table, FileContent content) {
  EncoderSettings settings;
  for (const auto& [name, limit] :
       {std::pair("page-size-bytes", &settings.page_bytes), std::pair("page-row-limit", &settings.page_slots),
        std::pair("dict-size-bytes", &settings.dictionary_bytes)}) {
    *limit = std::clamp<int64_t>(table.IntegerProperty(KeyFor(table, content, name), static_cast<int64_t>(*limit)), 0,
                                 64 << 20);
  }
  return settings;
}

/// Applies what the table says of one column of its data files.
void ApplyColumnSettings(const TableMetadata& table, const iceberg::Type& type, const std::string& name,
                         LeafSettings& settings) {
  if (const auto mode = table.properties.find(std::string(kColumnMetricsPrefix) + name);
      mode != table.properties.end()) {
    settings.metrics = ParseMetricsMode(mode->second);
  }
  settings.has_statistics = table.BooleanProperty("write.parquet.stats-enabled.column." + name, true);
  if (!table.BooleanProperty("write.parquet.dict-encoding-enabled.column." + name, true)) {
    settings.encoder.dictionary_bytes = 0;
  }
  // The two zeros are equal but hash apart, so a filter of floating numbers would mislead readers.
  if (table.BooleanProperty("write.parquet.bloom-filter-enabled.column." + name, false) && !type.is_floating() &&
      !type.is_opaque() && type.id != iceberg::TypeId::kBoolean) {
    settings.encoder.bloom = {
        .false_positive_rate = ParseBloomRate(table.Property(std::string(kBloomRatePrefix) + name, "0.01")),
        .distinct_values = table.IntegerProperty("write.parquet.bloom-filter-ndv.column." + name, 0),
        .max_bytes = table.IntegerProperty("write.parquet.bloom-filter-max-bytes", kDefaultBloomBytes)};
  }
}

}  // namespace

FileFormat::FileFormat(const TableMetadata& table, iceberg::Schema columns, FileContent content)
    : schema(std::move(columns)),
      content(content),
      compression(Compression::Named(table.Property(KeyFor(table, content, "compression-codec"), "zstd"),
                                     table.IntegerProperty(KeyFor(table, content, "compression-level"), 1))),
      row_group_bytes(table.IntegerProperty(KeyFor(table, content, "row-group-size-bytes"), INT64_MAX)) {
  CheckParquetIsWanted(table, content);
  // Readers tell by a delete file's bounds which data file it is about.
  const std::string mode = content == FileContent::kData ? table.Property(kDefaultMetricsKey, "truncate(16)") : "full";
  settings.assign(schema.leaves().size(), {EncoderSettingsOf(table, content), ParseMetricsMode(mode)});
  if (content != FileContent::kData) {
    return;
  }
  const int64_t measured =
      table.properties.contains(kDefaultMetricsKey)
          ? INT64_MAX
          : table.IntegerProperty("write.metadata.metrics.max-inferred-column-defaults", INT64_MAX);
  for (size_t i = 0; i < settings.size(); ++i) {
    if (std::cmp_greater_equal(i, measured)) {
      settings[i].metrics = {.counts = false};
    }
    const iceberg::Field& field = *schema.leaves()[i].field;
    ApplyColumnSettings(table, field.type, schema.schema().FullName(field.id), settings[i]);
  }
}

iceberg::ThetaSketches FileFormat::StartSketches(const iceberg::Schema& columns) {
  // Each sketch has a cost however few the rows are, and keys tend to come first.
  constexpr size_t kMostSketches = 100;
  iceberg::ThetaSketches sketches;
  for (size_t i = 0; i < settings.size() && sketches.size() < kMostSketches; ++i) {
    const Leaf& leaf = schema.leaves()[i];
    if (leaf.path.size() == 1 && settings[i].metrics.counts && iceberg::IsSketched(leaf.field->type) &&
        columns.FindField(leaf.field->id) != nullptr) {
      sketches[leaf.field->id] = settings[i].encoder.sketch = std::make_shared<iceberg::ThetaSketch>();
    }
  }
  return sketches;
}

void CheckFormatProperty(std::string_view key, const std::string& value) {
  if ((key == "write.format.default" || key == "write.delete.format.default") && !EqualsIgnoreCase(value, "parquet")) {
    Fail(ErrorKind::kNotSupported, "Varve writes only the format PARQUET, not '{}'", value);
  }
  if (key == "write.parquet.compression-codec" || key == "write.delete.parquet.compression-codec") {
    Compression::Named(value, 1);
  }
  if (key == kDefaultMetricsKey || key.starts_with(kColumnMetricsPrefix)) {
    ParseMetricsMode(value);
  }
  if (key.starts_with(kBloomRatePrefix)) {
    ParseBloomRate(value);
  }
}

}  // namespace varve::parquet
