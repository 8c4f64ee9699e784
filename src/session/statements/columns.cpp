#include "session/statements/columns.h"

#include "analyzer/iceberg_types.h"

namespace varve::session {

iceberg::Type StoredType(const analyzer::Type& type) {
  int last_id = 0;
  return analyzer::ToIceberg(type, [&] { return ++last_id; });
}

iceberg::Field StoredField(const sql::ColumnDefinition& column) {
  try {
    return {.name = column.name.parts.back().Folded(),
            .type = StoredType(analyzer::ResolveType(column.type)),
            .required = column.not_null,
            .doc = column.comment.value_or("")};
  } catch (const Error& error) {
    throw error.At(column.type.position);
  }
}

std::vector<std::string> PathOf(const sql::QualifiedName& column) {
  std::vector<std::string> path;
  path.reserve(column.parts.size());
  for (const sql::Identifier& part : column.parts) {
    path.push_back(part.Folded());
  }
  return path;
}

}  // namespace varve::session
