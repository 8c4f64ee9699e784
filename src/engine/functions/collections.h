#pragma once

// What the functions of arrays and maps, and the aggregates that make them, have in common.

#include <compare>
#include <vector>

#include "engine/functions/function_list.h"

namespace varve::engine {

/// An array's elements, a row's fields, or a map's keys and values in turn.
using Items = std::vector<Value>;

/// The order in which values are sorted and ranked. A NULL inside an array or a row is an error.
std::weak_ordering Rank(const analyzer::Type& type, const Value& left, const Value& right, bool nan_first = false);

/// Whether `left` is the greater value, or else the lesser one. NaN is neither, except that it ties with itself.
bool Outranks(const analyzer::Type& type, const Value& left, const Value& right, bool greater);

/// Whether DuckDB ranks and groups the type's values, as they are held, as Trino does.
bool IsOrderedAlike(const analyzer::Type& type);

/// Whether DuckDB's `=` is Trino's for values of the type.
bool HasPlainEquality(const analyzer::Type& type);

/// The map of these keys and values. Fails if a key is NULL or repeated.
Value CheckedMap(const analyzer::Type& key, Items entries);

/// Whether the call's arguments give the same values when they are computed again.
bool CanRepeatArguments(const Invocation& call);

/// The call's value by `quick`, a function of DuckDB's that gives either the right value or NULL. The kernel decides
/// the rows that are left NULL, and so raises the errors.
Term QuickOr(Invocation& call, Term quick, const Kernel& kernel);

/// The parts of the families that have files of their own.
void AddElementLambdas(FunctionList& list);
void AddArrayGenerators(FunctionList& list);
void AddCollectingAggregates(FunctionList& list);
void AddApproximateAggregates(FunctionList& list);
void AddChecksum(FunctionList& list);

}  // namespace varve::engine
