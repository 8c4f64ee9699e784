#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/value.h"

namespace varve::sql {

/// A path of JSON_EXISTS, JSON_VALUE or JSON_QUERY, such as `lax $.items[*]?(@.price > 10).name`.
struct JsonPath {
  enum class Op : uint8_t {
    kLiteral,
    kDocument,  // $
    kVariable,  // $name
    kCurrent,   // @
    kLast,

    // These work on each item of their first operand.
    kMember,       // .name
    kMembers,      // .*
    kDescendants,  // ..name
    kElements,     // The other operands are its subscripts, and `[*]` has none.
    kFilter,       // The second operand is its predicate.
    kKeyValue,
    kSize,
    kType,
    kDouble,

    // These need numbers.
    kAbs,
    kCeiling,
    kFloor,
    kPlus,
    kNegate,
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kModulus,

    kRange,  // `from to to`, as a subscript

    // Predicates.
    kEqual,
    kNotEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kStartsWith,
    kExists,
    kIsUnknown,
    kNot,
    kAnd,
    kOr,
  };

  struct Step {
    Op op = Op::kLiteral;
    std::vector<Step> operands;
    /// Of a variable or a member.
    std::string name;
    /// Of a literal. A decimal also has a precision and a scale.
    Value value;
    int precision = 0;
    int scale = 0;
  };

  bool lax = true;
  Step root;
};

/// Fails at `position` with kSyntaxError, or with kNotSupported for `like_regex` and `datetime()`.
JsonPath ParseJsonPath(std::string_view text, Position position);

}  // namespace varve::sql
