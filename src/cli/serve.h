#pragma once

#include <string>

#include "server/server.h"

namespace varve::cli {

/// Serves the warehouse until SIGTERM or SIGINT, and returns the exit status. Call it before any thread has started.
int Serve(const std::string& directory, const WarehouseOptions& warehouse_options, server::ServerOptions options);

}  // namespace varve::cli
