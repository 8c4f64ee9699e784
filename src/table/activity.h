#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/lock_file.h"
#include "table/serial_order.h"
#include "table/table_version.h"

namespace varve::table {

/// The table property in which orphan removal names the signatures of young files before it deletes them.
inline constexpr std::string_view kRemovedWritesProperty = "varve.removed-writes";

/// A running statement or transaction, as the others on its warehouse see it, in any process. It lasts until it is
/// destroyed or its process dies. Only Sign is thread-safe.
class Activity {
 public:
  /// One that sees no others, and that none sees.
  Activity();
  explicit Activity(const std::filesystem::path& warehouse);

  SerialOrder& order() { return order_; }

  /// Has expiry keep this snapshot and those that follow it.
  void Hold(const TableVersion& version);
  bool OthersHold(const iceberg::TableMetadata& table, int64_t snapshot_id) const;

  /// Puts its signature in the name of a new file, which has orphan removal spare the file.
  std::string Sign(std::string_view name);
  const std::string& signature() const { return signature_; }
  static std::optional<std::string_view> SignatureOf(std::string_view location);

  /// Has orphan removal spare the metadata file of the version after this one.
  void AnnounceCommit(const iceberg::TableMetadata& table);

  bool OthersMayCommit(const iceberg::TableMetadata& table, std::string_view location) const;

 private:
  friend class Turn;

  LockFile file_;
  SerialOrder order_{file_};
  std::string signature_;
};

/// A place in the queues of the tables of one commit. It only saves work and keeps slow commits from starving: the
/// catalog still decides each race.
class Turn {
 public:
  Turn(Activity& activity, const std::vector<std::string>& table_uuids);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { Leave(); }

  bool OthersWait() const;

  /// Joins the queues, and returns once it is first in all. Calls `check_canceled` meanwhile.
  void Await(const std::function<void()>& check_canceled);

 private:
  bool OthersWaitSince(uint64_t ticket) const;
  void Leave() noexcept;

  LockFile& file_;
  std::vector<uint64_t> queues_;
  std::optional<uint64_t> ticket_;
};

}  // namespace varve::table
