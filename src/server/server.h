#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "server/gate.h"
#include "server/http.h"
#include "server/metrics.h"
#include "server/rest/rest_catalog.h"
#include "server/statement_endpoint.h"
#include "session/session.h"

namespace varve::server {

struct ServerOptions {
  HttpOptions http = {.endpoint = {"127.0.0.1", 8080}, .max_body_bytes = 64 << 20};
  QueryLimits queries;
  /// Is given one line for each request, from any thread.
  std::function<void(const std::string&)> log;
};

/// Serves a warehouse from construction to destruction, which cancels what is running and lets commits finish.
class Server {
 public:
  Server(Warehouse& warehouse, ServerOptions options);
  ~Server();

  int port() const { return listener_.port(); }

 private:
  HttpResponse Handle(const HttpRequest& request);
  HttpResponse Route(const HttpRequest& request, const access::Identity& caller);

  const ServerOptions options_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  Gate gate_;
  Metrics metrics_;
  StatementEndpoint statements_;
  RestCatalog rest_catalog_;
  HttpListener listener_;
};

}  // namespace varve::server
