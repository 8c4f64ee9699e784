#include "engine/scan/parquet_reader.h"

#include <duckdb/catalog/catalog_entry/table_function_catalog_entry.hpp>
#include <duckdb/common/multi_file/table_function_multi_file.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/parallel/thread_context.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>

#include "base/error.h"
#include "engine/scan/excerpts.h"
#include "parquet/annotations.h"
#include "parquet/column_spans.h"
#include "parquet/footer.h"
#include "table/file_cache.h"

namespace varve::engine {
namespace {

/// Roughly what DuckDB's parsed footer takes for each column of each row group, and for the column itself.
constexpr size_t kFooterBytesPerChunk = 1024;

duckdb::unique_ptr<duckdb::FunctionData> CallBind(duckdb::ClientContext& client, duckdb::BoundTableFunction& function,
                                                  duckdb::Value argument, const char* flag,
                                                  const duckdb::TableFunctionFileBindInput* file_input) {
  duckdb::vector<duckdb::Value> arguments{std::move(argument)};
  duckdb::named_argument_map_t options;
  options.insert(duckdb::Identifier(flag), duckdb::Value::BOOLEAN(true));
  duckdb::vector<duckdb::LogicalType> types;
  duckdb::vector<duckdb::Identifier> names;
  const duckdb::TableFunctionRef no_reference;
  duckdb::TableFunctionBindInput input(arguments, options, types, names, nullptr, nullptr, function, no_reference);
  input.multi_file_input = file_input;
  return function.bind(client, input, types, names);
}

/// DuckDB does not export its Parquet reader, but a bound `parquet_scan` holds the callbacks that drive it.
struct ReaderCallbacks {
  duckdb::BoundTableFunction function;
  duckdb::TableFunctionMultiFileSettings steps;
};

ReaderCallbacks& Callbacks(duckdb::ClientContext& client) {
  static ReaderCallbacks callbacks = [&] {
    duckdb::ExtensionLoader catalog(*client.db, "varve");
    duckdb::BoundTableFunction scan(catalog.GetTableFunction("parquet_scan").functions.GetFunctionByOffset(0));
    const auto no_files = duckdb::Value::LIST(duckdb::LogicalType::VARCHAR, {});
    const auto bound = CallBind(client, scan, no_files, "allow_empty", nullptr);
    const auto& wrapper =
        static_cast<const duckdb::TableFunctionMultiFileWrapper&>(*bound->Cast<duckdb::MultiFileBindData>().interface);
    return ReaderCallbacks{duckdb::BoundTableFunction(wrapper.function), wrapper.settings};
  }();
  return callbacks;
}

duckdb::unique_ptr<duckdb::FunctionData> BindFile(duckdb::ClientContext& client, const LentFile& file,
                                                  const duckdb::TableFunctionFileBindInput& input) {
  return CallBind(client, Callbacks(client).function, duckdb::Value(file.alias()), "can_have_nan", &input);
}

/// Runs a step of DuckDB's reader, and blames the file for what goes wrong in it.
void Decode(LentFile& file, std::string_view path, const std::function<void()>& step) {
  try {
    file.Lend(step);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& exception) {
    const duckdb::ExceptionType type = duckdb::ErrorData(exception).Type();
    if (type == duckdb::ExceptionType::INTERRUPT || type == duckdb::ExceptionType::OUT_OF_MEMORY) {
      throw;
    }
    Fail(ErrorKind::kIcebergBadData, "Cannot read {}: it is cut short, corrupt, encrypted or not Parquet", path);
  }
}

/// It only makes scans faster, so a footer that DuckDB takes is not refused for its sake.
std::unique_ptr<const parquet::FileLayout> ReadLayout(const storage::ReadableFile& file, const ParquetFooter& footer) {
  try {
    auto layout = std::make_unique<const parquet::FileLayout>(file);
    const bool agrees = !layout->leaves.empty() && layout->leaves.back().column + 1 == footer.columns.size() &&
                        std::ranges::equal(layout->groups, footer.row_groups, {},
                                           &parquet::FileLayout::Group::row_count, &RowGroup::row_count);
    return agrees ? std::move(layout) : nullptr;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kIcebergBadData) {
      throw;
    }
    return nullptr;
  }
}

/// Few enough that what is decoded stays in the processor's cache, and that a lookup decodes little that it skips.
uint32_t SliceRows(const ParquetFooter& footer, size_t row_group) {
  constexpr uint64_t kMostRows = 16 * STANDARD_VECTOR_SIZE;
  constexpr uint64_t kMostBytes = 16 << 20;
  if (!footer.layout) {
    return kMostRows;
  }
  const parquet::FileLayout::Group& group = footer.layout->groups[row_group];
  uint64_t bytes = 1;
  for (const parquet::ChunkLayout& chunk : group.chunks) {
    bytes += std::min<uint64_t>(chunk.plain_size, UINT32_MAX);
  }
  return std::bit_floor(std::clamp<uint64_t>(kMostBytes * group.row_count / bytes, STANDARD_VECTOR_SIZE, kMostRows));
}

table::Weighed<ParquetFooter> ReadFooter(duckdb::ClientContext& client, const table::Table& table,
                                         std::string_view path,
                                         const std::shared_ptr<storage::ReadableFile>& readable) {
  const ReaderCallbacks& callbacks = Callbacks(client);
  auto footer = std::make_shared<ParquetFooter>();
  duckdb::vector<duckdb::PartitionStatistics> groups;
  footer->file_size = readable->size();
  footer->checksums = parquet::Checksums::Read(*readable, path);
  LentFile file(path, parquet::WithoutOpaqueTypes(*table.metadata, readable));
  try {
    Decode(file, path, [&] {
      footer->parsed = BindFile(client, file, {.schema_only = true});
      footer->columns = callbacks.steps.get_file_columns(client, *footer->parsed);
      duckdb::GetPartitionStatsInput input(callbacks.function, footer->parsed.get());
      groups = callbacks.function.get_partition_stats(client, input);
    });
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::kIcebergBadData && parquet::IsEncrypted(*readable)) {
      Fail(ErrorKind::kNotSupported, "Cannot read {}: it is encrypted, and encryption is not supported", path);
    }
    throw;
  }

