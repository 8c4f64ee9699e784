#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "access/guard.h"
#include "session/open_transaction.h"

namespace varve::server {

/// Clients' transactions, between their statements. Safe to call from many threads.
class Transactions {
 public:
  using Clock = std::chrono::steady_clock;
  using Handle = std::shared_ptr<session::OpenTransaction>;

  /// One that is unknown, expired or another user's comes back as aborted, so that its client can still roll back.
  Handle Find(const access::Identity& caller, const std::string& id);

  void Keep(const access::Identity& caller, const Handle& transaction, Clock::time_point until);

  /// Forgets those that are over, and so rolls back those that were abandoned.
  void Expire();

 private:
  struct Kept {
    access::Identity caller;
    Handle transaction;
    Clock::time_point until;
  };

  std::mutex mutex_;
  std::map<std::string, Kept> kept_;
};

}  // namespace varve::server
