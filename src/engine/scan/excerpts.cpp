#include "engine/scan/excerpts.h"

#include <xxhash.h>

#include "base/error.h"
#include "parquet/checksums.h"
#include "parquet/excerpt.h"
#include "table/file_cache.h"

namespace varve::engine {
namespace {

/// A smaller file is decoded whole, and then serves every query from the cache.
constexpr int64_t kFewestRows = 8192;
/// Where more than one row in so many is wanted, decoding all is quicker.
constexpr int64_t kLeastRowsPerWanted = 32;
/// Of the wanted rows' share of the file.
constexpr int64_t kMostBytes = int64_t{8} << 20;

class MemoryFile final : public storage::ReadableFile {
 public:
  explicit MemoryFile(std::string_view bytes) : bytes_(bytes) {}

  uint64_t size() const override { return bytes_.size(); }

  void Read(uint64_t offset, std::span<char> buffer) const override {
    Check(offset <= size() && buffer.size() <= size() - offset, "a read stays within the excerpt");
    bytes_.copy(buffer.data(), buffer.size(), offset);
  }

 private:
  std::string_view bytes_;
};

/// Empty if the file is encoded in some other way, or is corrupt, which the usual reader will then explain.
std::string CopyRows(const table::Table& table, const iceberg::ManifestEntry& entry, std::span<const uint32_t> rows) {
  std::shared_ptr<storage::ReadableFile> file = table.files->Open(entry.path);
  try {
    file = parquet::Checked(file, table.cache->Get<parquet::Checksums>(entry.path, [&] {
      const std::shared_ptr<const parquet::Checksums> read = parquet::Checksums::Read(*file, entry.path);
      return table::Weighed<parquet::Checksums>{read, read ? read->MemoryUsage() : entry.path.size()};
    }));
    const auto layout = table.cache->Get<parquet::FileLayout>(entry.path, [&] {
      auto read = std::make_shared<const parquet::FileLayout>(*file);
      return table::Weighed<parquet::FileLayout>{read, read->MemoryUsage()};
    });
    return std::cmp_equal(layout->row_count, entry.record_count) ? MakeExcerpt(*file, *layout, rows) : "";
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kNotSupported && error.kind() != ErrorKind::kIcebergBadData) {
      throw;
    }
    return "";
  }
}

}  // namespace

std::unique_ptr<storage::ReadableFile> Excerpt::Open() const { return std::make_unique<MemoryFile>(bytes); }

std::shared_ptr<const Excerpt> TakeExcerpt(const table::Table& table, const table::FileRef& file,
                                           const roaring::Roaring& positions) {
  const iceberg::ManifestEntry& entry = file.entry();
  const auto count = static_cast<int64_t>(positions.cardinality());
  // Over a network, a request for each page would take longer than one for all.
  if (!entry.is_parquet || entry.record_count <= kFewestRows || count > entry.record_count / kLeastRowsPerWanted ||
      Int128{entry.file_size} * count / entry.record_count > kMostBytes || table.files->IsRemote(entry.path)) {
    return nullptr;
  }
  auto wanted = std::make_shared<Excerpt>();
  wanted->positions.resize(count);
  positions.toUint32Array(wanted->positions.data());
  const size_t position_bytes = std::span(wanted->positions).size_bytes();
  const XXH128_hash_t hash = XXH3_128bits(wanted->positions.data(), position_bytes);
  wanted->name = fmt::format("{} rows {:016x}{:016x}", entry.path, hash.high64, hash.low64);
  const auto excerpt = table.cache->Get<Excerpt>(wanted->name, [&] {
    wanted->bytes = CopyRows(table, entry, wanted->positions);
    return table::Weighed<Excerpt>{wanted, wanted->name.size() + position_bytes + wanted->bytes.size()};
  });
  return excerpt->bytes.empty() ? nullptr : excerpt;
}

}  // namespace varve::engine
