#include "engine/engine.h"

#include <duckdb/common/local_file_system.hpp>
#include <duckdb/main/extension_helper.hpp>

#include "engine/errors.h"
#include "engine/lower/embedding.h"
#include "engine/lower/filter_order.h"
#include "engine/memory.h"
#include "engine/scan/table_scan.h"
#include "engine/spill_claim.h"
#include "engine/state.h"
#include "table/file_cache.h"

namespace varve::engine {
namespace {

/// Deep enough for any statement that the parser takes, each level of which can lower to several.
constexpr uint64_t kMaxTreeDepth = 20'000;

EngineOptions WithDefaults(EngineOptions options) {
  if (options.memory_limit == 0) {
    duckdb::LocalFileSystem files;
    options.memory_limit = duckdb::DBConfig::GetSystemAvailableMemory(files) / 10 * 8;
  }
  return options;
}

std::shared_ptr<duckdb::DuckDB> StartDuckDb(const EngineOptions& options, std::shared_ptr<table::FileCache> cache) {
  duckdb::DBConfig config;
  config.options.load_extensions = false;
  config.options.temporary_directory = options.spill_directory;
  config.options.use_temporary_directory = !options.spill_directory.empty();
  ShareMemory(config, options.memory_limit, std::move(cache));
  for (const char* setting : {"autoinstall_known_extensions", "autoload_known_extensions", "allow_persistent_secrets",
                              "enable_external_file_cache"}) {
    config.SetOptionByName(setting, duckdb::Value::BOOLEAN(false));
  }
  config.SetOptionByName("max_expression_depth", duckdb::Value::UBIGINT(kMaxTreeDepth));

  const auto claim = options.spill_directory.empty() ? nullptr : std::make_shared<SpillClaim>(options.spill_directory);
  std::shared_ptr<duckdb::DuckDB> database(new duckdb::DuckDB(nullptr, &config),
                                           [claim](const duckdb::DuckDB* ended) { delete ended; });
  // These are parts of the library itself. The others are not needed, and take time to set up.
  for (const char* part : {"core_functions", "parquet"}) {
    duckdb::ExtensionHelper::LoadExtension(*database, part);
  }
  // Left to itself, the reader joins ranges that are far apart, and so reads remote bytes that were not fetched ahead.
  database->instance->config.SetOptionByName("parquet_prefetch_column_gap", duckdb::Value::UBIGINT(16 << 10));
  RegisterEmbedding(*database->instance);
  RegisterScanRewrites(database->instance->config);
  RegisterFilterOrder(database->instance->config);
  return database;
}

}  // namespace

Engine::State::State(const EngineOptions& given)
    : options(WithDefaults(given)),
      cache(std::make_shared<table::FileCache>(CacheCapacity(options.memory_limit))),
      database_(std::async(std::launch::async, StartDuckDb, options, cache)) {}

duckdb::DatabaseInstance& Engine::State::database() { return *database_.get()->instance; }

void Engine::State::RegisterOnce(const std::string& name, const std::function<void(duckdb::DatabaseInstance&)>& add) {
  const std::scoped_lock lock(mutex_);
  if (!registered_.contains(name)) {
    add(database());
    registered_.insert(name);
  }
}

Engine::Engine(const EngineOptions& options) : state_(std::make_unique<State>(options)) {}

Engine::~Engine() = default;

const std::shared_ptr<table::FileCache>& Engine::cache() const { return state_->cache; }

}  // namespace varve::engine
