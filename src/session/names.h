#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "catalog/catalog.h"

namespace varve::session {

struct SchemaName {
  std::shared_ptr<catalog::Catalog> catalog;
  std::string name;

  std::string ToString() const { return catalog->name() + "." + name; }
  /// With quotes where SQL needs them.
  std::string ToSql() const;
};

/// A table or a view.
struct ObjectName {
  std::shared_ptr<catalog::Catalog> catalog;
  catalog::TableName name;

  SchemaName schema() const { return {catalog, name.schema}; }
  std::string ToString() const { return catalog->name() + "." + name.ToString(); }
  std::string ToSql() const;
};

/// The parts of `table[@id][$metadata[@id]]` or `table.branch_NAME[$metadata]`. All but the branch are in lower case.
struct TableSpelling {
  std::string table;
  std::optional<std::string> branch;
  std::optional<int64_t> snapshot_id;
  std::optional<std::string> metadata;

  bool is_plain() const { return !branch && !snapshot_id && !metadata; }
};

TableSpelling ParseTableSpelling(std::string_view text);

/// Whether there is such a table or view. Fails if the name belongs to one of the other kind.
bool Exists(const ObjectName& object, catalog::EntryKind kind);

}  // namespace varve::session
