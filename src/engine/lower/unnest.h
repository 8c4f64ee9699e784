#pragma once

#include "engine/lower/expressions.h"

namespace varve::engine {

/// The arrays that give an Unnest's rows when walked side by side: a map's is of its entries, and the last is of the
/// ordinals, if those are asked for. With `outer`, they give one row of NULLs where they would give none.
Terms ListsToUnnest(ExpressionLowering& expressions, const analyzer::Unnest& unnest, bool outer);

}  // namespace varve::engine
