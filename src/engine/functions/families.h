#pragma once

#include "engine/functions/function_list.h"

namespace varve::engine {

void AddArithmetic(FunctionList& list);
void AddComparisonFunctions(FunctionList& list);
void AddArrayFunctions(FunctionList& list);
void AddMapFunctions(FunctionList& list);
void AddLambdaFunctions(FunctionList& list);
void AddAggregateFunctions(FunctionList& list);
void AddStatisticalAggregates(FunctionList& list);
void AddWindowFunctions(FunctionList& list);

/// The functions of dates and times, text, regular expressions, numbers, bytes, URLs and JSON.
void AddScalarFunctions(FunctionList& list);

}  // namespace varve::engine
