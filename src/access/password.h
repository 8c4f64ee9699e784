#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>

namespace varve::access {

/// An Argon2id hash, with its salt and costs. Fails if the password is empty.
std::string HashPassword(const std::string& password);

/// Checks passwords, and remembers those that were right, since Argon2 is slow on purpose. Safe to share.
class PasswordChecker {
 public:
  PasswordChecker();

  /// With no hash it is false, and takes as long as a wrong password does.
  bool Matches(const std::string& password, const std::optional<std::string>& hash);

 private:
  std::string Fingerprint(const std::string& password, const std::string& hash) const;

  const std::string key_;
  std::mutex mutex_;
  std::set<std::string> verified_;
};

}  // namespace varve::access
