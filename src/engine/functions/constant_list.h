#pragma once

#include <span>
#include <vector>

#include "engine/functions/term.h"

/// `IN` a long list of constants. DuckDB's own has its optimizer go over every item many times, and within a scan
/// compares each row with them all.
namespace varve::engine {

/// Whether the items are constants, and enough of them.
bool IsLongConstantList(std::span<const Term> items);

/// The items have the type of `subject`, which is not nested, and none is NaN.
Term InConstantList(Term subject, std::span<const Term> items);

/// The items, if the expression came from InConstantList; else null. Its one argument is the subject.
const std::vector<Value>* ConstantListOf(const duckdb::Expression& expression);

}  // namespace varve::engine