  footer->row_groups = std::vector<RowGroup>(groups.size());
  for (size_t i = 0; i < groups.size(); ++i) {
    if (groups[i].count > UINT32_MAX - footer->row_count) {
      Fail(ErrorKind::kNotSupported, "Cannot read {}: it claims more than {} rows", path, UINT32_MAX);
    }
    RowGroup& group = footer->row_groups[i];
    group.first_row = static_cast<uint32_t>(footer->row_count);
    group.row_count = static_cast<uint32_t>(groups[i].count);
    group.statistics = groups[i].partition_row_group;
    footer->row_count += group.row_count;
  }
  footer->layout = ReadLayout(*readable, *footer);
  for (size_t i = 0; i < groups.size(); ++i) {
    footer->row_groups[i].slice_rows = SliceRows(*footer, i);
  }
  const size_t bytes = ((footer->columns.size() + 1) * (groups.size() + 2) * kFooterBytesPerChunk) +
                       (footer->checksums ? footer->checksums->MemoryUsage() : 0) +
                       (footer->layout ? footer->layout->MemoryUsage() : 0);
  return {std::move(footer), bytes};
}

/// A remote file is taken to have the size that its manifest gives, which saves a request, until that leads nowhere.
table::Weighed<ParquetFooter> FindFooter(duckdb::ClientContext& client, const table::Table& table,
                                         const iceberg::ManifestEntry& listed) {
  const std::shared_ptr<table::RemoteFile> remote = table::OpenIfRemote(table, listed.path, listed.file_size);
  if (!remote) {
    return ReadFooter(client, table, listed.path, table.files->Open(listed.path));
  }
  try {
    const table::RemoteFile::Fetch end = remote->PrefetchEnd();
    return ReadFooter(client, table, listed.path, remote);
  } catch (const Error&) {
    const uint64_t size = table.files->Open(listed.path)->size();
    if (size == remote->size()) {
      throw;
    }
    return ReadFooter(client, table, listed.path, table::OpenIfRemote(table, listed.path, size));
  }
}

}  // namespace

const duckdb::LogicalType& ParquetFooter::TypeOf(const StoredColumn& column) const {
  const duckdb::MultiFileColumnDefinition* definition = &columns[column.column];
  for (const size_t member : column.members) {
    definition = &definition->children[member];
  }
  return definition->type;
}

