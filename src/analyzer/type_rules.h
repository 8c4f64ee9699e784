#pragma once

// Which types go together, as in Trino.

#include <optional>

#include "analyzer/type.h"

namespace varve::analyzer {

bool IsInteger(const Type& type);
/// An integer or a decimal.
bool IsExactNumber(const Type& type);
bool IsFloating(const Type& type);
bool IsNumber(const Type& type);
/// A varchar or a char.
bool IsText(const Type& type);
/// A date or a timestamp, with or without a zone.
bool HasDate(const Type& type);
/// A time, with or without a zone.
bool IsTimeOfDay(const Type& type);
/// An array, a map or a row.
bool IsNested(const Type& type);

/// Values of every type can be tested for equality, but only these can be sorted.
bool IsOrderable(const Type& type);

/// The narrowest type of the scalar `kind` to which `type` coerces, if there is any.
std::optional<Type> WidenToKind(const Type& type, TypeKind kind);

/// The narrowest type to which both coerce, if there is any. A value may be stored in a column if there is one.
std::optional<Type> CommonSupertype(const Type& left, const Type& right);

/// Whether a value converts with no CAST written. The names of rows' fields and the `utc` form play no part.
bool CanCoerce(const Type& from, const Type& to);

bool CanCast(const Type& from, const Type& to);

}  // namespace varve::analyzer
