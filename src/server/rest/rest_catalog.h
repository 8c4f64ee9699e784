#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "access/guard.h"
#include "server/http.h"
#include "session/session.h"

namespace varve::server {

/// The tables that clients have staged and not yet committed. Only these, or an admin's, may be created by a commit:
/// otherwise a client could choose a table's location, or take another table's UUID and with it the grants.
class StagedTables {
 public:
  void Add(const std::string& uuid, const std::string& user, const std::string& location);
  /// Whether this very table was staged, in which case it no longer is.
  bool Take(const std::string& uuid, const std::string& user, const std::string& location);

 private:
  struct Staged {
    std::string user;
    std::string location;
    std::chrono::steady_clock::time_point expires;
  };

  std::mutex mutex_;
  std::map<std::string, Staged> by_uuid_;
};

/// /iceberg/v1, Iceberg's REST catalog. A catalog's name is its prefix. Safe to call from many threads.
class RestCatalog {
 public:
  explicit RestCatalog(Warehouse& warehouse) : warehouse_(warehouse) {}

  static bool Serves(const HttpRequest& request);
  HttpResponse Handle(const HttpRequest& request, const access::Identity& caller);

  /// A failure in the form that the protocol gives it.
  static HttpResponse ErrorResponse(int status, std::string_view type, std::string_view message);

 private:
  Warehouse& warehouse_;
  StagedTables staged_;
};

}  // namespace varve::server
