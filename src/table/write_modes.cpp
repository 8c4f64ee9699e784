#include "table/write_modes.h"

#include <array>

#include "base/error.h"
#include "base/text.h"

namespace varve::table {
namespace {

/// The default first.
using Ways = std::array<std::string_view, 2>;

constexpr Ways kModes = {"merge-on-read", "copy-on-write"};
constexpr Ways kIsolationLevels = {"serializable", "snapshot"};
constexpr Ways kGranularities = {"file", "partition"};
constexpr std::string_view kGranularityKey = "write.delete.granularity";

std::string ModeKey(std::string_view command) { return fmt::format("write.{}.mode", command); }
std::string IsolationKey(std::string_view command) { return fmt::format("write.{}.isolation-level", command); }

bool IsSecond(const Ways& ways, std::string_view key, std::string_view value) {
  if (!EqualsIgnoreCase(value, ways[0]) && !EqualsIgnoreCase(value, ways[1])) {
    Fail(ErrorKind::kInvalidTableProperty, "Table property '{}' must be '{}' or '{}', not '{}'", key, ways[0], ways[1],
         value);
  }
  return EqualsIgnoreCase(value, ways[1]);
}

bool ChoosesSecond(const iceberg::TableMetadata& table, std::string_view key, const Ways& ways) {
  return IsSecond(ways, key, table.Property(key, ways[0]));
}

}  // namespace

bool CopiesOnWrite(const iceberg::TableMetadata& table, std::string_view command) {
  return ChoosesSecond(table, ModeKey(command), kModes);
}

bool IsSerializable(const iceberg::TableMetadata& table, std::string_view command) {
  return !ChoosesSecond(table, IsolationKey(command), kIsolationLevels);
}

bool DeletesByPartition(const iceberg::TableMetadata& table) {
  return ChoosesSecond(table, kGranularityKey, kGranularities);
}

void CheckWriteMode(std::string_view key, std::string_view value) {
  for (const std::string_view command : {"delete", "update", "merge"}) {
    if (key == ModeKey(command) || key == IsolationKey(command)) {
      IsSecond(key == ModeKey(command) ? kModes : kIsolationLevels, key, value);
    }
  }
  if (key == IsolationKey("insert")) {
    IsSecond(kIsolationLevels, key, value);
  }
  if (key == kGranularityKey) {
    IsSecond(kGranularities, key, value);
  }
}

}  // namespace varve::table
