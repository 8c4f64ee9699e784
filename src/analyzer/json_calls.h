#pragma once

// The SQL/JSON functions become calls of these:
//
//   $json_input(text), $json_input(bytes, width of a unit)   marks text as JSON, and leaves reading it to the next call
//   $json_output(text, width of a unit)                      the text as bytes
//   $json_path(clauses, input, on empty, on error, passed values...)
//   $json_array(absent on null, elements...)
//   $json_object(absent on null, unique keys, keys and values in turn...)

#include <string>
#include <vector>

#include "analyzer/expressions.h"
#include "analyzer/plan.h"
#include "sql/expression.h"

namespace varve::analyzer {

/// What JSON_EXISTS, JSON_VALUE or JSON_QUERY says besides its values. It travels as a literal row.
struct JsonPathClauses {
  sql::JsonCall::Function function = sql::JsonCall::Function::kValue;
  std::string path;
  /// The names of the passed values.
  std::vector<std::string> variables;
  sql::JsonCall::Wrapper wrapper = sql::JsonCall::Wrapper::kNone;
  bool omits_quotes = false;
  bool fails_on_empty = false;
  bool fails_on_error = false;

  ExpressionPtr ToLiteral() const;
  static JsonPathClauses FromValue(const Value& row);
};

ExpressionPtr AnalyzeJsonCall(const sql::JsonCall& call, Position position, const Site& site);

}  // namespace varve::analyzer
