#pragma once

#include "engine/lower/expressions.h"

namespace varve::engine {

/// The arrays that give an Unnest's rows when walked side by side: a map's is of its entries, and the last is of the
/// ordinals, if those are asked for. With `outer`, they give one row of NULLs where they would give none.
/// `lists` are the arrays and maps, each of which may be computed more than once.
Terms ListsToUnnest(ExpressionLowering& expressions, Terms lists, bool ordinality, bool outer);

}  // namespace varve::engine
