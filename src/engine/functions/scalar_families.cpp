#include "engine/functions/scalar_families.h"

#include "engine/functions/families.h"

namespace varve::engine {

void AddScalarFunctions(FunctionList& list) {
  AddDateTimeArithmetic(list);
  AddDateTimeFunctions(list);
  AddDateTimeText(list);
  AddStringFunctions(list);
  AddStringPatterns(list);
  AddWordStems(list);
  AddMathFunctions(list);
  AddDistributions(list);
  AddRegexFunctions(list);
  AddConversionFunctions(list);
  AddEncodingFunctions(list);
  AddHashFunctions(list);
  AddUrlFunctions(list);
  AddIdentifierFunctions(list);
  AddTeradataFunctions(list);
  AddJsonFunctions(list);
  AddSqlJsonFunctions(list);
}

}  // namespace varve::engine
