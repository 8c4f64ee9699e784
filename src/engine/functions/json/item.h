#pragma once

// The items that SQL/JSON paths work on. Every failure here is an Error of the user's.

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "analyzer/type.h"
#include "base/value.h"
#include "engine/functions/cast_value.h"
#include "engine/functions/json/node.h"
#include "sql/json_path.h"

namespace varve::engine::json {

/// A SQL value that is not NULL, with its type.
struct Scalar {
  analyzer::Type type;
  Value value;

  /// An integer, or a bigint if it must be.
  static Scalar Integer(int64_t number);
};

/// A part of some JSON, or else a SQL value that the path was given or has computed.
struct Item {
  const Node* node = nullptr;
  Scalar scalar;

  bool Is(Token kind) const { return node != nullptr && node->kind == kind; }
  bool IsContainer() const { return Is(Token::kArray) || Is(Token::kObject); }

  /// As the method `type()` names it.
  std::string_view TypeName() const;

  /// Nothing for null, an array, an object, or an integer that is too large for a bigint.
  std::optional<Scalar> ToScalar() const;

  /// Nothing unless it is text.
  std::optional<std::string> ToString() const;

  /// Fails unless it is a number.
  Scalar ToNumber() const;
};

[[noreturn]] void FailOnType(std::string_view expected, const Item& item);

/// One of the five operators of arithmetic, as SQL has it.
Scalar Calculate(sql::JsonPath::Op op, const Scalar& left, const Scalar& right, const CastContext& context);

/// kPlus, kNegate, kAbs, kCeiling or kFloor.
Scalar Calculate(sql::JsonPath::Op op, Scalar number);

/// Nothing if values of their types cannot be compared.
std::optional<std::partial_ordering> Compare(const Scalar& left, const Scalar& right, const CastContext& context);

}  // namespace varve::engine::json
