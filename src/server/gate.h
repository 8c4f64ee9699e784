#pragma once

#include <chrono>
#include <expected>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "access/guard.h"
#include "access/password.h"
#include "server/http.h"

namespace varve::server {

/// Decides who a request is from. Until a user has a password, it admits only the operating-system account that runs
/// the server; from then on, only users who prove who they are. Safe to share between threads.
class Gate {
 public:
  /// Throws if it would be unsafe to listen like this.
  Gate(access::Directory& directory, const HttpOptions& options);

  /// The caller, or the response that turns the request away.
  std::expected<access::Identity, HttpResponse> Admit(const HttpRequest& request);

  /// The OAuth2 answer that gives an admitted caller a bearer token.
  HttpResponse IssueToken(const access::Identity& caller);

  static bool AsksForToken(const HttpRequest& request);

 private:
  struct Token {
    std::string user;
    /// A token ends with the password that it was got with.
    std::optional<std::string> password_hash;
    std::chrono::steady_clock::time_point expires;
  };

  std::expected<access::Identity, HttpResponse> AdmitLocal(const HttpRequest& request);
  std::optional<std::string> Authenticate(const HttpRequest& request);
  std::optional<std::string> BearerOf(const HttpRequest& request);

  access::Directory& directory_;
  access::PasswordChecker passwords_;
  std::mutex mutex_;
  std::map<std::string, Token> tokens_;
};

}  // namespace varve::server
