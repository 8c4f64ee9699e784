#pragma once

#include <chrono>
#include <string>

#include "server/running_query.h"

namespace varve::server {

/// What every response about one statement says besides its page.
struct QueryEnvelope {
  std::string id;
  std::string info_uri;
  /// Empty after the last page.
  std::string next_uri;
  std::chrono::milliseconds elapsed{};
  /// Whether the client understands a precision in the names of time types.
  bool time_precision = true;
};

/// The protocol's QueryResults document.
std::string QueryResultsJson(const QueryEnvelope& envelope, const QueryPage& page);

}  // namespace varve::server
