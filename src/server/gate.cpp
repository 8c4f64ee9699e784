#include "server/gate.h"

#include <unistd.h>

#include "base/encoding.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/text.h"
#include "server/peer_account.h"
#include "server/session_headers.h"

namespace varve::server {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kTokenLife{3600};

struct Credentials {
  std::string user;
  std::string password;
};

std::unexpected<HttpResponse> Forbidden(std::string_view reason) {
  return std::unexpected(HttpResponse::Text(403, reason));
}

std::unexpected<HttpResponse> Unauthorized(const HttpRequest& request) {
  constexpr std::string_view kReason = "Access Denied: The user name or password is missing or wrong";
  HttpResponse response = HttpResponse::Text(401, kReason);
  if (Gate::AsksForToken(request)) {
    response = {401, fmt::format(R"({{"error":"invalid_client","error_description":"{}"}})", kReason)};
  }
  response.headers.emplace("WWW-Authenticate", R"(Basic realm="Varve", charset="UTF-8")");
  return std::unexpected(std::move(response));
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

/// What follows `scheme` in the Authorization header.
std::optional<std::string> Authorization(const HttpRequest& request, std::string_view scheme) {
  const std::string header = request.Header("Authorization").value_or("");
  const size_t space = header.find(' ');
  if (space == std::string::npos || !EqualsIgnoreCase(header.substr(0, space), scheme)) {
    return std::nullopt;
  }
  return std::string(Trim(header.substr(space)));
}

std::optional<Credentials> CredentialsOf(const HttpRequest& request) {
  if (const std::optional<std::string> secret = request.Parameter("client_secret");
      secret && Gate::AsksForToken(request)) {
    return Credentials{Lower(request.Parameter("client_id").value_or("")), *secret};
  }
  std::string pair;
  Encoding::Base64().Decode(Authorization(request, "Basic").value_or(""), pair);
  const size_t colon = pair.find(':');
  if (colon == std::string::npos) {
    return std::nullopt;
  }
  return Credentials{Lower(pair.substr(0, colon)), pair.substr(colon + 1)};
}

}  // namespace

Gate::Gate(access::Directory& directory, const HttpOptions& options) : directory_(directory) {
  if (!NamesThisMachine(options.endpoint.address) && (!directory.AnyPassword() || options.tls_certificate.empty())) {
    Fail(ErrorKind::kInvalidArguments,
         "Listening on {} needs --tls-cert and --tls-key, and a password: CREATE USER admin WITH PASSWORD '...'",
         options.endpoint.address);
  }
}

bool Gate::AsksForToken(const HttpRequest& request) { return request.Is("POST", {"iceberg", "v1", "oauth", "tokens"}); }

std::expected<access::Identity, HttpResponse> Gate::Admit(const HttpRequest& request) {
  if (ComesFromAnotherSite(request)) {
    return Forbidden("Requests from other sites' pages are refused");
  }
  if (!directory_.AnyPassword()) {
    return AdmitLocal(request);
  }
  const std::optional<std::string> user = Authenticate(request);
  if (!user) {
    return Unauthorized(request);
  }
  if (!EqualsIgnoreCase(ClaimedUser(request).value_or(*user), *user)) {
    return Forbidden("Access Denied: The session's user is not the one who logged in");
  }
  return access::Identity{*user, false};
}

std::expected<access::Identity, HttpResponse> Gate::AdmitLocal(const HttpRequest& request) {
  // A page whose own name was rebound to this machine is same-origin, but cannot hide that name.
  if (!NamesThisMachine(HostOf(request))) {
    return Forbidden("Address this server as localhost or by its loopback address");
  }
  if (!IsLoopback(request.remote.address) || PeerAccount(request.remote, request.local) != geteuid()) {
    return Forbidden("Until a user has a password, only the operating-system account that runs the server may connect");
  }
  std::optional<std::string> user = ClaimedUser(request);
  user = user ? user : CredentialsOf(request).transform([](const Credentials& given) { return given.user; });
  user = user ? user : BearerOf(request);
  // A token that has run out must not turn its user into an admin. PyIceberg sends "None" when it has no token.
  if (!user && Authorization(request, "Bearer").value_or("None") != "None") {
    return Unauthorized(request);
  }
  return access::Identity{user.value_or(access::kAdmin), true};
}

std::optional<std::string> Gate::Authenticate(const HttpRequest& request) {
  if (const std::optional<Credentials> given = CredentialsOf(request)) {
    return passwords_.Matches(given->password, directory_.PasswordHash(given->user)) ? std::optional(given->user)
                                                                                     : std::nullopt;
  }
  const std::optional<std::string> user = BearerOf(request);
  return user && directory_.PasswordHash(*user) ? user : std::nullopt;
}

std::optional<std::string> Gate::BearerOf(const HttpRequest& request) {
  const std::scoped_lock lock(mutex_);
  const auto found = tokens_.find(Authorization(request, "Bearer").value_or(""));
  if (found == tokens_.end() || found->second.expires < Clock::now() ||
      found->second.password_hash != directory_.PasswordHash(found->second.user)) {
    return std::nullopt;
  }
  return found->second.user;
}

HttpResponse Gate::IssueToken(const access::Identity& caller) {
  const std::string token = RandomUuid() + RandomUuid();
  const std::scoped_lock lock(mutex_);
  std::erase_if(tokens_, [now = Clock::now()](const auto& entry) { return entry.second.expires < now; });
  tokens_[token] = {caller.user, directory_.PasswordHash(caller.user), Clock::now() + kTokenLife};
  return {.body = fmt::format(R"({{"access_token":"{}","token_type":"bearer","expires_in":{},)"
                              R"("issued_token_type":"urn:ietf:params:oauth:token-type:access_token"}})",
                              token, kTokenLife.count())};
}

}  // namespace varve::server
