#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

#include "session/session.h"

namespace varve::cli {

/// While it lives, Ctrl-C cancels the session's statement, and long work shows a progress bar if stderr is a terminal.
class StatementWatch {
 public:
  explicit StatementWatch(Session& session);
  ~StatementWatch();

  /// Calls `print` with the bar off the screen.
  void WithoutBar(const std::function<void()>& print);

 private:
  using Clock = std::chrono::steady_clock;

  void Watch(const std::stop_token& stop);
  void DrawBar();
  void EraseBar();

  Session& session_;
  const Clock::time_point start_ = Clock::now();
  /// Guards the screen and the two members below it.
  std::mutex mutex_;
  Clock::time_point last_output_ = start_;
  bool bar_visible_ = false;
  std::jthread thread_;
};

}  // namespace varve::cli
