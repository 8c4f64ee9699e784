#include "server/gate.h"

#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "server/peer_account.h"
#include "server/session_headers.h"

namespace varve::server {
namespace {

std::unexpected<HttpResponse> Forbidden(std::string_view reason) {
  return std::unexpected(HttpResponse::Text(403, reason));
}

/// Browsers say which page made a request, and pages cannot forge that.
bool ComesFromAnotherSite(const HttpRequest& request) {
  const std::string site = request.Header("Sec-Fetch-Site").value_or("none");
  return request.Header("Origin").value_or(request.Origin()) != request.Origin() ||
         (site != "none" && site != "same-origin");
}

bool NamesThisMachine(const std::string& host) { return EqualsIgnoreCase(host, "localhost") || IsLoopback(host); }

/// The Host header without its port and brackets.
std::string HostOf(const HttpRequest& request) {
  const std::string host = request.Header("Host").value_or("");
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
}

}  // namespace

Gate::Gate(const HttpOptions& options) {
  if (!NamesThisMachine(options.endpoint.address)) {
    Fail(ErrorKind::kInvalidArguments, "Cannot listen on {}: the server listens on loopback addresses only",
         options.endpoint.address);
  }
}

std::expected<Caller, HttpResponse> Gate::Admit(const HttpRequest& request) const {
  if (ComesFromAnotherSite(request)) {
    return Forbidden("Requests from other sites' pages are refused");
  }
  // A page whose own name was rebound to this machine is same-origin, but cannot hide that name.
  if (!NamesThisMachine(HostOf(request))) {
    return Forbidden("Address this server as localhost or by its loopback address");
  }
  if (PeerAccount(request.remote, request.local) != geteuid()) {
    return Forbidden("Only the operating-system account that runs this server may connect");
  }
  return Caller{ClaimedUser(request).value_or("admin")};
}

}  // namespace varve::server
