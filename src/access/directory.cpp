#include "access/directory.h"

#include <algorithm>
#include <array>

#include "access/password.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

namespace varve::access {
namespace {

constexpr std::array kTables = {
    "CREATE TABLE IF NOT EXISTS varve_principals (name TEXT PRIMARY KEY, kind TEXT NOT NULL, password_hash TEXT,"
    " created_ms INTEGER NOT NULL)",
    "CREATE TABLE IF NOT EXISTS varve_roles_held (holder TEXT, role TEXT, PRIMARY KEY (holder, role))",
    "CREATE TABLE IF NOT EXISTS varve_grants (object TEXT, grantee TEXT, privilege TEXT, branch TEXT,"
    " grantable INTEGER NOT NULL, PRIMARY KEY (object, grantee, privilege, branch))"};

std::string Word(PrincipalKind kind) { return kind == PrincipalKind::kUser ? "user" : "role"; }

std::string Stored(Privilege privilege) { return std::string(NameOf(privilege)); }

Privilege PrivilegeNamed(const std::string& name) {
  for (int i = 0; i <= std::to_underlying(Privilege::kOwnership); ++i) {
    if (NameOf(static_cast<Privilege>(i)) == name) {
      return static_cast<Privilege>(i);
    }
  }
  Fail(ErrorKind::kIcebergCatalogError, "The catalog holds a grant of the unknown privilege {}", name);
}

std::vector<std::string> FirstColumn(const std::vector<catalog::Sqlite::Row>& rows) {
  std::vector<std::string> values;
  std::ranges::transform(rows, std::back_inserter(values), [](const auto& row) { return row[0].bytes(); });
  return values;
}

bool IsBuiltIn(const std::string& name) { return name == kAdmin || name == kPublic; }

}  // namespace

Directory::Directory(std::shared_ptr<catalog::Sqlite> database) : database_(std::move(database)) {
  if (database_->Query("SELECT 1 FROM sqlite_schema WHERE name = 'varve_grants'").empty()) {
    database_->Transact([this] {
      for (const char* table : kTables) {
        database_->Execute(table);
      }
    });
  }
}

void Directory::Transact(const std::function<void()>& changes) {
  database_->Transact([&] {
    changes();
    const std::vector<std::string> users =
        FirstColumn(database_->Query("SELECT name FROM varve_principals WHERE password_hash IS NOT NULL"));
    const auto is_admin = [this](const std::string& user) { return WithRoles(user).contains(kAdmin); };
    if (!users.empty() && std::ranges::none_of(users, is_admin)) {
      Fail(ErrorKind::kPermissionDenied,
           "No admin would have a password, so none could log in. First run CREATE USER admin WITH PASSWORD '...', or "
           "give a password to a user who has the role admin");
    }
  });
}

bool Directory::IsUser(const std::string& name) const {
  return !database_->Query("SELECT 1 FROM varve_principals WHERE name = ? AND kind = 'user'", {name}).empty();
}

int64_t Directory::CreatedAt(const std::string& name) const {
  const auto rows = database_->Query("SELECT created_ms FROM varve_principals WHERE name = ?", {name});
  return rows.empty() ? 0 : rows[0][0].integer();
}

std::optional<PrincipalKind> Directory::KindOf(const std::string& name) const {
  if (IsUser(name)) {
    return PrincipalKind::kUser;
  }
  return std::ranges::contains(List(PrincipalKind::kRole), name) ? std::optional(PrincipalKind::kRole) : std::nullopt;
}

std::vector<std::string> Directory::List(PrincipalKind kind) const {
  std::vector<std::string> names =
      FirstColumn(database_->Query("SELECT name FROM varve_principals WHERE kind = ?", {Word(kind)}));
  if (kind == PrincipalKind::kRole) {
    names.insert(names.end(), {kAdmin, kPublic});
  }
  std::ranges::sort(names);
  return names;
}

void Directory::Require(std::optional<PrincipalKind> kind, const std::string& name) const {
  std::vector<std::string> names = List(kind.value_or(PrincipalKind::kUser));
  if (!kind) {
    std::ranges::copy(List(PrincipalKind::kRole), std::back_inserter(names));
  }
  if (!std::ranges::contains(names, name)) {
    Fail(kind == PrincipalKind::kRole ? ErrorKind::kRoleNotFound : ErrorKind::kNotFound, "There is no {} '{}'{}",
         kind ? Word(*kind) : "user or role", name, DidYouMean(name, names));
  }
}

void Directory::Create(PrincipalKind kind, const std::string& name, const std::optional<std::string>& password) {
  // Basic authentication ends the name at a colon, and the protocol's role header at a brace.
  if (name.empty() || std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == ':' || c == '}'; })) {
    Fail(ErrorKind::kInvalidArguments, "The name of a {} cannot be empty or hold ':', '}}' or a control character",
         Word(kind));
  }
  const Value hash = password ? Value(HashPassword(*password)) : Value();
  Transact([&] {
    const std::optional<PrincipalKind> taken = KindOf(name);
    if (taken && (taken != PrincipalKind::kRole || kind != PrincipalKind::kUser || name != kAdmin)) {
      Fail(taken == PrincipalKind::kRole ? ErrorKind::kRoleAlreadyExists : ErrorKind::kAlreadyExists,
           "There is already a {} '{}'", Word(*taken), name);
    }
    database_->Execute("INSERT INTO varve_principals VALUES (?, ?, ?, ?)", {name, Word(kind), hash, NowMillis()});
  });
}

