#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "analyzer/function.h"
#include "analyzer/type.h"

namespace varve::analyzer {

/// A length, precision or scale in a signature.
struct Formula {
  enum class Kind : uint8_t { kNumber, kVariable, kAdd, kSubtract, kMultiply, kMin, kMax };

  Kind kind = Kind::kNumber;
  int64_t number = 0;
  std::string_view variable;
  std::vector<Formula> operands;
};

/// A type in a signature. Its views point into the signature's text.
struct TypePattern {
  enum class Shape : uint8_t { kType, kVariable, kAny };

  Shape shape = Shape::kType;
  TypeKind kind = TypeKind::kUnknown;
  std::vector<Formula> numbers;
  std::vector<TypePattern> children;
  std::string_view variable;
  bool orderable = false;
  /// Of a row's field.
  std::string_view field_name;
};

/// A function with its signature parsed.
struct Overload {
  const Function* function;
  std::vector<TypePattern> parameters;
  bool variadic = false;
  TypePattern result;
};

/// A malformed signature is our bug.
Overload ParseSignature(const Function& function);

}  // namespace varve::analyzer
