#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "table/lock_file.h"

namespace varve::table {

/// A transaction's use of one branch or tag.
struct Access {
  uint64_t table = 0;
  uint64_t ref = 0;
  /// The commit time of the table's version that was read, or that the write was made on.
  int64_t time = 0;
  /// The snapshot that was read.
  int64_t head = 0;
  bool writes = false;

  auto operator<=>(const Access&) const = default;
};

/// Keeps the transactions on a warehouse serializable, although some do not count from their commit.
///
/// Most changes check at their commit that what they read still holds. A load, which is a lone statement that reads one
/// branch and writes another, does not: if its source has changed, it counts as having run before that change. That is
/// untrue only if some chain of transactions, queries among them, both follows the change and precedes the load.
///
/// So transactions enter what they read and wrote in the lock file, and whichever would close such a cycle is refused.
/// Plain appends need no entry: they commute, and one shows as a difference between two reads. Queries need none while
/// no load runs.
class SerialOrder {
 public:
  /// Must come before the transaction loads any table.
  explicit SerialOrder(LockFile& file);

  /// Says that the statement is a load. True the first time, and then its tables must be loaded or rechecked after it.
  bool BecomeLoad();

  /// Enters the reads of a transaction that has written nothing, in place of its earlier entry. False if refused.
  bool EnterQuery(std::span<const Access> reads, bool is_last);

  /// Enters a commit that is about to be tried. False if refused; else call Conclude after the attempt.
  bool Propose(std::vector<Access> accesses);
  void Conclude(bool may_have_committed) noexcept;

  /// The transaction will enter nothing more.
  void End() noexcept;

  /// Expiry calls the first before it looks at what others read. The second tells whether any has since the last call.
  void CountExpiry();
  bool SawExpiry();

 private:
  bool Enter(std::span<const Access> accesses, uint64_t author, bool checked, bool is_load_commit);

  LockFile& file_;
  uint64_t author_;
  /// The serial number of the first entry that was made after it began.
  uint64_t began_ = 0;
  uint64_t expiries_ = 0;
  bool is_load_ = false;
  std::vector<Access> proposed_;
};

}  // namespace varve::table