void Directory::Drop(PrincipalKind kind, const std::string& name) {
  Transact([&] {
    Require(kind, name);
    if (kind == PrincipalKind::kRole && IsBuiltIn(name)) {
      Fail(ErrorKind::kPermissionDenied, "The role {} is built in, and cannot be dropped", name);
    }
    database_->Execute("DELETE FROM varve_principals WHERE name = ?", {name});
    if (!IsBuiltIn(name)) {
      database_->Execute("DELETE FROM varve_roles_held WHERE ? IN (holder, role)", {name});
      database_->Execute("DELETE FROM varve_grants WHERE grantee = ?", {name});
    }
  });
}

void Directory::SetPassword(const std::string& user, const std::string& password) {
  const std::string hash = HashPassword(password);
  Transact([&] {
    Require(PrincipalKind::kUser, user);
    database_->Execute("UPDATE varve_principals SET password_hash = ? WHERE name = ?", {hash, user});
  });
}

std::optional<std::string> Directory::PasswordHash(const std::string& user) const {
  const auto rows = database_->Query("SELECT password_hash FROM varve_principals WHERE name = ?", {user});
  return rows.empty() || rows[0][0].is_null() ? std::nullopt : std::optional(rows[0][0].bytes());
}

bool Directory::AnyPassword() const {
  return !database_->Query("SELECT 1 FROM varve_principals WHERE password_hash IS NOT NULL LIMIT 1").empty();
}

void Directory::GrantRole(const std::string& role, const std::string& grantee) {
  Transact([&] {
    Require(PrincipalKind::kRole, role);
    Require(std::nullopt, grantee);
    if (role == grantee && IsUser(grantee)) {
      return;
    }
    if (grantee == kPublic) {
      Fail(ErrorKind::kNotSupported, "A role cannot be granted to public; grant its privileges instead");
    }
    if (WithRoles(role).contains(grantee)) {
      Fail(ErrorKind::kInvalidArguments, "Cannot grant {} to {}, which would then hold itself", role, grantee);
    }
    database_->Execute("INSERT OR IGNORE INTO varve_roles_held VALUES (?, ?)", {grantee, role});
  });
}

void Directory::RevokeRole(const std::string& role, const std::string& grantee) {
  Transact([&] {
    Require(PrincipalKind::kRole, role);
    Require(std::nullopt, grantee);
    if (role == kPublic || role == grantee) {
      Fail(ErrorKind::kInvalidArguments, "{} always has the role {}", grantee, role);
    }
    database_->Execute("DELETE FROM varve_roles_held WHERE holder = ? AND role = ?", {grantee, role});
  });
}

std::set<std::string> Directory::WithRoles(const std::string& name) const {
  const std::vector<std::string> names = FirstColumn(
      database_->Query("WITH RECURSIVE held(name) AS (VALUES (?)"
                       " UNION SELECT role FROM varve_roles_held JOIN held ON holder = name) SELECT name FROM held",
                       {name}));
  return {names.begin(), names.end()};
}

void Directory::Add(const Object& object, const Grant& grant) {
  database_->Transact([&] {
    Require(std::nullopt, grant.grantee);
    database_->Execute(
        "INSERT INTO varve_grants VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET grantable = max(grantable, excluded.grantable)",
        {object.Key(), grant.grantee, Stored(grant.privilege), grant.branch, int64_t{grant.grantable}});
  });
}

void Directory::Revoke(const Object& object, const Grant& grant) {
  Require(std::nullopt, grant.grantee);
  const auto covers = [&](const Grant& held) {
    return held.grantee == grant.grantee && held.privilege == grant.privilege && held.branch.empty() &&
           (held.grantable || !grant.grantable);
  };
  if (!grant.branch.empty() && std::ranges::any_of(GrantsOn(object), covers)) {
    Fail(ErrorKind::kInvalidPrivilege, "{} has {} on all of {}. Revoke that, and grant it on the branches to keep",
         grant.grantee, NameOf(grant.privilege), object.ToString());
  }
  database_->Execute(
      fmt::format("{} WHERE object = ? AND grantee = ? AND privilege = ? AND ? IN ('', branch)",
                  grant.grantable ? "UPDATE varve_grants SET grantable = 0" : "DELETE FROM varve_grants"),
      {object.Key(), grant.grantee, Stored(grant.privilege), grant.branch});
}

std::vector<Grant> Directory::GrantsOn(const Object& object) const {
  std::vector<Grant> grants;
  for (const catalog::Sqlite::Row& row : database_->Query(
           "SELECT grantee, privilege, branch, grantable FROM varve_grants WHERE object = ?", {object.Key()})) {
    grants.push_back({row[0].bytes(), PrivilegeNamed(row[1].bytes()), row[2].bytes(), row[3].integer() != 0});
  }
  return grants;
}

void Directory::RevokeAll(const Object& object) {
  database_->Execute("DELETE FROM varve_grants WHERE object = ?", {object.Key()});
}

void Directory::SetOwner(const Object& object, const std::string& user) {
  database_->Transact([&] {
    database_->Execute("DELETE FROM varve_grants WHERE object = ? AND privilege = ?",
                       {object.Key(), Stored(Privilege::kOwnership)});
    Add(object, {.grantee = user, .privilege = Privilege::kOwnership, .grantable = true});
  });
}

std::optional<std::string> Directory::OwnerOf(const Object& object) const {
  const std::vector<Grant> grants = GrantsOn(object);
  const auto owner = std::ranges::find(grants, Privilege::kOwnership, &Grant::privilege);
  return owner == grants.end() ? std::nullopt : std::optional(owner->grantee);
}

}  // namespace varve::access
