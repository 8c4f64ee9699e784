#include "iceberg/file_filter.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>

#include "iceberg/values.h"

namespace varve::iceberg {
namespace {

/// What is known of one field in some rows. The default is nothing.
struct Range {
  bool may_have_null = true;
  bool may_have_nan = true;
  /// Whether it may have any other value. The bounds are of those, and are NULL if unknown.
  bool may_have_ordinary = true;
  Value lower;
  Value upper;

  static Range Of(const Value& value) {
    return {value.is_null(), IsNan(value), !value.is_null() && !IsNan(value), value, value};
  }

  void SetBounds(const Type& type, std::optional<std::string_view> least, std::optional<std::string_view> greatest) {
    // Writers disagree on the order of UUIDs.
    if (type.id == TypeId::kUuid && least != greatest) {
      return;
    }
    lower = least ? FromBytes(type, *least) : Value();
    upper = greatest ? FromBytes(type, *greatest) : Value();
    // A writer that let NaN into one bound may have got the other wrong too.
    if (IsNan(lower) || IsNan(upper)) {
      lower = upper = Value();
    }
  }
};

Range RangeOf(const Type& type, const PartitionSummary& summary) {
  Range range{.may_have_null = summary.contains_null,
              .may_have_nan = type.is_floating() && summary.contains_nan.value_or(true)};
  range.SetBounds(type, summary.lower_bound, summary.upper_bound);
  return range;
}

Range RangeOf(const Type& type, const MetricsView& metrics, int64_t rows) {
  const int64_t nulls = std::max<int64_t>(metrics.null_count, 0);
  // Some writers count neither a value nor a NULL where the field's parent is NULL.
  const bool has_uncounted = metrics.value_count >= 0 && metrics.value_count < rows;
  Range range{.may_have_null = metrics.null_count != 0 || has_uncounted,
              .may_have_nan = type.is_floating() && metrics.nan_count != 0 && nulls != rows,
              .may_have_ordinary = rows < 0 || rows - nulls != std::max<int64_t>(metrics.nan_count, 0)};
  range.SetBounds(type, metrics.lower_bound, metrics.upper_bound);
  return range;
}

/// As SQL compares, and unordered if either is unknown or NaN.
std::partial_ordering Compare(const Value& left, const Value& right) {
  if (left.is_null() || left.index() != right.index()) {
    return std::partial_ordering::unordered;
  }
  return std::holds_alternative<double>(left) ? left.floating() <=> right.floating() : CompareValues(left, right);
}

Match Verdict(bool all, bool none) {
  if (all == none) {
    return Match::kSome;
  }
  return all ? Match::kAll : Match::kNone;
}

Match Opposite(Match match) { return Verdict(match == Match::kNone, match == Match::kAll); }

Match JudgeIn(std::span<const Value> values, const Range& range) {
  const auto first =
      std::ranges::partition_point(values, [&](const Value& value) { return Compare(value, range.lower) < 0; });
  if (first == values.end()) {
    return Match::kNone;
  }
  const std::partial_ordering to_upper = Compare(*first, range.upper);
  return Verdict(to_upper == 0 && Compare(*first, range.lower) == 0, to_upper > 0);
}

Match JudgePrefix(const Value& prefix, const Range& range) {
  const auto has_prefix = [&](const Value& bound) {
    return bound.index() == prefix.index() && bound.bytes().starts_with(prefix.bytes());
  };
  return Verdict(has_prefix(range.lower) && has_prefix(range.upper),
                 Compare(range.upper, prefix) < 0 || (Compare(range.lower, prefix) > 0 && !has_prefix(range.lower)));
}

/// The verdict on the values that are neither NULL nor NaN.
Match JudgeOrdinary(const Predicate& test, const Range& range) {
  switch (test.op) {
    case Operator::kIsNull:
      return Match::kNone;
    case Operator::kNotNull:
      return Match::kAll;
    case Operator::kEqual:
    case Operator::kIn:
      return JudgeIn(test.values, range);
    case Operator::kNotEqual:
    case Operator::kNotIn:
      return Opposite(JudgeIn(test.values, range));
    case Operator::kLess:
      return Verdict(Compare(range.upper, test.values[0]) < 0, Compare(range.lower, test.values[0]) >= 0);
    case Operator::kLessOrEqual:
      return Verdict(Compare(range.upper, test.values[0]) <= 0, Compare(range.lower, test.values[0]) > 0);
    case Operator::kGreater:
      return Verdict(Compare(range.lower, test.values[0]) > 0, Compare(range.upper, test.values[0]) <= 0);
    case Operator::kGreaterOrEqual:
      return Verdict(Compare(range.lower, test.values[0]) >= 0, Compare(range.upper, test.values[0]) < 0);
    default:
      return JudgePrefix(test.values[0], range);
  }
}

/// The verdict on NaN, which is certain only where it is the same whether NaN is unordered or the greatest number.
Match JudgeNan(const Predicate& test) {
  if (!test.values.empty() && IsNan(test.values.back())) {
    return Match::kSome;
  }
  switch (test.op) {
    case Operator::kNotNull:
    case Operator::kNotEqual:
    case Operator::kNotIn:
      return Match::kAll;
    case Operator::kGreater:
    case Operator::kGreaterOrEqual:
      return Match::kSome;
    default:
      return Match::kNone;
  }
}

Match JudgeRange(const Predicate& test, const Range& range) {
  std::optional<Match> verdict;
  const auto include = [&](Match part) { verdict = verdict.value_or(part) == part ? part : Match::kSome; };
  if (range.may_have_null) {
    include(test.op == Operator::kIsNull ? Match::kAll : Match::kNone);
  }
  if (range.may_have_nan) {
    include(JudgeNan(test));
  }
  if (range.may_have_ordinary) {
    include(JudgeOrdinary(test, range));
  }
  return verdict.value_or(Match::kNone);
}

/// The verdict on a whole predicate, given the verdict on each of its tests.
template <typename JudgeTest>
Match Evaluate(const Predicate& predicate, const JudgeTest& judge_test) {
  switch (predicate.op) {
    case Operator::kTrue:
      return Match::kAll;
    case Operator::kFalse:
      return Match::kNone;
    case Operator::kAnd:
    case Operator::kOr: {
      const Match decisive = predicate.op == Operator::kAnd ? Match::kNone : Match::kAll;
      Match verdict = Opposite(decisive);
      for (const Predicate& child : predicate.children) {
        const Match part = Evaluate(child, judge_test);
        if (part == decisive) {
          return part;
        }
        verdict = part == Match::kSome ? part : verdict;
      }
      return verdict;
    }
    default:
      return judge_test(predicate);
  }
}

/// One test of the rows, and its projections, whose field ids are places in a partition.
struct Leaf {
  Predicate test;
  Predicate inclusive;
  Predicate strict;

