#pragma once

#include <expected>
#include <string>

#include "server/http.h"

namespace varve::server {

/// Who made a request.
struct Caller {
  std::string user;

  bool operator==(const Caller&) const = default;
};

/// Decides who may talk to the server.
class Gate {
 public:
  /// Throws if it would be unsafe to listen like this.
  explicit Gate(const HttpOptions& options);

  /// The caller, or the response that turns the request away.
  std::expected<Caller, HttpResponse> Admit(const HttpRequest& request) const;
};

}  // namespace varve::server
