#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/error.h"
#include "session/session.h"

namespace varve::server {

/// How far a statement has come, and the rows that it has made since the last look.
struct QueryPage {
  /// Unknown until the statement has been analyzed.
  std::optional<std::vector<ResultColumn>> columns;
  /// JSON arrays, separated by commas.
  std::string rows;
  std::string update_type;
  std::optional<int64_t> update_count;
  std::optional<double> progress;
  /// The last page has one of these two.
  std::optional<SessionOptions> session_after;
  std::optional<Error> error;

  bool last() const { return session_after || error; }
};

/// Runs a statement on a thread of its own, a few pages ahead of its reader and no more.
class RunningQuery {
 public:
  /// `running` counts this statement until it ends, which may be before its last pages are read.
  RunningQuery(Warehouse& warehouse, SessionOptions options, std::string sql, std::string id,
               std::atomic<size_t>& running);
  /// Cancels the statement and waits for it to end.
  ~RunningQuery();

  /// Returns as soon as there are rows or an end to report, and at the latest after `wait`.
  QueryPage NextPage(std::chrono::milliseconds wait);

  /// Makes the statement end with `reason`, unless it has ended or is committing, and waits for its end.
  void Cancel(const Error& reason);

  bool ended() const { return ended_; }

 private:
  void Run(const std::string& sql, std::string id);
  void Stream(engine::RowStream& rows, QueryPage& page);
  void Publish(QueryPage page);

  Session session_;
  std::atomic<size_t>& running_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<QueryPage> pages_;
  std::optional<Error> canceled_;
  std::atomic<bool> ended_ = false;
  std::jthread thread_;
};

}  // namespace varve::server
