#include "iceberg/path_rewriting.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "avro/compression.h"
#include "avro/container.h"
#include "base/error.h"
#include "base/number_text.h"
#include "iceberg/avro_fields.h"
#include "iceberg/checksum_line.h"
#include "iceberg/json_parts.h"

namespace varve::iceberg {
namespace {

using avro::Decoder;
using avro::Encoder;
using avro::Json;

constexpr int kManifestPath = 500;
constexpr int kManifestLength = 501;

constexpr std::array kPathProperties = {"write.data.path", "write.metadata.path", "write.object-storage.path",
                                        "write.folder-storage.path"};

/// Copies Avro records, with other values in some of their fields.
class RecordCopier {
 public:
  RecordCopier(Decoder& input, Encoder& output, const NewPaths& paths)
      : input_(input), output_(output), paths_(paths) {}

  void CopyManifestFile(const avro::Schema& record) {
    const DataFile* rewritten = paths_.rewritten(PeekPath(record, kManifestPath));
    CopyRecord(record, [&](const avro::Schema& field) {
      return (field.field_id == kManifestPath && ReplacePath()) ||
             (field.field_id == kManifestLength && rewritten != nullptr && ReplaceNumber(rewritten->file_size));
    });
  }

  void CopyEntry(const avro::Schema& record) {
    CopyRecord(record, [&](const avro::Schema& field) {
      return field.field_id == entry_field::kDataFile && CopyDataFile(field);
    });
  }

 private:
  /// For each field that is not null, `replace` either reads and writes its value and returns true, or returns false.
  template <typename Replace>
  void CopyRecord(const avro::Schema& record, Replace replace) {
    for (const avro::Schema& field : record.children) {
      const char* start = input_.position();
      const bool is_present = input_.ReadPresence(field);
      output_.WriteFixed({start, input_.position()});
      start = input_.position();
      if (is_present && !replace(field)) {
        input_.SkipPresent(field);
        output_.WriteFixed({start, input_.position()});
      }
    }
  }

  std::string_view PeekPath(const avro::Schema& record, int field_id) const {
    Decoder ahead = input_;
    for (const avro::Schema& field : record.children) {
      if (field.field_id == field_id) {
        return ahead.ReadPresence(field) ? ahead.ReadBytes() : "";
      }
      ahead.Skip(field);
    }
    return "";
  }

  bool ReplacePath() {
    output_.WriteBytes(paths_.path_of(input_.ReadBytes()));
    return true;
  }

  bool ReplaceNumber(int64_t number) {
    input_.ReadLong();
    output_.WriteLong(number);
    return true;
  }

  bool CopyDataFile(const avro::Schema& record) {
    const DataFile* rewritten = paths_.rewritten(PeekPath(record, entry_field::kPath));
    CopyRecord(record, [&](const avro::Schema& field) {
      switch (field.field_id) {
        case entry_field::kPath:
        case entry_field::kReferencedDataFile:
          return ReplacePath();
        case entry_field::kFileSize:
          return rewritten != nullptr && ReplaceNumber(rewritten->file_size);
        case entry_field::kColumnSizes:
          return rewritten != nullptr && ReplaceColumnSizes(field, *rewritten);
        case entry_field::kSplitOffsets:
          return rewritten != nullptr && ReplaceSplitOffsets(field, *rewritten);
        case entry_field::kLowerBounds:
          return ReplacePathBound(field, rewritten, &ColumnMetrics::lower_bound);
        case entry_field::kUpperBounds:
          return ReplacePathBound(field, rewritten, &ColumnMetrics::upper_bound);
        default:
          return false;
      }
    });
    return true;
  }

  bool ReplaceColumnSizes(const avro::Schema& field, const DataFile& file) {
    input_.SkipPresent(field);
    Encoder items;
    for (const ColumnMetrics& column : file.metrics) {
      items.WriteLong(column.field_id);
      items.WriteLong(column.size.value_or(0));
    }
    output_.WriteArray(std::ssize(file.metrics), items);
    return true;
  }

  bool ReplaceSplitOffsets(const avro::Schema& field, const DataFile& file) {
    input_.SkipPresent(field);
    Encoder items;
    for (const int64_t offset : file.split_offsets) {
      items.WriteLong(offset);
    }
    output_.WriteArray(std::ssize(file.split_offsets), items);
    return true;
  }

