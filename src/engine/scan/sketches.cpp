#include "engine/scan/sketches.h"

#include "analyzer/iceberg_types.h"
#include "engine/batch_state.h"
#include "engine/scan/parquet_reader.h"
#include "engine/types.h"
#include "iceberg/values.h"

namespace varve::engine {
namespace {

using duckdb::FlatVector;
using duckdb::Vector;

template <typename Held, typename Stored = Held>
void AddAs(const iceberg::Type& type, const Vector& flat, iceberg::ThetaSketch& sketch) {
  const Held* held = FlatVector::GetDataUnsafe<Held>(flat);
  const duckdb::ValidityMask& validity = FlatVector::Validity(flat);
  std::vector<Stored> values(flat.size());
  size_t count = 0;
  for (size_t row = 0; row < values.size(); ++row) {
    if (!validity.RowIsValid(row)) {
      continue;
    }
    if constexpr (std::is_same_v<Held, duckdb::string_t>) {
      values[count++] = View(held[row]);
    } else {
      values[count++] = held[row];
    }
  }
  sketch.Add<Stored>(type, {values.data(), count});
}

/// Wide decimals, UUIDs and timestamps with nanoseconds.
void AddWide(const iceberg::Type& type, const Vector& flat, iceberg::ThetaSketch& sketch) {
  std::vector<std::string> bytes;
  for (size_t row = 0; row < flat.size(); ++row) {
    if (const Value value = ReadValue(flat, row); !value.is_null()) {
      bytes.push_back(iceberg::ToBytes(type, value));
    }
  }
  sketch.Add<std::string_view>(type, std::vector<std::string_view>(bytes.begin(), bytes.end()));
}

void Add(const iceberg::Type& type, const Vector& flat, iceberg::ThetaSketch& sketch) {
  switch (flat.GetType().InternalType()) {
    using enum duckdb::PhysicalType;
    case BOOL:
      return AddAs<bool, int32_t>(type, flat, sketch);
    case INT16:
      return AddAs<int16_t, int32_t>(type, flat, sketch);
    case INT32:
      return AddAs<int32_t>(type, flat, sketch);
    case INT64:
      return AddAs<int64_t>(type, flat, sketch);
    case FLOAT:
      return AddAs<float>(type, flat, sketch);
    case DOUBLE:
      return AddAs<double>(type, flat, sketch);
    case VARCHAR:
      return AddAs<duckdb::string_t, std::string_view>(type, flat, sketch);
    default:
      return AddWide(type, flat, sketch);
  }
}

}  // namespace

SketchedRows SketchColumns(Connection& connection, const table::TableVersion& version,
                           std::span<const iceberg::Field* const> columns) {
  SketchedRows result;
  analyzer::TableScan scan{std::make_shared<const table::TableVersion>(version)};
  std::vector<analyzer::Column> scanned;
  for (const iceberg::Field* column : columns) {
    scan.fields.push_back(column->id);
    scanned.push_back({static_cast<analyzer::ColumnId>(scanned.size()), analyzer::FromIceberg(column->type)});
    result.sketches[column->id] = std::make_shared<iceberg::ThetaSketch>();
  }
  const std::unique_ptr<RowStream> rows = connection.Run({std::move(scanned), std::move(scan)});
  while (const std::optional<Batch> batch = rows->Next()) {
    result.row_count += static_cast<int64_t>(batch->rows());
    for (size_t i = 0; i < columns.size(); ++i) {
      Add(columns[i]->type, batch->state().chunk->data[i], *result.sketches[columns[i]->id]);
    }
  }
  return result;
}

}  // namespace varve::engine
