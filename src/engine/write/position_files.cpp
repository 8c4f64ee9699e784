#include "engine/write/position_files.h"

#include "engine/scan/deleted_rows.h"
#include "engine/scan/lent_file.h"
#include "engine/state.h"
#include "parquet/file_writer.h"

namespace varve::engine {
namespace {

constexpr size_t kRowGroupRows = size_t{1} << 17;
constexpr size_t kBatchRows = 2048;

template <typename T>
parquet::EncodedColumn Encode(const parquet::FileFormat& format, size_t leaf, std::span<const T> values) {
  const auto encoder =
      parquet::ColumnEncoder::Make(format.schema.leaves()[leaf], format.settings[leaf].encoder, format.compression);
  encoder->Start(values.size());
  const std::vector<uint8_t> definitions(kBatchRows);
  for (size_t first = 0; first < values.size(); first += kBatchRows) {
    const size_t count = std::min(kBatchRows, values.size() - first);
    encoder->Add({.definitions = std::span(definitions).first(count), .values = values.subspan(first, count)});
  }
  return encoder->Finish();
}

iceberg::DataFile WritePositions(storage::FileSystem& files, const std::string& location,
                                 const table::PositionLists& rows) {
  // The table's own settings may ask for a format that we do not write.
  const parquet::FileFormat format({}, iceberg::Schema(PositionDeleteFields()), iceberg::FileContent::kPositionDeletes);
  parquet::FileWriter writer(format, files, location);
  std::vector<std::string_view> paths;
  std::vector<int64_t> positions;
  const auto flush = [&] {
    writer.Append(
        {std::ssize(paths), {Encode<std::string_view>(format, 0, paths), Encode<int64_t>(format, 1, positions)}});
    paths.clear();
    positions.clear();
  };
  for (const auto& [path, list] : rows) {
    for (const int64_t position : list) {
      if (paths.size() == kRowGroupRows) {
        flush();
      }
      paths.emplace_back(path);
      positions.push_back(position);
    }
  }
  flush();
  return writer.Close();
}

}  // namespace

table::PositionFiles MakePositionFiles(Connection& connection) {
  const auto read = [&connection](const table::Table& table, const table::FileRef& file) {
    LentFile::Register(connection.state().client());
    table::PositionLists rows;
    auto current = rows.end();
    VisitPositions(connection.state().client(), table, file, [&](std::string_view path, uint32_t position) {
      if (current == rows.end() || current->first != path) {
        current = rows.try_emplace(std::string(path)).first;
      }
      current->second.push_back(position);
    });
    return rows;
  };
  return {read, WritePositions};
}

}  // namespace varve::engine
