#include "iceberg/predicate.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "base/error.h"
#include "iceberg/values.h"

namespace varve::iceberg {
namespace {

enum class Projection : uint8_t { kInclusive, kStrict };

/// `op` is kAnd or kOr. A `decisive` child settles the whole, and a `neutral` one changes nothing.
Predicate Join(Operator op, Operator decisive, Operator neutral, std::vector<Predicate> children) {
  Predicate joined{.op = op};
  for (Predicate& child : children) {
    if (child.op == decisive) {
      return {.op = decisive};
    }
    if (child.op == op) {
      std::ranges::move(child.children, std::back_inserter(joined.children));
    } else if (child.op != neutral) {
      joined.children.push_back(std::move(child));
    }
  }
  if (joined.children.size() > 1) {
    return joined;
  }
  return joined.children.empty() ? Predicate{.op = neutral} : std::move(joined.children[0]);
}

/// The value next to `value` in `direction`, 1 or -1. It is `value` itself if there is none, as with text.
Value Neighbour(const Value& value, int direction) {
  if (std::holds_alternative<Int128>(value)) {
    return value.unscaled() + direction;
  }
  int64_t next = 0;
  if (std::holds_alternative<int64_t>(value) && !__builtin_add_overflow(value.integer(), direction, &next)) {
    return next;
  }
  return value;
}

/// Turns one test of a column into a test of a partition field made from it. It gives nothing if no test follows.
class Projector {
 public:
  Projector(const Predicate& test, const PartitionField& field)
      : test_(test),
        transform_(field.transform),
        target_{.id = field.field_id, .type = transform_.ResultType(test.type)} {}

  std::optional<Predicate> Project(Projection projection) const {
    if (transform_.kind == TransformKind::kVoid || transform_.kind == TransformKind::kUnknown ||
        !transform_.Accepts(test_.type)) {
      return std::nullopt;
    }
    if (transform_.kind == TransformKind::kIdentity || test_.values.empty()) {
      return Predicate::Test(test_.op, target_, test_.values);
    }
    try {
      return projection == Projection::kInclusive ? Inclusive() : Strict();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kNumericValueOutOfRange) {
        throw;
      }
      return std::nullopt;
    }
  }

 private:
  std::optional<Predicate> Inclusive() const {
    const Value& value = test_.values[0];
    switch (test_.op) {
      case Operator::kEqual:
      case Operator::kIn:
        return Predicate::Test(Operator::kIn, target_, AllPartitions());
      case Operator::kLess:
        return Ordered(Operator::kLessOrEqual, Highest(Neighbour(value, -1)));
      case Operator::kLessOrEqual:
        return Ordered(Operator::kLessOrEqual, Highest(value));
      case Operator::kGreater:
        return Ordered(Operator::kGreaterOrEqual, Lowest(Neighbour(value, 1)));
      case Operator::kGreaterOrEqual:
        return Ordered(Operator::kGreaterOrEqual, Lowest(value));
      case Operator::kStartsWith:
        return Ordered(Operator::kStartsWith, Lowest(value));
      default:
        return Predicate::Test(Operator::kNotNull, target_);
    }
  }

  std::optional<Predicate> Strict() const {
    const Value& value = test_.values[0];
    switch (test_.op) {
      case Operator::kNotEqual:
      case Operator::kNotIn:
        return Predicate::Test(Operator::kNotIn, target_, AllPartitions());
      case Operator::kLess:
        return Ordered(Operator::kLess, Lowest(value));
      case Operator::kLessOrEqual:
        return Ordered(Operator::kLess, Lowest(Neighbour(value, 1)));
      case Operator::kGreater:
        return Ordered(Operator::kGreater, Highest(value));
      case Operator::kGreaterOrEqual:
        return Ordered(Operator::kGreater, Highest(Neighbour(value, -1)));
      case Operator::kStartsWith:
        return Ordered(Operator::kStartsWith, value);
      default:
        return std::nullopt;
    }
  }

  /// A test that relies on the transform keeping values in order, which buckets do not.
  std::optional<Predicate> Ordered(Operator op, Value limit) const {
    if (transform_.kind == TransformKind::kBucket) {
      return std::nullopt;
    }
    return Predicate::Test(op, target_, {std::move(limit)});
  }

  /// The partitions that may hold `value`. Early Java writers put times before 1970 in the one after the right one.
  Value Lowest(const Value& value) const { return transform_.Apply(test_.type, value); }
  Value Highest(const Value& value) const {
    const Value partition = Lowest(value);
    const bool rounds_time = transform_.kind != TransformKind::kBucket && transform_.kind != TransformKind::kTruncate &&
                             (transform_.kind != TransformKind::kDay || test_.type.id != TypeId::kDate);
    return rounds_time && partition.integer() < 0 ? Neighbour(partition, 1) : partition;
  }

  std::vector<Value> AllPartitions() const {
    std::vector<Value> partitions;
    partitions.reserve(2 * test_.values.size());
    for (const Value& value : test_.values) {
      partitions.push_back(Lowest(value));
      partitions.push_back(Highest(value));
    }
    return partitions;
  }

  const Predicate& test_;
  const Transform& transform_;
  Field target_;
};

Predicate Project(const Predicate& rows, const PartitionSpec& spec, Projection projection) {
  if (rows.is_true() || rows.is_false()) {
    return rows;
  }
  std::vector<Predicate> parts;
  if (!rows.children.empty()) {
    parts.reserve(rows.children.size());
    for (const Predicate& child : rows.children) {
      parts.push_back(Project(child, spec, projection));
    }
    return rows.op == Operator::kAnd ? Predicate::And(std::move(parts)) : Predicate::Or(std::move(parts));
  }
  for (const PartitionField& field : spec.fields) {
    if (field.source_id != rows.field_id) {
      continue;
    }
    if (std::optional<Predicate> part = Projector(rows, field).Project(projection)) {
      parts.push_back(std::move(*part));
    }
  }
  return projection == Projection::kInclusive ? Predicate::And(std::move(parts)) : Predicate::Or(std::move(parts));
}

}  // namespace

Predicate Predicate::And(std::vector<Predicate> children) {
  return Join(Operator::kAnd, Operator::kFalse, Operator::kTrue, std::move(children));
}

Predicate Predicate::Or(std::vector<Predicate> children) {
  return Join(Operator::kOr, Operator::kTrue, Operator::kFalse, std::move(children));
}

Predicate Predicate::Test(Operator op, const Field& field, std::vector<Value> values) {
  const size_t nulls = std::erase_if(values, [](const Value& value) { return value.is_null(); });
  if (op == Operator::kIn ? values.empty() : nulls > 0) {
    return False();
  }
  if (op == Operator::kNotIn && values.empty()) {
    op = Operator::kNotNull;
  }
  for (Value& value : values) {
    if (std::holds_alternative<double>(value) && value.floating() == 0) {
      value = 0.0;
    }
  }
  std::ranges::sort(values, [](const Value& left, const Value& right) { return CompareValues(left, right) < 0; });
  const auto same = [](const Value& left, const Value& right) { return CompareValues(left, right) == 0; };
  values.erase(std::ranges::unique(values, same).begin(), values.end());
  return {.op = op, .field_id = field.id, .type = field.type, .values = std::move(values)};
}

Predicate ProjectInclusive(const Predicate& rows, const PartitionSpec& spec) {
  return Project(rows, spec, Projection::kInclusive);
}

Predicate ProjectStrict(const Predicate& rows, const PartitionSpec& spec) {
  return Project(rows, spec, Projection::kStrict);
}

}  // namespace varve::iceberg