  /// Readers tell by these which data files a file of positions is about. A bound that was cut short says nothing of
  /// the new paths, so it is taken from the new file.
  bool ReplacePathBound(const avro::Schema& field, const DataFile* rewritten,
                        std::optional<std::string> ColumnMetrics::* bound) {
    Decoder ahead = input_;
    Encoder items;
    int64_t count = 0;
    bool has_changed = false;
    ahead.ReadItems([&] {
      const int64_t field_id = ahead.ReadLong();
      const std::string_view old = ahead.ReadBytes();
      items.WriteLong(field_id);
      ++count;
      if (field_id != kDeleteFilePathId) {
        items.WriteBytes(old);
        return;
      }
      const bool is_measured = rewritten != nullptr && !rewritten->metrics.empty();
      const std::string path = is_measured ? (rewritten->metrics.front().*bound).value() : paths_.path_of(old);
      has_changed = path != old;
      items.WriteBytes(path);
    });
    if (has_changed) {
      input_.SkipPresent(field);
      output_.WriteArray(count, items);
    }
    return has_changed;
  }

  Decoder& input_;
  Encoder& output_;
  const NewPaths& paths_;
};

std::optional<std::string> RewriteRecords(avro::Container container, const NewPaths& paths,
                                          void (RecordCopier::*copy)(const avro::Schema&)) {
  avro::ContainerWriter writer;
  Decoder input(container.records);
  bool has_changed = false;
  for (int64_t i = 0; i < container.record_count; ++i) {
    Encoder& output = writer.StartRecord();
    const char* start = input.position();
    const size_t written = output.bytes().size();
    (RecordCopier(input, output, paths).*copy)(container.schema->type);
    has_changed |= std::string_view(output.bytes()).substr(written) != std::string_view(start, input.position());
  }
  if (!has_changed) {
    return std::nullopt;
  }
  const std::string schema = std::move(container.metadata["avro.schema"]);
  std::erase_if(container.metadata, [](const auto& entry) { return entry.first.starts_with("avro."); });
  return writer.Finish(schema, container.metadata);
}

/// Replaces some values in the text of a JSON document.
class JsonEditor {
 public:
  explicit JsonEditor(const Json& root) : text_(root.raw) {}

  bool has_changes() const { return !edits_.empty(); }

  void Replace(std::string_view old, std::string json) { edits_.emplace_back(old, std::move(json)); }

  void ReplacePath(const Json& value, const NewPaths& paths) {
    if (const std::string path = value ? paths.path_of(value.Text()) : ""; value && path != value.Text()) {
      Replace(value.raw, avro::JsonString(path));
    }
  }

  /// To a number that is kept as a string, if it is there.
  void Add(const Json& value, int64_t addend) {
    if (const auto number = value && addend != 0 ? ParseInteger(value.Text()) : std::nullopt) {
      Replace(value.raw, fmt::format("\"{}\"", *number + addend));
    }
  }

  std::string Finish() {
    std::ranges::sort(edits_, {}, [](const auto& edit) { return edit.first.data(); });
    std::string text;
    const char* next = text_.data();
    for (const auto& [old, json] : edits_) {
      text.append(next, old.data()).append(json);
      next = old.data() + old.size();
    }
    return text.append(next, text_.data() + text_.size());
  }

