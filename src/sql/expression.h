#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "sql/name.h"

namespace varve::sql {

struct Expression;
struct Query;

/// Children are shared and never change, so trees copy cheaply. A pointer is null only where its comment allows.
using ExpressionPtr = std::shared_ptr<const Expression>;
using QueryPtr = std::shared_ptr<const Query>;

/// A type as written. Whether it exists is for the analyzer to say.
struct TypeName {
  /// Lower case, in one spelling: "double" for DOUBLE PRECISION, "array" for ARRAY<t> and t ARRAY, "timestamp" for
  /// TIMESTAMP WITHOUT TIME ZONE, "time with time zone", "timestamp with time zone", "interval day to second".
  std::string name;
  /// Length, precision, scale.
  std::vector<int64_t> numbers;
  /// An array's element, a map's key and value, a row's fields.
  std::vector<TypeName> arguments;
  /// Set on a named field of a row.
  std::optional<Identifier> field_name;
  Position position;
};

struct Literal {
  enum class Kind : uint8_t {
    kNull,
    kBoolean,  ///< "true" or "false"
    kInteger,  ///< Decimal digits, whatever base was written; may exceed 64 bits
    kDecimal,  ///< Digits with a point, which may come first or last
    kDouble,   ///< With an exponent
    kString,   ///< The characters, with escapes resolved
    kBinary,   ///< The bytes
  };

  Kind kind = Kind::kNull;
  /// A number has no underscores, and includes the minus sign written before it.
  std::string text;
};

/// DATE '2024-01-31', DECIMAL '1.5', JSON '{}' and the like.
struct TypedLiteral {
  /// Lower case.
  std::string type;
  std::string text;
};

enum class IntervalField : uint8_t { kYear, kMonth, kDay, kHour, kMinute, kSecond };

struct IntervalLiteral {
  /// A minus sign stood before the string, which may hold a sign of its own.
  bool negative = false;
  std::string text;
  IntervalField from = IntervalField::kDay;
  /// Equals `from` when there is no TO.
  IntervalField to = IntervalField::kDay;
};

/// A `?`. They are numbered from 0 in the order of the text.
struct Parameter {
  int index = 0;
};

/// `a` or `a.b.c`: a column, perhaps with its table before it and fields after it.
struct ColumnReference {
  QualifiedName name;
};

/// `.field` after anything but a plain name.
struct FieldAccess {
  ExpressionPtr base;
  Identifier field;
};

/// NOT IN, NOT LIKE, NOT BETWEEN, IS NOT NULL and IS NOT DISTINCT FROM are kNot over the plain form.
enum class Operator : uint8_t {
  kPlus,
  kNegate,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kModulus,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kIsDistinctFrom,
  kNot,
  kAnd,  ///< Two operands or more
  kOr,   ///< Two operands or more
  kIsNull,
  kBetween,     ///< Value, lower bound, upper bound
  kIn,          ///< Value, then the list
  kLike,        ///< Value, pattern, perhaps the escape
  kSubscript,   ///< Array, map or row, then the index
  kAtTimeZone,  ///< Value, then the zone's name or offset
  kArray,       ///< The elements
  kRow,         ///< The fields
  kGrouping,    ///< Column references
};

struct Operation {
  Operator op = Operator::kNot;
  std::vector<ExpressionPtr> operands;
};

struct SortItem {
  ExpressionPtr key;
  bool descending = false;
  /// Nulls come last in both directions unless NULLS FIRST is written.
  bool nulls_first = false;
};

struct FrameBound {
  enum class Kind : uint8_t { kUnboundedPreceding, kPreceding, kCurrentRow, kFollowing, kUnboundedFollowing };

  Kind kind = Kind::kCurrentRow;
  /// Set for kPreceding and kFollowing.
  ExpressionPtr offset;
};

struct Frame {
  enum class Unit : uint8_t { kRows, kRange, kGroups };

