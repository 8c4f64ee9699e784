#pragma once

#include <functional>

#include "analyzer/plan.h"

namespace varve::analyzer {

/// `query` with its columns cast, so that each type in them that is not an array, a map or a row is what `leaf` makes
/// of it.
Query Retype(const Query& query, const std::function<Type(const Type&)>& leaf);

}  // namespace varve::analyzer
