#include "access/guard.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/snapshot.h"

namespace varve::access {
namespace {

constexpr std::array kWrites = {Privilege::kInsert, Privilege::kUpdate, Privilege::kDelete};

}  // namespace

Guard::Guard(Directory& directory, const Identity& identity, const RoleChoice& roles)
    : directory_(directory), user_(Lower(identity.user)) {
  if (!directory.IsUser(user_)) {
    if (!identity.local) {
      Fail(ErrorKind::kPermissionDenied, "Access Denied: There is no user {}", user_);
    }
    user_ = kAdmin;
  }
  if (user_ == kAdmin && roles.all) {
    principals_ = {kAdmin, kPublic};
    return;
  }
  principals_ = directory.WithRoles(user_);
  principals_.insert(kPublic);
  if (roles.only && !principals_.contains(*roles.only) && !is_admin()) {
    Fail(ErrorKind::kPermissionDenied, "Access Denied: User {} does not have the role {}", user_, *roles.only);
  }
  if (!roles.all) {
    principals_ = directory.WithRoles(roles.only.value_or(kPublic));
    principals_.insert({user_ == kAdmin ? kPublic : user_, kPublic});
  }
}

void Guard::RequireAdmin(std::string_view action) const {
  if (!is_admin()) {
    Fail(ErrorKind::kPermissionDenied, "Access Denied: Cannot {}: that needs the role admin", action);
  }
}

bool Guard::Holds(Privilege privilege, const Object& object, std::string_view branch, bool grantable) const {
  if (is_admin()) {
    return true;
  }
  const auto gives = [&](const Grant& grant) {
    const bool everything = grant.privilege == Privilege::kOwnership || grant.privilege == Privilege::kAdmin;
    return principals_.contains(grant.grantee) &&
           (everything || (grant.privilege == privilege && (grant.branch.empty() || grant.branch == branch) &&
                           (grant.grantable || !grantable)));
  };
  return std::ranges::any_of(directory_.GrantsOn(object), gives) ||
         (!object.is_schema() && Has(Privilege::kAdmin, object.Schema()));
}

bool Guard::Has(Privilege privilege, const Object& object, std::string_view branch) const {
  return Holds(privilege, object, branch, false);
}

bool Guard::MayGrant(Privilege privilege, const Object& object, std::string_view branch) const {
  return Holds(privilege, object, branch, true);
}

void Guard::Require(Privilege privilege, const Object& object, std::string_view branch) const {
  if (Has(privilege, object, branch)) {
    return;
  }
  if (privilege == Privilege::kOwnership) {
    Fail(ErrorKind::kPermissionDenied, "Access Denied: User {} needs to own {}, or ADMIN on its schema", user_,
         object.ToString());
  }
  Fail(ErrorKind::kPermissionDenied, "Access Denied: User {} needs {} on {}{}", user_, NameOf(privilege),
       object.is_schema() ? "schema " : (branch.empty() ? "" : fmt::format("branch {} of ", branch)),
       object.ToString());
}

void Guard::RequireWrite(const Object& table, std::string_view ref) const {
  for (const Privilege privilege : kWrites) {
    Require(privilege, table, ref);
  }
}

void Guard::RequireMove(const Object& table, std::string_view ref) const {
  RequireWrite(table, ref);
  if (ref == iceberg::kMainBranch) {
    Require(Privilege::kConnect, table.Schema());
  }
  // Whoever may read one ref and point it anywhere may read every snapshot.
  if (Has(Privilege::kSelect, table, ref)) {
    Require(Privilege::kSelect, table);
  }
}

bool Guard::Sees(const Object& object) const {
  const auto mine = [this](const Grant& grant) { return principals_.contains(grant.grantee); };
  return Has(Privilege::kAdmin, object.Schema()) || std::ranges::any_of(directory_.GrantsOn(object), mine);
}

void Guard::TakeOwnership(const Object& object) const { directory_.SetOwner(object, user_); }

bool Guard::ViewLends(const Object& view, const Object& table, std::string_view branch) const {
  const std::optional<std::string> definer = directory_.OwnerOf(view);
  return definer && Guard(directory_, {*definer, definer == kAdmin}).MayGrant(Privilege::kSelect, table, branch);
}

}  // namespace varve::access