  Unit unit = Unit::kRange;
  FrameBound start;
  /// CURRENT ROW when there is no BETWEEN.
  FrameBound end;
  Position position;
};

/// `OVER w` is a window with only a base.
struct Window {
  std::optional<Identifier> base;
  std::vector<ExpressionPtr> partition_by;
  std::vector<SortItem> order_by;
  std::optional<Frame> frame;
  Position position;
};

enum class NullTreatment : uint8_t { kUnstated, kRespect, kIgnore };

/// A function call; `count(*)` has no arguments. IF, COALESCE, NULLIF, TRY and FORMAT are calls, and so are these:
///
///     a || b                        concat(a, b)
///     POSITION(a IN b)              strpos(b, a)
///     SUBSTRING(s FROM i FOR n)     substring(s, i, n)
///     TRIM(LEADING c FROM s)        ltrim(s, c), and likewise rtrim and trim
///     NORMALIZE(s, NFD)             normalize(s, 'NFD'), by default 'NFC'
///     EXTRACT(DOW FROM t)           day_of_week(t), and so on for each field
///     CURRENT_DATE, LOCALTIME(3)    current_date(), localtime(3), and so on; also current_user() and its kin
///     LISTAGG(v ...) WITHIN GROUP   listagg(v, separator, fail_on_overflow, filler, with_count ORDER BY ...)
struct Call {
  QualifiedName name;
  std::vector<ExpressionPtr> arguments;
  bool distinct = false;
  NullTreatment null_treatment = NullTreatment::kUnstated;
  std::vector<SortItem> order_by;
  /// May be null.
  ExpressionPtr filter;
  /// May be null.
  std::shared_ptr<const Window> window;
};

struct Cast {
  ExpressionPtr operand;
  TypeName type;
  /// TRY_CAST.
  bool is_try = false;
};

struct Case {
  struct Branch {
    ExpressionPtr when;
    ExpressionPtr then;
  };

  /// Null in a searched CASE.
  ExpressionPtr operand;
  std::vector<Branch> branches;
  /// May be null.
  ExpressionPtr otherwise;
};

struct Lambda {
  std::vector<Identifier> parameters;
  ExpressionPtr body;
};

struct Subquery {
  /// `x IN (query)` is kAny with kEqual. SOME is kAny.
  enum class Kind : uint8_t { kScalar, kExists, kAny, kAll };

  Kind kind = Kind::kScalar;
  QueryPtr query;
  /// For kAny and kAll: the value on the left, and how it is compared.
  ExpressionPtr operand;
  Operator comparison = Operator::kEqual;
};

enum class JsonFormat : uint8_t { kUnstated, kJson, kUtf8, kUtf16, kUtf32 };

/// One of the SQL/JSON functions, with the standard's defaults filled in.
struct JsonCall {
  enum class Function : uint8_t { kExists, kValue, kQuery, kObject, kArray };
  enum class Wrapper : uint8_t { kNone, kConditional, kUnconditional };
  enum class Quotes : uint8_t { kUnstated, kKeep, kOmit };

  struct Argument {
    ExpressionPtr value;
    JsonFormat format = JsonFormat::kUnstated;
    /// A member's key; or, as a string literal, the name after PASSING, in upper case unless quoted. Otherwise null.
    ExpressionPtr key;
  };

  /// What to do ON EMPTY or ON ERROR. UNKNOWN is kNull.
  struct Behavior {
    enum class Kind : uint8_t { kNull, kError, kTrue, kFalse, kDefault, kEmptyArray, kEmptyObject };

    Kind kind = Kind::kNull;
    /// Set for kDefault.
    ExpressionPtr value;
  };

  Function function = Function::kValue;
  /// The members or the elements; with a path, the input and then what PASSING lists.
  std::vector<Argument> arguments;
  std::string path;
  /// May be null.
  std::shared_ptr<const TypeName> returning;
  JsonFormat returning_format = JsonFormat::kUnstated;
  Behavior on_empty;
  Behavior on_error;
  Wrapper wrapper = Wrapper::kNone;
  Quotes quotes = Quotes::kUnstated;
  bool absent_on_null = false;
  bool unique_keys = false;
};

struct Expression {
  using Node = std::variant<Literal, TypedLiteral, IntervalLiteral, Parameter, ColumnReference, FieldAccess, Operation,
                            Call, Cast, Case, Lambda, Subquery, JsonCall>;

  /// Of the operator if it stands between operands, else of the first token.
  Position position;
  Node node;
};

ExpressionPtr MakeExpression(Position position, Expression::Node node);

/// The expressions directly inside `expression`, its window's among them, but none from inside a subquery.
std::vector<ExpressionPtr> Children(const Expression& expression);

}  // namespace varve::sql
