#pragma once

#include <map>
#include <mutex>
#include <string>

namespace varve::server {

/// The server's counters, for Prometheus. Safe to share between threads.
class Metrics {
 public:
  void CountRequest(int status, double seconds);
  void CountQuery(bool failed, double seconds);

  /// In Prometheus's text format.
  std::string Render(size_t running_queries) const;

 private:
  struct Total {
    uint64_t count = 0;
    double seconds = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Total> requests_by_status_;
  std::map<std::string, Total> queries_by_state_;
};

}  // namespace varve::server
