#include "cli/statement_watch.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <optional>
#include <string>
#include <utility>

#include "cli/interrupt.h"

namespace varve::cli {
namespace {

constexpr std::chrono::milliseconds kTick{50};
constexpr std::chrono::milliseconds kSilenceBeforeBar{500};
constexpr size_t kBarWidth = 30;

std::string Bar(std::optional<double> progress, double seconds) {
  if (progress) {
    const double share = std::clamp(*progress, 0.0, 1.0);
    const std::string done(static_cast<size_t>(share * kBarWidth), '=');
    return fmt::format("[{:<{}}] {:3}% {:.1f} s", done, kBarWidth, static_cast<int>(share * 100), seconds);
  }
  const std::string lead(static_cast<size_t>(seconds * 10) % (kBarWidth - 2), ' ');
  return fmt::format("[{:<{}}]      {:.1f} s", lead + "<=>", kBarWidth, seconds);
}

}  // namespace

StatementWatch::StatementWatch(Session& session)
    : session_(session), thread_([this](const std::stop_token& stop) { Watch(stop); }) {}

StatementWatch::~StatementWatch() {
  thread_.request_stop();
  thread_.join();
  EraseBar();
}

void StatementWatch::WithoutBar(const std::function<void()>& print) {
  const std::scoped_lock lock(mutex_);
  EraseBar();
  print();
  last_output_ = Clock::now();
}

void StatementWatch::Watch(const std::stop_token& stop) {
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  while (!stopped.wait_for(lock, stop, kTick, [&] { return stop.stop_requested(); })) {
    // Cancel is repeated, since one that comes before the statement has begun is forgotten.
    if (Interrupted()) {
      session_.Cancel();
    } else if (Clock::now() - last_output_ > kSilenceBeforeBar && isatty(STDERR_FILENO) != 0) {
      DrawBar();
    }
  }
}

void StatementWatch::DrawBar() {
  const std::chrono::duration<double> elapsed = Clock::now() - start_;
  std::fputs(fmt::format("\r{}\x1b[K", Bar(session_.Progress(), elapsed.count())).c_str(), stderr);
  bar_visible_ = true;
}

void StatementWatch::EraseBar() {
  if (std::exchange(bar_visible_, false)) {
    std::fputs("\r\x1b[K", stderr);
  }
}

}  // namespace varve::cli