ParquetFile::ParquetFile(duckdb::ClientContext& client, const table::Table& table, table::FileRef entry,
                         std::shared_ptr<const Excerpt> excerpt)
    : table(table), entry(std::move(entry)), excerpt(std::move(excerpt)) {
  const iceberg::ManifestEntry& listed = this->entry.entry();
  if (!listed.is_parquet) {
    Fail(ErrorKind::kNotSupported, "Cannot read {}: it is in the {} format, and only Parquet is supported", path(),
         this->entry.File().format);
  }
  if (this->excerpt) {
    footer = table.cache->Get<ParquetFooter>(key(), [&] { return ReadFooter(client, table, key(), Open()); });
    return;
  }
  footer = table.cache->Get<ParquetFooter>(path(), [&] { return FindFooter(client, table, listed); });
  remote = table::OpenIfRemote(table, path(), footer->file_size);
  // Nothing relies on the count of equality deletes, and some writers get it wrong.
  if (std::cmp_not_equal(footer->row_count, listed.record_count) &&
      listed.content != iceberg::FileContent::kEqualityDeletes) {
    Fail(ErrorKind::kIcebergBadData, "The file {} has {} rows, but its manifest says {}", path(), footer->row_count,
         listed.record_count);
  }
}

table::RemoteFile::Fetch ParquetFile::Prefetch(size_t row_group, std::span<const size_t> columns) const {
  if (!remote || !footer->layout) {
    return {};
  }
  const std::vector<parquet::ColumnSpan> spans = parquet::ColumnSpans(*footer->layout, row_group);
  std::vector<table::ByteRange> ranges;
  uint64_t wanted = 0;
  for (const size_t column : columns) {
    if (column < spans.size()) {
      wanted += ranges.emplace_back(spans[column].start, spans[column].size()).length;
    }
  }
  // The decoder reads all of a row group if it needs nearly all.
  if (const parquet::ColumnSpan whole{spans.front().start, spans.back().end}; wanted > whole.size() / 10 * 9) {
    ranges.emplace_back(whole.start, whole.size());
  }
  return remote->Prefetch(std::move(ranges));
}

std::string_view ParquetFile::key() const { return excerpt ? excerpt->name : path(); }

std::shared_ptr<storage::ReadableFile> ParquetFile::Open() const {
  if (excerpt) {
    return excerpt->Open();
  }
  if (remote) {
    return parquet::Checked(remote, footer->checksums);
  }
  return parquet::Checked(table.files->Open(path()), footer->checksums);
}

const size_t ParquetReader::kPosition = duckdb::MultiFileReader::COLUMN_IDENTIFIER_FILE_ROW_NUMBER;

ParquetReader::ParquetReader(duckdb::ClientContext& client, const ParquetFile& file, std::span<const size_t> columns,
                             duckdb::TableFilterSet* filters)
    : client_(client), file_(file), columns_(columns.begin(), columns.end()), lent_(file.key(), file.Open()) {
  duckdb::vector<duckdb::LogicalType> types;
  for (const size_t column : columns) {
    types.push_back(column == kPosition ? duckdb::LogicalType(duckdb::LogicalType::BIGINT)
                                        : file.footer->columns[column].type);
  }
  Decode(lent_, file.path(), [&] {
    const duckdb::BoundTableFunction& function = Callbacks(client).function;
    bound_ = BindFile(client, lent_, {.file_bind_data = file.footer->parsed.get()});
    duckdb::TableFunctionInitInput input(bound_.get(), duckdb::vector<duckdb::column_t>(columns.begin(), columns.end()),
                                         {}, filters);
    global_ = function.init_global(client, input);
    duckdb::ThreadContext thread(client);
    duckdb::ExecutionContext execution(client, thread, nullptr);
    local_ = function.init_local(execution, input, global_.get());
    chunk_.Initialize(client, types);
  });
}

void ParquetReader::Start(size_t row_group) {
  Check(CanStart(row_group), "row groups are read in order");
  fetch_ = file_.Prefetch(row_group, columns_);
  Decode(lent_, file_.path(), [&] {
    const duckdb::TableFunctionMultiFileSettings& steps = Callbacks(client_).steps;
    duckdb::TableFunctionInput input(bound_.get(), local_.get(), global_.get());
    // Claiming a row group only counts it off.
    for (; next_row_group_ <= row_group; ++next_row_group_) {
      Check(steps.claim_batch(client_, input), "the row group exists");
    }
    steps.prepare_batch(client_, input);
    duckdb::AsyncResult reads = steps.schedule_io(client_, input);
    if (reads.GetResultType() == duckdb::AsyncResultType::BLOCKED) {
      reads.ExecuteTasksSynchronously();
    }
  });
}

duckdb::DataChunk* ParquetReader::Next() {
  chunk_.Reset();
  Decode(lent_, file_.path(), [this] {
    duckdb::TableFunctionInput input(bound_.get(), local_.get(), global_.get());
    Callbacks(client_).function.function(client_, input, chunk_);
  });
  return chunk_.size() > 0 ? &chunk_ : nullptr;
}

}  // namespace varve::engine
