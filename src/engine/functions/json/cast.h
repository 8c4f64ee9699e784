#pragma once

#include <string>
#include <string_view>

#include "analyzer/type.h"
#include "base/value.h"
#include "engine/functions/cast_value.h"

namespace varve::engine::json {

/// Appends a value of any type that can be cast to json. NULL is JSON's null.
void AppendValue(std::string& out, const Value& value, const analyzer::Type& type);

/// The casts to and from json, of a value that is not NULL.
std::string CastTo(const Value& value, const analyzer::Type& from);
Value CastFrom(std::string_view text, const analyzer::Type& to, const CastContext& context);

}  // namespace varve::engine::json
