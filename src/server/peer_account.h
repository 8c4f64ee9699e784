#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "server/http.h"

namespace varve::server {

/// Whether `address` is a numeric loopback address.
bool IsLoopback(const std::string& address);

/// The operating-system account that owns the other end of a TCP connection within this machine, if the kernel says.
std::optional<uid_t> PeerAccount(const Endpoint& remote, const Endpoint& local);

}  // namespace varve::server
