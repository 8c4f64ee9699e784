#pragma once

// Values that DuckDB holds in another way than Arrow does.

#include "analyzer/type.h"
#include "base/value.h"

namespace varve::engine {

/// Whether Arrow gets a time or timestamp of this type in nanoseconds, rather than microseconds.
bool IsInNanoseconds(const analyzer::Type& type);

/// A type that DuckDB holds as Arrow holds the values of `type`.
analyzer::Type Carrier(analyzer::Type type);

/// A value of `type`, as one of its carrier.
Value Carried(const analyzer::Type& type, const Value& value);

}  // namespace varve::engine
