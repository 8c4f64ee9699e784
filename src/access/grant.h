#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace varve::access {

/// The built-in role, which may do everything. A user of this name has it.
inline const std::string kAdmin = "admin";
/// The built-in role that everyone has.
inline const std::string kPublic = "public";

enum class Privilege : uint8_t { kSelect, kInsert, kUpdate, kDelete, kConnect, kCreate, kAdmin, kOwnership };

/// As SQL spells it.
std::string_view NameOf(Privilege privilege);

/// A schema, or a table or view in one.
struct Object {
  std::string catalog;
  std::string schema;
  /// Both are empty for a schema. Grants go by the UUID, so they follow a rename and not a name that is used again.
  std::string name;
  std::string uuid;

  bool is_schema() const { return name.empty(); }
  Object Schema() const { return {catalog, schema}; }

  /// What its grants are filed under.
  std::string Key() const;
  std::string ToString() const;
};

struct Grant {
  std::string grantee;
  Privilege privilege = Privilege::kSelect;
  /// Empty for the whole table.
  std::string branch;
  /// Whether the grantee may pass it on.
  bool grantable = false;
};

}  // namespace varve::access
