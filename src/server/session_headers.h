#pragma once

// In the Trino protocol the client keeps the session: it sends it in headers, and is told of changes in headers.

#include <optional>
#include <string>

#include "server/http.h"
#include "session/session.h"

namespace varve::server {

/// The user that the client says it is.
std::optional<std::string> ClaimedUser(const HttpRequest& request);

/// The transaction that the request goes on with, if any.
std::optional<std::string> TransactionId(const HttpRequest& request);

/// "X-Trino-" or "X-Presto-", whichever the client writes.
std::string HeaderPrefix(const HttpRequest& request);

/// The session that the request describes, without its user.
SessionOptions ReadSession(const HttpRequest& request);

/// Fails unless the session's catalog and schema would come back from a client as they are.
void CheckFitsHeaders(const SessionOptions& session);

/// The headers that take a client from one state of its session to another.
std::multimap<std::string, std::string> SessionChanges(const std::string& prefix, const SessionOptions& before,
                                                       const SessionOptions& after);

}  // namespace varve::server
