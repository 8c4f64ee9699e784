// The aggregates that estimate. On a few rows they give what Trino gives; on many, an estimate at least as close.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "engine/functions/aggregate_call.h"
#include "engine/functions/cast_value.h"
#include "engine/functions/collections.h"

namespace varve::engine {
namespace {

using analyzer::TypeKind;

constexpr ErrorKind kInvalid = ErrorKind::kInvalidFunctionArgument;

/// Stands for values near `mean`.
struct Cluster {
  double mean;
  double weight;

  void Absorb(const Cluster& other) {
    mean = ((mean * weight) + (other.mean * other.weight)) / (weight + other.weight);
    weight += other.weight;
  }
};

using Clusters = std::vector<Cluster>;

void SortByMean(Clusters& clusters) {
  std::ranges::stable_sort(clusters, [](double a, double b) { return std::weak_order(a, b) < 0; }, &Cluster::mean);
}

int64_t NearestBigint(double value) {
  return value >= 0x1p63 ? INT64_MAX : static_cast<int64_t>(std::floor(value + 0.5L));
}

double ExactDouble(const Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    const auto converted = static_cast<double>(*integer);
    if (NearestBigint(converted) != *integer) {
      Fail(kInvalid, "no exact double representation for long: {}", *integer);
    }
    return converted;
  }
  if (!std::isfinite(value.floating())) {
    Fail(kInvalid, "approx_percentile takes only finite values");
  }
  return value.floating();
}

/// A t-digest, whose clusters are the smaller the nearer they are to either end. The arguments are the value, perhaps
/// its weight, the percentiles, and perhaps an accuracy, with which values are never interpolated.
class Percentiles {
 public:
  void Add(std::span<const Value> row, const CallSite& /*site*/) {
    const Cluster cluster{ExactDouble(row[0]), row.size() > 2 ? row[1].floating() : 1};
    if (!(cluster.weight >= 1) || std::isinf(cluster.weight)) {
      Fail(kInvalid, "weight must be >= 1, was {}", cluster.weight);
    }
    if (row.size() > 3 && !(row[3].floating() > 0 && row[3].floating() < 1)) {
      Fail(kInvalid, "Percentile accuracy must be strictly between 0 and 1");
    }
    if (const Value& wanted = row[row.size() > 2 ? 2 : 1]; wanted != wanted_) {
      wanted_ = wanted;
    }
    least_ = std::min(least_, cluster.mean);
    greatest_ = std::max(greatest_, cluster.mean);
    Push(cluster);
  }

  void Merge(const Percentiles& later, const CallSite& /*site*/) {
    wanted_ = later.wanted_;
    least_ = std::min(least_, later.least_);
    greatest_ = std::max(greatest_, later.greatest_);
    for (const Cluster& cluster : later.clusters_) {
      Push(cluster);
    }
  }

  Value Finish(const CallSite& site) const {
    const std::vector<Knot> curve = Curve(site.arguments.size() < 4);
    const auto estimate = [&](const Value& percentile) {
      const double value = ValueAt(curve, percentile);
      return IsFloating(site.arguments[0]) ? Value(value) : Value(NearestBigint(value));
    };
    if (site.result.kind != TypeKind::kArray) {
      return estimate(wanted_);
    }
    Items values;
    std::ranges::transform(wanted_.items(), std::back_inserter(values), estimate);
    return values;
  }

  size_t HeldBytes() const { return clusters_.capacity() * sizeof(Cluster); }

 private:
  static constexpr size_t kMaxClusters = 2048;
  static constexpr double kClustersKept = 400;

  /// The value that has `rank` of the weight below it. Between knots, values grow evenly.
  struct Knot {
    double rank;
    double value;
  };

  void Push(const Cluster& cluster) {
    clusters_.push_back(cluster);
    total_ += cluster.weight;
    if (clusters_.size() == kMaxClusters) {
      Compress();
    }
  }

  void Compress() {
    SortByMean(clusters_);
    size_t last = 0;
    double below = 0;
    for (size_t i = 1; i < clusters_.size(); ++i) {
      const double weight = clusters_[last].weight + clusters_[i].weight;
      const double from_end = std::max(std::min(below, total_ - below - weight), 0.0);
      if (weight <= std::sqrt(from_end * (total_ - from_end)) * std::numbers::pi / kClustersKept) {
        clusters_[last].Absorb(clusters_[i]);
      } else {
        below += clusters_[last].weight;
        clusters_[++last] = clusters_[i];
      }
    }
    clusters_.resize(last + 1);
  }

  std::vector<Knot> Curve(bool interpolates) const {
    Clusters sorted = clusters_;
    SortByMean(sorted);
    std::vector<Knot> knots{{1, least_}};
    double below = 0;
    const auto add = [&](double rank, double value) {
      knots.push_back({std::max(std::min(rank, total_ - 1), 1.0), value});
    };
    for (const auto [mean, weight] : sorted) {
      const bool is_flat = weight == 1 || !interpolates;
      add(is_flat ? below : below + (weight / 2), mean);
      add(is_flat ? below + weight : below + (weight / 2), mean);
      below += weight;
    }
    add(total_, greatest_);
    return knots;
  }

