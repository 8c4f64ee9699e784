#pragma once

#include "analyzer/plan.h"
#include "engine/functions/term.h"

namespace varve::engine {

/// `operand` cast to `type`, a cast that the analyzer has allowed.
Term LowerCast(Builder& builder, Term operand, const analyzer::Type& type, analyzer::Cast::Mode mode);

}  // namespace varve::engine