 private:
  std::string_view text_;
  std::vector<std::pair<std::string_view, std::string>> edits_;
};

std::optional<std::string> EditMetadata(std::string bytes, std::string_view location,
                                        const std::function<void(const Json&, JsonEditor&)>& edit) {
  const bool is_gzipped = bytes.starts_with("\x1f\x8b");
  std::optional<std::string> edited;
  ReadMetadataJson(std::move(bytes), location, {}, [&](const Json& root) {
    JsonEditor editor(root);
    edit(root, editor);
    if (editor.has_changes()) {
      edited = editor.Finish();
    }
  });
  return edited.transform(
      [&](const std::string& json) { return is_gzipped ? avro::Gzip(json) : json + ChecksumLine(avro::Crc32(json)); });
}

}  // namespace

std::optional<std::string> RewriteManifest(std::string_view bytes, std::string_view location, const NewPaths& paths) {
  std::optional<std::string> result;
  NamingFile("manifest", location,
             [&] { result = RewriteRecords(avro::Container::Read(bytes), paths, &RecordCopier::CopyEntry); });
  return result;
}

std::optional<std::string> RewriteManifestList(std::string_view bytes, std::string_view location,
                                               const NewPaths& paths) {
  std::optional<std::string> result;
  NamingFile("manifest list", location,
             [&] { result = RewriteRecords(avro::Container::Read(bytes), paths, &RecordCopier::CopyManifestFile); });
  return result;
}

std::optional<std::string> RewritePuffin(std::string_view bytes, std::string_view location, const NewPaths& paths) {
  struct Trailer {
    uint32_t footer_size;
    uint32_t flags;
    std::array<char, 4> magic;
  } trailer{};
  const size_t end = bytes.size() - std::min(bytes.size(), sizeof trailer);
  std::memcpy(&trailer, bytes.data() + end, bytes.size() - end);
  if (!bytes.ends_with("PFA1") || trailer.footer_size > end) {
    Fail(ErrorKind::kIcebergBadData, "Cannot read {}: it is cut short or not a Puffin file", location);
  }
  if (trailer.flags != 0) {
    Fail(ErrorKind::kNotSupported, "Cannot rewrite {}: its footer is compressed", location);
  }
  const size_t start = end - trailer.footer_size;
  std::optional<std::string> result;
  NamingFile("Puffin file", location, [&] {
    const avro::JsonDocument document(std::string(bytes.substr(start, trailer.footer_size)));
    JsonEditor editor(document.root());
    for (const Json& blob : document.root().At("blobs").Items()) {
      editor.ReplacePath(blob["properties"]["referenced-data-file"], paths);
    }
    if (editor.has_changes()) {
      const std::string footer = editor.Finish();
      trailer.footer_size = static_cast<uint32_t>(footer.size());
      result.emplace(bytes.substr(0, start)).append(footer);
      result->append(reinterpret_cast<const char*>(&trailer), sizeof trailer);
    }
  });
  return result;
}

std::optional<std::string> RewriteMetadata(std::string bytes, std::string_view location, const NewPaths& paths,
                                           const std::map<int64_t, SizeGrowth>& growth) {
  return EditMetadata(std::move(bytes), location, [&](const Json& root, JsonEditor& editor) {
    editor.ReplacePath(root["location"], paths);
    for (const char* property : kPathProperties) {
      editor.ReplacePath(root["properties"][property], paths);
    }
    for (const Json& snapshot : root["snapshots"].Items()) {
      editor.ReplacePath(snapshot["manifest-list"], paths);
      for (const Json& manifest : snapshot["manifests"].Items()) {
        editor.ReplacePath(manifest, paths);
      }
      if (const auto found = growth.find(snapshot.At("snapshot-id").Long()); found != growth.end()) {
        editor.Add(snapshot["summary"]["added-files-size"], found->second.added);
        editor.Add(snapshot["summary"]["removed-files-size"], found->second.removed);
        editor.Add(snapshot["summary"]["total-files-size"], found->second.total);
      }
    }
    for (const auto& [list, member] :
         {std::pair("metadata-log", "metadata-file"), std::pair("statistics", "statistics-path"),
          std::pair("partition-statistics", "statistics-path")}) {
      for (const Json& entry : root[list].Items()) {
        editor.ReplacePath(entry[member], paths);
      }
    }
  });
}

std::string WithTableProperty(std::string bytes, std::string_view location, std::string_view key,
                              std::string_view value) {
  const auto set = [&](const Json& root, JsonEditor& editor) {
    const Json& old = root["properties"];
    Properties properties = PropertiesFromJson(old);
    properties.insert_or_assign(std::string(key), value);
    if (old.raw.empty()) {
      editor.Replace(root.raw.substr(0, 1), fmt::format(R"({{"properties":{},)", ToJson(properties)));
    } else {
      editor.Replace(old.raw, ToJson(properties));
    }
  };
  return EditMetadata(std::move(bytes), location, set).value();
}

}  // namespace varve::iceberg
