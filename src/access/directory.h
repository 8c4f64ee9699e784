#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "access/grant.h"
#include "catalog/sqlite.h"

namespace varve::access {

enum class PrincipalKind : uint8_t { kUser, kRole };

/// A warehouse's users, roles and grants, kept in its catalog database. Users and roles share one set of names, in
/// lower case. It checks nobody's privileges. Safe beside other threads and processes.
///
/// Once any user has a password, so does some admin: a change that would break this is refused.
class Directory {
 public:
  explicit Directory(std::shared_ptr<catalog::Sqlite> database);

  std::optional<PrincipalKind> KindOf(const std::string& name) const;
  bool IsUser(const std::string& name) const;
  /// In milliseconds since the epoch; zero if there is no such user or role.
  int64_t CreatedAt(const std::string& name) const;
  /// Sorted, with the built-in roles.
  std::vector<std::string> List(PrincipalKind kind) const;

  void Create(PrincipalKind kind, const std::string& name, const std::optional<std::string>& password);
  /// Its grants, roles and ownerships go with it.
  void Drop(PrincipalKind kind, const std::string& name);

  void SetPassword(const std::string& user, const std::string& password);
  std::optional<std::string> PasswordHash(const std::string& user) const;
  bool AnyPassword() const;

  /// Fails if the role would come to hold itself.
  void GrantRole(const std::string& role, const std::string& grantee);
  void RevokeRole(const std::string& role, const std::string& grantee);
  /// `name`, and every role that it holds, directly or through another.
  std::set<std::string> WithRoles(const std::string& name) const;

  void Add(const Object& object, const Grant& grant);
  /// Revoking from the whole table takes the grants on its branches too. With `grant.grantable`, only that is revoked.
  /// Fails for a branch if the grantee would keep the privilege through a grant on the whole table.
  void Revoke(const Object& object, const Grant& grant);
  std::vector<Grant> GrantsOn(const Object& object) const;
  void RevokeAll(const Object& object);

  void SetOwner(const Object& object, const std::string& user);
  std::optional<std::string> OwnerOf(const Object& object) const;

  /// Runs several changes as one.
  void Transact(const std::function<void()>& changes);

 private:
  void Require(std::optional<PrincipalKind> kind, const std::string& name) const;

  std::shared_ptr<catalog::Sqlite> database_;
};

}  // namespace varve::access
