#include "session/rows.h"

#include <fmt/ranges.h>

#include "analyzer/iceberg_types.h"
#include "base/datetime.h"
#include "sql/parser.h"

namespace varve::session {

analyzer::Type TypeFromSql(std::string_view text) { return analyzer::ResolveType(sql::ParseType(text)); }

std::string TypeToSql(const analyzer::Type& type) {
  if (type.children.empty()) {
    return type.ToString();
  }
  std::vector<std::string> parts;
  for (size_t i = 0; i < type.children.size(); ++i) {
    const bool is_named = i < type.names.size() && !type.names[i].empty();
    parts.push_back((is_named ? sql::QuoteIfNeeded(type.names[i]) + " " : "") + TypeToSql(type.children[i]));
  }
  return fmt::format("{}({})", type.kind == analyzer::TypeKind::kRow ? "ROW" : NameOf(type.kind),
                     fmt::join(parts, ", "));
}

std::vector<analyzer::NamedType> Columns(std::string_view list) {
  std::vector<analyzer::NamedType> columns;
  for (const sql::TypeName& field : sql::ParseType(fmt::format("row({})", list)).arguments) {
    columns.push_back({field.field_name.value().text, analyzer::ResolveType(field)});
  }
  return columns;
}

analyzer::Type RowType(const std::vector<analyzer::NamedType>& fields) {
  analyzer::Type row{analyzer::TypeKind::kRow};
  for (const analyzer::NamedType& field : fields) {
    row.names.push_back(field.name);
    row.children.push_back(field.type);
  }
  return row;
}

Value InstantValue(int64_t millis, TimeZone zone) { return Moment::FromMillis(millis, zone).ToWide(); }

}  // namespace varve::session
