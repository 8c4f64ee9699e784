#pragma once

// The `name = value` lists of CREATE and SET PROPERTIES.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "session/context.h"
#include "sql/statement.h"

namespace varve::session {

/// What such a list says about a table. Whatever it does not mention is unset.
struct TableProperties {
  std::optional<std::vector<std::string>> partitioning;
  std::optional<std::vector<std::string>> sorted_by;
  std::optional<std::vector<std::string>> identifier_fields;
  std::optional<std::string> location;
  std::optional<int> format_version;
  /// Under their names in Iceberg.
  iceberg::Properties updates;
  std::vector<std::string> removals;
};

/// Fails with kDuplicateProperty if a name repeats.
void CheckDistinct(std::span<const sql::Property> properties);

/// The value of a property that is an array of strings. DEFAULT is an empty one.
std::vector<std::string> EvaluateStrings(Context& context, const sql::Property& property,
                                         ErrorKind failure = ErrorKind::kInvalidTableProperty);

TableProperties EvaluateTableProperties(Context& context, std::span<const sql::Property> properties);

iceberg::Properties EvaluateSchemaProperties(Context& context, const catalog::Catalog& catalog,
                                             std::span<const sql::Property> properties);

}  // namespace varve::session
