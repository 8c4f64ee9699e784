#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "session/session.h"

namespace varve::session {

/// A session property that each catalog has, as `catalog.name`. Its value is a duration.
struct Setting {
  std::string_view name;
  std::string_view default_value;
  std::string_view description;
};

inline constexpr Setting kExpiryMinRetention{"expire_snapshots_min_retention", "7d",
                                             "The youngest snapshots that expire_snapshots may be asked to remove"};
inline constexpr Setting kOrphanMinRetention{"remove_orphan_files_min_retention", "7d",
                                             "The youngest files that remove_orphan_files may be asked to delete"};
inline constexpr std::array kSettings{kExpiryMinRetention, kOrphanMinRetention};

/// `catalog.name`, the key in SessionOptions::properties.
std::string FullName(std::string_view catalog, const Setting& setting);

/// The session's value, or the default.
std::string ValueOf(const SessionOptions& options, std::string_view catalog, const Setting& setting);

/// Fails with kInvalidSessionProperty unless there is a property of this full name, and the value, if any, suits it.
void CheckSetting(Warehouse::State& warehouse, const std::string& name, const std::optional<std::string>& value);

}  // namespace varve::session
