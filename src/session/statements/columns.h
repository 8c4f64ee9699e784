#pragma once

#include <string>
#include <vector>

#include "analyzer/type.h"
#include "iceberg/schema.h"
#include "sql/statement.h"

namespace varve::session {

/// The ids in these two are placeholders, for the table to replace.
iceberg::Type StoredType(const analyzer::Type& type);
iceberg::Field StoredField(const sql::ColumnDefinition& column);

std::vector<std::string> PathOf(const sql::QualifiedName& column);

}  // namespace varve::session
