#include "session/session.h"

#include <fmt/chrono.h>

#include <atomic>
#include <chrono>

#include "base/error.h"
#include "base/ids.h"
#include "base/text.h"
#include "base/time_zone.h"
#include "engine/arrow/import.h"
#include "session/open_transaction.h"
#include "session/recording.h"
#include "session/settings.h"
#include "session/state.h"
#include "session/statements/statements.h"
#include "sql/parser.h"
#include "table/activity.h"

namespace varve {
namespace {

SessionOptions Validated(Warehouse::State& warehouse, SessionOptions options) {
  for (const auto& [name, value] : options.properties) {
    session::CheckSetting(warehouse, name, value);
  }
  options.catalog = options.catalog.transform(Lower);
  options.schema = options.schema.transform(Lower);
  options.time_zone = TimeZone::Named(options.time_zone).name();
  options.local_time_zone = TimeZone::Named(options.local_time_zone.value_or(options.time_zone)).name();
  return options;
}

/// A query runs as it is read, so it may fail its transaction after Execute has returned.
class RowsInTransaction final : public engine::RowStream {
 public:
  RowsInTransaction(std::unique_ptr<engine::RowStream> rows, std::weak_ptr<session::OpenTransaction> transaction)
      : rows_(std::move(rows)), transaction_(std::move(transaction)) {}

  std::optional<Batch> Next() override {
    try {
      return rows_->Next();
    } catch (const std::exception&) {
      // Clients cancel a query of which they have read enough.
      if (const auto transaction = transaction_.lock();
          transaction && CurrentError().kind() != ErrorKind::kUserCanceled) {
        transaction->aborted = true;
      }
      throw;
    }
  }

 private:
  std::unique_ptr<engine::RowStream> rows_;
  std::weak_ptr<session::OpenTransaction> transaction_;
};

/// Expiry keeps what a query reads until its last row.
class RowsOfActivity final : public engine::RowStream {
 public:
  RowsOfActivity(std::unique_ptr<engine::RowStream> rows, std::shared_ptr<table::Activity> activity)
      : activity_(std::move(activity)), rows_(std::move(rows)) {}

  std::optional<Batch> Next() override {
    std::shared_ptr<table::Activity> activity = std::move(activity_);
    std::optional<Batch> batch = rows_->Next();
    if (batch) {
      activity_ = std::move(activity);
    }
    return batch;
  }

 private:
  std::shared_ptr<table::Activity> activity_;
  std::unique_ptr<engine::RowStream> rows_;
};

Result RunToCommit(session::Context& context, const sql::Statement& statement) {
  while (true) {
    try {
      Result result = Dispatch(context, statement);
      context.Commit();
      return result;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kTransactionConflict || !context.StartOver()) {
        throw;
      }
    }
  }
}

}  // namespace

// The time, a counter, and five characters that tell this process from others.
std::string NewQueryId() {
  constexpr int kCounterLimit = 100'000;
  static const std::string kProcess = [] {
    constexpr std::string_view kDigits = "abcdefghijkmnpqrstuvwxyz23456789";
    std::string text = RandomBytes(5);
    for (char& c : text) {
      c = kDigits[static_cast<uint8_t>(c) % kDigits.size()];
    }
    return text;
  }();
  static std::atomic<uint64_t> counter = 0;
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  return fmt::format("{:%Y%m%d_%H%M%S}_{:05}_{}", now, counter++ % kCounterLimit, kProcess);
}

Session::Session(Warehouse& warehouse, SessionOptions options)
    : state_(std::make_unique<State>(warehouse.state(), Validated(warehouse.state(), std::move(options)))) {}

Session::~Session() = default;

Result Session::Execute(std::string_view sql, std::string query_id) {
  auto recording = std::make_unique<session::Recording>(state_->warehouse.history(), query_id, options().user, sql);
  const std::shared_ptr<session::OpenTransaction> transaction = options().transaction;
  const auto turn = transaction ? std::unique_lock(transaction->in_use) : std::unique_lock<std::mutex>();
  Result result;
  try {
    session::Context context(*state_, query_id);
    result = RunToCommit(context, sql::ParseStatement(sql));
    if (!transaction && result.rows && context.activity()) {
      context.activity()->order().End();
      result.rows = std::make_unique<RowsOfActivity>(std::move(result.rows), context.activity());
    }
  } catch (...) {
    if (transaction) {
      transaction->aborted = true;
    }
    recording->Fail(CurrentError());
    throw CurrentError();
  }
  if (transaction && result.rows) {
    result.rows = std::make_unique<RowsInTransaction>(std::move(result.rows), transaction);
  }
  result.query_id = std::move(query_id);
  return session::Recording::Follow(std::move(recording), std::move(result));
}

void Session::SetSource(std::string_view name, ArrowArrayStream* stream) {
  if (stream == nullptr) {
    state_->options.sources.erase(Lower(name));
  } else {
    state_->options.sources[Lower(name)] = engine::ImportArrow(state_->connection, Lower(name), *stream);
  }
}

void Session::Cancel() { state_->connection.Cancel(); }

std::optional<double> Session::Progress() const {
  if (const double share = state_->cluster_progress; share >= 0) {
    return share;
  }
  return state_->connection.Progress();
}

const SessionOptions& Session::options() const { return state_->options; }

}  // namespace varve
