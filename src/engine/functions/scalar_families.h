#pragma once

// The parts of AddScalarFunctions.

#include "engine/functions/function_list.h"

namespace varve::engine {

void AddDateTimeArithmetic(FunctionList& list);
void AddDateTimeFunctions(FunctionList& list);
void AddDateTimeText(FunctionList& list);
void AddStringFunctions(FunctionList& list);
void AddStringPatterns(FunctionList& list);
void AddWordStems(FunctionList& list);
void AddMathFunctions(FunctionList& list);
void AddDistributions(FunctionList& list);
void AddRegexFunctions(FunctionList& list);
void AddConversionFunctions(FunctionList& list);
void AddEncodingFunctions(FunctionList& list);
void AddHashFunctions(FunctionList& list);
void AddUrlFunctions(FunctionList& list);
void AddIdentifierFunctions(FunctionList& list);
void AddTeradataFunctions(FunctionList& list);
void AddJsonFunctions(FunctionList& list);
void AddSqlJsonFunctions(FunctionList& list);

}  // namespace varve::engine
