#include "server/transactions.h"

namespace varve::server {

Transactions::Handle Transactions::Find(const access::Identity& caller, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto found = kept_.find(id);
  if (found != kept_.end() && found->second.caller == caller) {
    return found->second.transaction;
  }
  auto unknown = std::make_shared<session::OpenTransaction>();
  unknown->aborted = true;
  return unknown;
}

void Transactions::Keep(const access::Identity& caller, const Handle& transaction, Clock::time_point until) {
  const std::scoped_lock lock(mutex_);
  kept_[transaction->id] = {caller, transaction, until};
}

void Transactions::Expire() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(kept_, [now = Clock::now()](const auto& entry) {
    return entry.second.transaction->aborted || entry.second.until < now;
  });
}

}  // namespace varve::server