  double ValueAt(const std::vector<Knot>& curve, const Value& percentile) const {
    if (percentile.is_null() || !(percentile.floating() >= 0 && percentile.floating() <= 1)) {
      Fail(kInvalid, "Percentile {}", percentile.is_null() ? "cannot be null" : "must be between 0 and 1");
    }
    const double rank = percentile.floating() * total_;
    const auto after = std::ranges::upper_bound(curve, rank, {}, &Knot::rank);
    if (after == curve.begin() || after == curve.end()) {
      return after == curve.begin() ? least_ : greatest_;
    }
    const Knot& before = after[-1];
    return std::lerp(before.value, after->value, (rank - before.rank) / (after->rank - before.rank));
  }

  Clusters clusters_;
  double total_ = 0;
  double least_ = std::numeric_limits<double>::infinity();
  double greatest_ = -std::numeric_limits<double>::infinity();
  Value wanted_;
};

/// The arguments are the number of buckets, the value, and perhaps its weight.
class NumericHistogram {
 public:
  void Add(std::span<const Value> row, const CallSite& /*site*/) {
    constexpr size_t kSpareBuckets = 100;
    if (buckets_.empty()) {
      if (row[0].integer() < 2) {
        Fail(kInvalid, "numeric_histogram bucket count must be greater than one");
      }
      count_ = row[0].integer();
    }
    if (buckets_.size() == count_ + kSpareBuckets) {
      buckets_ = Compacted();
    }
    buckets_.push_back({row[1].floating(), row.size() > 2 ? row[2].floating() : 1});
  }

  void Merge(const NumericHistogram& later, const CallSite& /*site*/) {
    std::ranges::copy(later.buckets_, std::back_inserter(buckets_));
    buckets_ = Compacted();
  }

  Value Finish(const CallSite& /*site*/) const {
    Items entries;
    for (const auto [mean, weight] : Compacted()) {
      entries.insert(entries.end(), {mean, weight});
    }
    return entries;
  }

  size_t HeldBytes() const { return buckets_.capacity() * sizeof(Cluster); }

 private:
  /// Joins equal buckets, and then, while there are too many, the neighbours whose joining adds the least variance.
  Clusters Compacted() const {
    Clusters sorted = buckets_;
    SortByMean(sorted);
    Clusters buckets;
    for (const Cluster& bucket : sorted) {
      if (!buckets.empty() && std::weak_order(buckets.back().mean, bucket.mean) == 0) {
        buckets.back().weight += bucket.weight;
      } else {
        buckets.push_back(bucket);
      }
    }
    const auto cost = [](const Cluster& a, const Cluster& b) {
      const double weight = a.weight + b.weight;
      return weight * ((a.mean - b.mean) * (a.mean - b.mean)) * (a.weight * b.weight / (weight * weight));
    };
    while (buckets.size() > count_) {
      auto best = buckets.begin();
      for (auto bucket = best + 1; bucket + 1 != buckets.end(); ++bucket) {
        best = cost(bucket[0], bucket[1]) < cost(best[0], best[1]) ? bucket : best;
      }
      best->Absorb(best[1]);
      buckets.erase(best + 1);
    }
    return buckets;
  }

  size_t count_ = 0;
  Clusters buckets_;
};

/// The exact count, which DuckDB can spill to disk, is within any standard error.
Term LowerApproxDistinct(AggregateInvocation& call) {
  static const Kernel checked([](double error) {
    constexpr double kLeast = 0.0040625;
    constexpr double kMost = 0.26;
    if (!(error >= kLeast && error <= kMost)) {
      Fail(kInvalid, "Max standard error must be in [{}, {}]: {}", kLeast, kMost, error);
    }
    return true;
  });
  Term value = call.Take(0);
  // Trino counts booleans exactly too, and ignores the error that is asked for.
  if (call.arguments.size() > 1 && value.type().kind != TypeKind::kBoolean) {
    Term null(value.type(), Value());
    Term is_valid = call.Apply("checked", checked, {TypeKind::kBoolean}, TermsOf(call.Take(1)));
    value = call.If(std::move(is_valid), std::move(value), std::move(null));
  }
  call.distinct = true;
  return call.Over("count", call.result, TermsOf(std::move(value)));
}

}  // namespace

void AddApproximateAggregates(FunctionList& list) {
  for (const std::string_view signature : {"(T) -> bigint", "(T, double) -> bigint"}) {
    AddAggregate(list, "approx_distinct", signature, "The number of distinct values", LowerApproxDistinct);
  }
  for (const std::string_view type : {"bigint", "real", "double"}) {
    for (const std::string_view pattern :
         {"({0}, double) -> {0}", "({0}, double, double) -> {0}", "({0}, double, double, double) -> {0}",
          "({0}, array(double)) -> array({0})", "({0}, double, array(double)) -> array({0})"}) {
      AddAggregate(list, "approx_percentile", FunctionList::Keep(fmt::format(fmt::runtime(pattern), type)),
                   "An estimate of the value at a percentile, or at each of several", Accumulating<Percentiles>);
    }
  }
  for (const std::string_view signature :
       {"(bigint, real) -> map(real, real)", "(bigint, real, double) -> map(real, real)",
        "(bigint, double) -> map(double, double)", "(bigint, double, double) -> map(double, double)"}) {
    AddAggregate(list, "numeric_histogram", signature, "The middle and the weight of each of a number of buckets",
                 Accumulating<NumericHistogram>);
  }
}

}  // namespace varve::engine
