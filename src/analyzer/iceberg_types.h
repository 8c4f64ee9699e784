#pragma once

#include <functional>

#include "analyzer/type.h"
#include "iceberg/schema.h"
#include "sql/expression.h"

namespace varve::analyzer {

/// The type that `name` spells. Throws kTypeNotFound, or kNotSupported for a type of Trino's that Varve lacks.
Type ResolveType(const sql::TypeName& name);

/// The type of a column as SQL reads it. A timestamptz has the `utc` form.
Type FromIceberg(const iceberg::Type& type);

/// The type that stores `type`, with nested fields numbered by `next_id`. Lengths are dropped, small integers become
/// int, and times and timestamps keep microseconds. Throws kNotSupported for a type that Iceberg cannot hold.
iceberg::Type ToIceberg(const Type& type, const std::function<int()>& next_id);

}  // namespace varve::analyzer