  Match JudgePartition(const Partition& partition) const {
    const auto judge = [&](const Predicate& part) { return JudgeRange(part, Range::Of(partition[part.field_id])); };
    return Verdict(Evaluate(strict, judge) == Match::kAll, Evaluate(inclusive, judge) == Match::kNone);
  }
};

/// Judges the entries of one manifest by one leaf. It decodes metrics only if a partition leaves the matter open.
class LeafJudge {
 public:
  LeafJudge(const Leaf& leaf, const Manifest& manifest)
      : leaf_(leaf), manifest_(manifest), partitions_(manifest.partitions()), by_partition_(partitions_.size()) {}

  Match Judge(const ManifestEntry& entry, size_t index) {
    std::optional<Match>& verdict = by_partition_[entry.partition];
    if (!verdict) {
      verdict = leaf_.JudgePartition(partitions_[entry.partition]);
    }
    const Predicate& test = leaf_.test;
    if (verdict != Match::kSome || entry.content == FileContent::kPositionDeletes ||
        (entry.content == FileContent::kEqualityDeletes &&
         !std::ranges::contains(manifest_.File(index).equality_ids, test.field_id))) {
      return *verdict;
    }
    if (metrics_.empty()) {
      metrics_ = manifest_.Metrics(test.field_id);
    }
    return JudgeRange(test, RangeOf(test.type, metrics_[index], entry.record_count));
  }

 private:
  const Leaf& leaf_;
  const Manifest& manifest_;
  std::span<const Partition> partitions_;
  std::vector<std::optional<Match>> by_partition_;
  std::span<const MetricsView> metrics_;
};

}  // namespace

struct FileFilter::Tree {
  /// The predicate, with each test's field id replaced by its place in `leaves`.
  Predicate shape;
  std::vector<Leaf> leaves;
  size_t partition_size = 0;

  void CollectLeaves(Predicate& predicate, const PartitionSpec& spec) {
    for (Predicate& child : predicate.children) {
      CollectLeaves(child, spec);
    }
    if (predicate.children.empty() && !predicate.is_true() && !predicate.is_false()) {
      leaves.push_back({predicate, ProjectInclusive(predicate, spec), ProjectStrict(predicate, spec)});
      predicate = {.op = predicate.op, .field_id = static_cast<int>(leaves.size() - 1)};
    }
  }
};

FileFilter::FileFilter(const Predicate& rows, const PartitionSpec& spec) {
  PartitionSpec by_place = spec;
  for (int place = 0; PartitionField& field : by_place.fields) {
    field.field_id = place++;
  }
  Tree tree{.shape = rows, .partition_size = spec.fields.size()};
  tree.CollectLeaves(tree.shape, by_place);
  tree_ = std::make_shared<const Tree>(std::move(tree));
}

bool FileFilter::MayMatch(const ManifestFile& manifest) const {
  const auto judge_summary = [&](const Predicate& test) {
    return manifest.partitions.size() == tree_->partition_size
               ? JudgeRange(test, RangeOf(test.type, manifest.partitions[test.field_id]))
               : Match::kSome;
  };
  const auto judge_leaf = [&](const Predicate& leaf) {
    return Evaluate(tree_->leaves[leaf.field_id].inclusive, judge_summary);
  };
  return Evaluate(tree_->shape, judge_leaf) != Match::kNone;
}

std::vector<Match> FileFilter::Judge(const Manifest& manifest) const {
  std::vector<uint32_t> all(manifest.entries().size());
  std::ranges::iota(all, 0U);
  return Judge(manifest, all);
}

std::vector<Match> FileFilter::Judge(const Manifest& manifest, std::span<const uint32_t> indexes) const {
  std::vector<LeafJudge> judges;
  judges.reserve(tree_->leaves.size());
  for (const Leaf& leaf : tree_->leaves) {
    judges.emplace_back(leaf, manifest);
  }
  const std::span<const ManifestEntry> entries = manifest.entries();
  std::vector<Match> verdicts;
  verdicts.reserve(indexes.size());
  for (const uint32_t i : indexes) {
    verdicts.push_back(
        Evaluate(tree_->shape, [&](const Predicate& leaf) { return judges[leaf.field_id].Judge(entries[i], i); }));
  }
  return verdicts;
}

}  // namespace varve::iceberg
