#pragma once

#include <cstdint>
#include <vector>

#include "base/value.h"
#include "iceberg/partition_spec.h"
#include "iceberg/schema.h"

namespace varve::iceberg {

enum class Operator : uint8_t {
  kTrue,
  kFalse,
  kAnd,
  kOr,
  kIsNull,
  kNotNull,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kIn,
  kNotIn,
  kStartsWith,
};

/// A condition on rows, for deciding which files to read. It means what it does in SQL: a NULL passes only kIsNull, and
/// -0.0 equals 0.0. Engines differ on whether NaN is unordered or the greatest number, so pruning is right for both.
///
/// Build it with the functions below, which fold constants. The default is true.
struct Predicate {
  Operator op = Operator::kTrue;
  /// A test's primitive field, which is outside any list or map, and that field's type.
  int field_id = 0;
  Type type;
  /// None is NULL. Those of kIn and kNotIn are sorted and distinct.
  std::vector<Value> values;
  std::vector<Predicate> children;

  static Predicate True() { return {}; }
  static Predicate False() { return {.op = Operator::kFalse}; }
  static Predicate And(std::vector<Predicate> children);
  static Predicate Or(std::vector<Predicate> children);

  /// A test of `field` against values of its type: none for kIsNull and kNotNull, any number for kIn and kNotIn, else
  /// one. They may be NULL.
  static Predicate Test(Operator op, const Field& field, std::vector<Value> values = {});

  bool is_true() const { return op == Operator::kTrue; }
  bool is_false() const { return op == Operator::kFalse; }
};

/// A predicate on the partition field ids of `spec` that holds for the partition of every row that `rows` matches.
Predicate ProjectInclusive(const Predicate& rows, const PartitionSpec& spec);

/// A predicate on the partition field ids of `spec` that holds only for partitions in which `rows` matches every row.
Predicate ProjectStrict(const Predicate& rows, const PartitionSpec& spec);

}  // namespace varve::iceberg
