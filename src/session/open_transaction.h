#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/ids.h"
#include "table/transaction.h"

namespace varve::session {

/// What lasts from START TRANSACTION to COMMIT or ROLLBACK. Destroying it rolls it back.
struct OpenTransaction {
  std::string id = RandomUuid();
  bool read_only = false;
  /// Set once a statement in it has failed, or it has ended. All that it takes then is ROLLBACK.
  std::atomic<bool> aborted = false;
  /// Held while a statement uses `tables`, since a client of the server may send two at once.
  std::mutex in_use;
  /// Begun at the first use of a table, which fixes the catalog and the moment.
  std::optional<table::Transaction> tables;
};

}  // namespace varve::session
