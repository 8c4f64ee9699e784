#pragma once

#include <optional>

#include "engine/functions/term.h"

namespace varve::engine {

/// A placeholder that stands for a value, which is computed once however often it is read.
struct Variable {
  Term placeholder;
  Term value;
};

/// `body` as one call on the columns that it reads, whose parts the optimizer cannot see. It would otherwise compute a
/// part that appears twice ahead of time, outside the TRY, COALESCE or AND that keeps it from failing.
Term Enclose(Term body, std::optional<Variable> variable = std::nullopt);

}  // namespace varve::engine
