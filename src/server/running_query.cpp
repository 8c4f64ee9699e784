#include "server/running_query.h"

#include "server/session_headers.h"
namespace varve::server {
namespace {

constexpr size_t kPageBytes = 1 << 20;
constexpr size_t kPagesAhead = 2;
// A query that trickles rows shows them this soon, in smaller pages.
constexpr std::chrono::milliseconds kPageTime{200};

void AppendRow(const Batch& batch, size_t row, size_t columns, std::string& out) {
  out += out.empty() ? "[" : ",[";
  for (size_t column = 0; column < columns; ++column) {
    if (column > 0) {
      out += ',';
    }
    batch.AppendJson(row, column, out);
  }
  out += ']';
}

}  // namespace

RunningQuery::RunningQuery(Warehouse& warehouse, SessionOptions options, std::string sql, std::string id,
                           std::atomic<size_t>& running)
    : session_(warehouse, std::move(options)), running_(running) {
  const std::lock_guard lock(mutex_);
  thread_ = std::jthread(&RunningQuery::Run, this, std::move(sql), std::move(id));
  ++running_;
}

RunningQuery::~RunningQuery() { Cancel(Error(ErrorKind::kUserCanceled, "Query was canceled")); }

void RunningQuery::Run(const std::string& sql, std::string id) {
  QueryPage page;
  const auto place = std::pair(session_.options().catalog, session_.options().schema);
  try {
    const Result result = session_.Execute(sql, std::move(id));
    if (result.update_type == "USE") {
      CheckFitsHeaders(session_.options());
    }
    page = {.columns = result.columns, .update_type = result.update_type, .update_count = result.update_count};
    if (result.rows) {
      Stream(*result.rows, page);
    } else if (result.update_count) {
      page.columns = {{"rows", {analyzer::TypeKind::kBigint}}};
      page.rows = fmt::format("[{}]", *result.update_count);
    }
  } catch (const std::exception&) {
    page = {.error = CurrentError()};
  }
  page.session_after = session_.options();
  if (page.error) {
    std::tie(page.session_after->catalog, page.session_after->schema) = place;
  }
  const std::lock_guard lock(mutex_);
  if (page.error && canceled_) {
    page.error = canceled_;
    pages_.clear();
  }
  pages_.push_back(std::move(page));
  ended_ = true;
  --running_;
  changed_.notify_all();
}

void RunningQuery::Stream(engine::RowStream& rows, QueryPage& page) {
  auto due = std::chrono::steady_clock::now() + kPageTime;
  const auto publish = [&] {
    Publish({.columns = page.columns, .rows = std::exchange(page.rows, "")});
    due = std::chrono::steady_clock::now() + kPageTime;
  };
  while (const std::optional<Batch> batch = rows.Next()) {
    for (size_t row = 0; row < batch->rows(); ++row) {
      AppendRow(*batch, row, page.columns->size(), page.rows);
      if (page.rows.size() >= kPageBytes) {
        publish();
      }
    }
    if (!page.rows.empty() && std::chrono::steady_clock::now() >= due) {
      publish();
    }
  }
}

void RunningQuery::Publish(QueryPage page) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return pages_.size() < kPagesAhead || canceled_; });
  if (canceled_) {
    throw Error(*canceled_);
  }
  pages_.push_back(std::move(page));
  changed_.notify_all();
}

QueryPage RunningQuery::NextPage(std::chrono::milliseconds wait) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, wait, [this] { return !pages_.empty(); })) {
    return {.progress = session_.Progress()};
  }
  QueryPage page = std::move(pages_.front());
  pages_.pop_front();
  changed_.notify_all();
  return page;
}

void RunningQuery::Cancel(const Error& reason) {
  constexpr std::chrono::milliseconds kRetry{10};
  std::unique_lock lock(mutex_);
  canceled_ = canceled_.value_or(reason);
  changed_.notify_all();
  // A session forgets a cancellation that came before its statement began, so ask until it has ended.
  while (!ended_) {
    session_.Cancel();
    changed_.wait_for(lock, kRetry);
  }
}

}  // namespace varve::server
