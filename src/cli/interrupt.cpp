#include "cli/interrupt.h"

#include <atomic>
#include <csignal>

#include "base/error.h"

namespace varve::cli {
namespace {

std::atomic<bool> interrupted = false;

}  // namespace

void CatchInterrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupted = true; };
  sigaction(SIGINT, &action, nullptr);
}

bool Interrupted() { return interrupted; }

void ThrowIfInterrupted() {
  if (interrupted) {
    Fail(ErrorKind::kUserCanceled, "Query was canceled");
  }
}

void ForgetInterrupt() { interrupted = false; }

}  // namespace varve::cli
