// Users, roles and grants.

#include <algorithm>

#include "session/listing.h"
#include "session/statements/statements.h"

namespace varve::session {
namespace {

using access::PrincipalKind;
using access::Privilege;

access::Directory& DirectoryOf(const Context& context) { return context.session().warehouse.directory(); }

PrincipalKind KindOf(const sql::Principal& principal) {
  return principal.kind == sql::Principal::Kind::kRole ? PrincipalKind::kRole : PrincipalKind::kUser;
}

bool Exists(const access::Directory& directory, const sql::Principal& principal) {
  return std::ranges::contains(directory.List(KindOf(principal)), principal.name.Folded());
}

Privilege PrivilegeOf(sql::Privilege privilege) {
  static const std::map<sql::Privilege, Privilege> kPrivileges = {
      {sql::Privilege::kSelect, Privilege::kSelect},   {sql::Privilege::kInsert, Privilege::kInsert},
      {sql::Privilege::kUpdate, Privilege::kUpdate},   {sql::Privilege::kDelete, Privilege::kDelete},
      {sql::Privilege::kConnect, Privilege::kConnect}, {sql::Privilege::kCreate, Privilege::kCreate},
      {sql::Privilege::kAdmin, Privilege::kAdmin}};
  return kPrivileges.at(privilege);
}

std::vector<Privilege> PrivilegesOf(const sql::GrantPrivileges& statement, const access::Object& object) {
  const std::vector<Privilege> all =
      object.is_schema() ? std::vector{Privilege::kConnect, Privilege::kCreate, Privilege::kAdmin}
                         : std::vector{Privilege::kSelect, Privilege::kInsert, Privilege::kUpdate, Privilege::kDelete};
  std::vector<Privilege> named;
  for (const sql::Privilege privilege : statement.privileges) {
    named.push_back(PrivilegeOf(privilege));
    if (!std::ranges::contains(all, named.back())) {
      Fail(ErrorKind::kInvalidPrivilege, "{} is a privilege on {}", NameOf(named.back()),
           object.is_schema() ? "tables, not on schemas" : "schemas, not on tables");
    }
  }
  return named.empty() ? all : named;
}

access::Object ObjectOf(const Context& context, const sql::GrantPrivileges& statement) {
  return statement.kind == sql::ObjectKind::kSchema ? AccessObject(context.OpenSchema(statement.name, Intent::kName))
                                                    : ReadAccessObject(context.OpenObject(statement.name));
}

}  // namespace

Result Run(Context& context, const sql::CreatePrincipal& statement) {
  context.guard().RequireAdmin("create users or roles");
  access::Directory& directory = DirectoryOf(context);
  if (statement.on_existing != sql::OnExisting::kIgnore || !Exists(directory, statement.principal)) {
    directory.Create(KindOf(statement.principal), statement.principal.name.Folded(), statement.password);
  }
  return {.update_type = KindOf(statement.principal) == PrincipalKind::kRole ? "CREATE ROLE" : "CREATE USER"};
}

Result Run(Context& context, const sql::AlterUser& statement) {
  if (statement.name.Folded() != context.guard().user()) {
    context.guard().RequireAdmin("set another user's password");
  }
  DirectoryOf(context).SetPassword(statement.name.Folded(), statement.password);
  return {.update_type = "ALTER USER"};
}

Result Run(Context& context, const sql::DropPrincipal& statement) {
  context.guard().RequireAdmin("drop users or roles");
  access::Directory& directory = DirectoryOf(context);
  if (!statement.if_exists || Exists(directory, statement.principal)) {
    directory.Drop(KindOf(statement.principal), statement.principal.name.Folded());
  }
  return {.update_type = KindOf(statement.principal) == PrincipalKind::kRole ? "DROP ROLE" : "DROP USER"};
}

Result Run(Context& context, const sql::GrantRoles& statement) {
  context.guard().RequireAdmin("grant or revoke roles");
  if (statement.admin_option) {
    Fail(ErrorKind::kNotSupported, "Only admins grant roles, so there is no ADMIN OPTION");
  }
  access::Directory& directory = DirectoryOf(context);
  directory.Transact([&] {
    for (const sql::Identifier& role : statement.roles) {
      for (const sql::Principal& grantee : statement.grantees) {
        if (statement.revoke) {
          directory.RevokeRole(role.Folded(), grantee.name.Folded());
        } else {
          directory.GrantRole(role.Folded(), grantee.name.Folded());
        }
      }
    }
  });
  return {.update_type = statement.revoke ? "REVOKE" : "GRANT"};
}

Result Run(Context& context, const sql::GrantPrivileges& statement) {
  const access::Object object = ObjectOf(context, statement);
  const std::string branch = statement.branch.value_or("");
  if (statement.branch == "") {
    Fail(ErrorKind::kInvalidArguments, "The name of a branch cannot be empty");
  }
  if (statement.revoke) {
    context.guard().RequireControl(object);
  }
  access::Directory& directory = DirectoryOf(context);
  directory.Transact([&] {
    for (const Privilege privilege : PrivilegesOf(statement, object)) {
      context.guard().RequireGrantOption(privilege, object, branch);
      for (const sql::Principal& grantee : statement.grantees) {
        const access::Grant grant{grantee.name.Folded(), privilege, branch, statement.grant_option};
        if (statement.revoke) {
          directory.Revoke(object, grant);
        } else {
          directory.Add(object, grant);
        }
      }
    }
  });
  return {.update_type = statement.revoke ? "REVOKE" : "GRANT"};
}

Result Run(Context& context, const sql::SetRole& statement) {
  SessionOptions& options = context.session().options;
  const std::string role = statement.kind == sql::SetRole::Kind::kNamed  ? "ROLE{" + statement.role.Folded() + "}"
                           : statement.kind == sql::SetRole::Kind::kNone ? "NONE"
                                                                         : "ALL";
  // This fails unless the user has the role.
  const access::Guard chosen(DirectoryOf(context), {options.user, options.local}, role);
  options.role = role;
  return {.update_type = "SET ROLE"};
}

}  // namespace varve::session
