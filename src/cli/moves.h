#pragma once

#include <string>

#include "session/session.h"

/// The commands `relocate` and `backup`. They tell what they did on stderr, and return the exit status.
namespace varve::cli {

int Relocate(const std::string& directory, const WarehouseOptions& options, bool skips_broken);
int Backup(const std::string& directory, const WarehouseOptions& options, const std::string& target);

}  // namespace varve::cli
