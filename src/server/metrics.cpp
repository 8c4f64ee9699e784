#include "server/metrics.h"

#include <fmt/format.h>

namespace varve::server {

void Metrics::CountRequest(int status, double seconds) {
  const std::lock_guard lock(mutex_);
  Total& total = requests_by_status_[std::to_string(status)];
  total = {total.count + 1, total.seconds + seconds};
}

void Metrics::CountQuery(bool failed, double seconds) {
  const std::lock_guard lock(mutex_);
  Total& total = queries_by_state_[failed ? "failed" : "finished"];
  total = {total.count + 1, total.seconds + seconds};
}

std::string Metrics::Render(size_t running_queries) const {
  std::string text = fmt::format(
      "# HELP varve_queries_running Statements that are running now.\n"
      "# TYPE varve_queries_running gauge\n"
      "varve_queries_running {}\n",
      running_queries);
  const auto summary = [&](const char* name, const char* help, const char* label,
                           const std::map<std::string, Total>& totals) {
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} summary\n", name, help);
    for (const auto& [value, total] : totals) {
      text += fmt::format("{0}_count{{{1}=\"{2}\"}} {3}\n{0}_sum{{{1}=\"{2}\"}} {4}\n", name, label, value, total.count,
                          total.seconds);
    }
  };
  const std::lock_guard lock(mutex_);
  summary("varve_query_seconds", "Time from a statement's arrival to its last page.", "state", queries_by_state_);
  summary("varve_request_seconds", "Time spent on HTTP requests.", "status", requests_by_status_);
  return text;
}

}  // namespace varve::server
