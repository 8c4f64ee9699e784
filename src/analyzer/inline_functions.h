#pragma once

// The functions of WITH FUNCTION. A call is replaced by the function's body.

#include "analyzer/context.h"
#include "analyzer/expressions.h"
#include "sql/query.h"

namespace varve::analyzer {

/// Makes `function` known to the rest of the statement, where it hides any built-in function of its name.
void DefineInlineFunction(const sql::InlineFunction& function, Context& context);

bool IsInlineFunction(std::string_view name, Context& context);

ExpressionPtr CallInlineFunction(std::string_view name, const Expressions& arguments, Position position,
                                 Context& context);

}  // namespace varve::analyzer
