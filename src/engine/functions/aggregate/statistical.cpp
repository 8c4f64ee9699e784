// DuckDB has most of these too, but fails or gives NULL where Trino gives NaN, and the other way round.

#include <cmath>

#include "engine/functions/aggregate_call.h"
#include "engine/functions/families.h"

namespace varve::engine {
namespace {

double NumberOf(const Value& value) {
  return std::holds_alternative<double>(value) ? value.floating() : static_cast<double>(value.integer());
}

Value IfFinite(double value) { return std::isfinite(value) ? Value(value) : Value(); }

/// The mean, and the sums of the powers of the distances from it, kept in the stable way of Welford and Pébay.
struct Spread {
  void Add(std::span<const Value> row, const CallSite& /*site*/) {
    const double value = NumberOf(row[0]);
    const double delta = value - mean;
    const double shift = delta / ++n;
    const double growth = delta * shift * (n - 1);
    mean += shift;
    m4 += (growth * shift * shift * ((n * n) - (3 * n) + 3)) + (6 * shift * shift * m2) - (4 * shift * m3);
    m3 += (growth * shift * (n - 2)) - (3 * shift * m2);
    m2 += delta * (value - mean);
  }

  void Merge(const Spread& b, const CallSite& /*site*/) {
    const Spread a = *this;
    n = a.n + b.n;
    const double delta = b.mean - a.mean;
    const double shift = delta / n;
    const double growth = delta * shift * a.n * b.n;
    mean = ((a.n * a.mean) + (b.n * b.mean)) / n;
    m2 += b.m2 + growth;
    m3 += b.m3 + (growth * shift * (a.n - b.n)) + (3 * shift * ((a.n * b.m2) - (b.n * a.m2)));
    m4 += b.m4 + (growth * shift * shift * ((a.n * a.n) - (a.n * b.n) + (b.n * b.n))) +
          (6 * shift * shift * ((a.n * a.n * b.m2) + (b.n * b.n * a.m2))) + (4 * shift * ((a.n * b.m3) - (b.n * a.m3)));
  }

  Value PopulationVariance() const { return m2 / n; }
  Value SampleVariance() const { return n < 2 ? Value() : m2 / (n - 1); }
  Value PopulationDeviation() const { return std::sqrt(m2 / n); }
  Value SampleDeviation() const { return n < 2 ? Value() : std::sqrt(m2 / (n - 1)); }
  Value Skewness() const { return n < 3 ? Value() : std::sqrt(n) * m3 / std::pow(m2, 1.5); }

  Value Kurtosis() const {
    const double divisor = (n - 2) * (n - 3);
    return n < 4 ? Value() : ((n - 1) * n * (n + 1) / divisor * m4 / (m2 * m2)) - (3 * (n - 1) * (n - 1) / divisor);
  }

  double n = 0;
  double mean = 0;
  double m2 = 0;
  double m3 = 0;
  double m4 = 0;
};

/// The spreads of a dependent variable and an independent one, and the sum of the products of their distances.
struct JointSpread {
  void Add(std::span<const Value> row, const CallSite& site) {
    const double x_distance = row[1].floating() - x.mean;
    y.Add(row, site);
    x.Add(row.subspan(1), site);
    products += x_distance * (row[0].floating() - y.mean);
  }

  void Merge(const JointSpread& b, const CallSite& site) {
    products += b.products + ((b.x.mean - x.mean) * (b.y.mean - y.mean) * x.n * b.x.n / (x.n + b.x.n));
    y.Merge(b.y, site);
    x.Merge(b.x, site);
  }

  Value PopulationCovariance() const { return products / x.n; }
  Value SampleCovariance() const { return x.n < 2 ? Value() : products / (x.n - 1); }
  Value Correlation() const { return IfFinite(products / std::sqrt(x.m2) / std::sqrt(y.m2)); }
  Value Slope() const { return IfFinite(products / x.m2); }
  Value Intercept() const { return IfFinite(y.mean - (products / x.m2 * x.mean)); }

  Spread y;
  Spread x;
  double products = 0;
};

template <typename Sums, Value (Sums::*kResult)() const>
struct Statistic : Sums {
  Value Finish(const CallSite& /*site*/) const { return (this->*kResult)(); }
};

struct GeometricMean {
  void Add(std::span<const Value> row, const CallSite& site) { Merge({std::log(NumberOf(row[0])), 1}, site); }

  void Merge(const GeometricMean& later, const CallSite& /*site*/) {
    logarithms += later.logarithms;
    n += later.n;
  }

  Value Finish(const CallSite& /*site*/) const { return std::exp(logarithms / n); }

  double logarithms = 0;
  double n = 0;
};

template <Value (Spread::*kResult)() const>
void AddOfOne(FunctionList& list, std::string_view names, std::string_view description) {
  for (const std::string_view signature : {"(bigint) -> double", "(double) -> double"}) {
    AddAggregate(list, names, signature, description, Accumulating<Statistic<Spread, kResult>>);
  }
}

template <Value (JointSpread::*kResult)() const>
void AddOfTwo(FunctionList& list, std::string_view names, std::string_view description) {
  for (const std::string_view signature : {"(real, real) -> real", "(double, double) -> double"}) {
    AddAggregate(list, names, signature, description, Accumulating<Statistic<JointSpread, kResult>>);
  }
}

}  // namespace

void AddStatisticalAggregates(FunctionList& list) {
  AddOfOne<&Spread::SampleVariance>(list, "var_samp variance", "The sample variance");
  AddOfOne<&Spread::PopulationVariance>(list, "var_pop", "The population variance");
  AddOfOne<&Spread::SampleDeviation>(list, "stddev_samp stddev", "The sample standard deviation");
  AddOfOne<&Spread::PopulationDeviation>(list, "stddev_pop", "The population standard deviation");
  AddOfOne<&Spread::Skewness>(list, "skewness", "The population skewness");
  AddOfOne<&Spread::Kurtosis>(list, "kurtosis", "The sample excess kurtosis");
  AddOfTwo<&JointSpread::SampleCovariance>(list, "covar_samp", "The sample covariance");
  AddOfTwo<&JointSpread::PopulationCovariance>(list, "covar_pop", "The population covariance");
  AddOfTwo<&JointSpread::Correlation>(list, "corr", "The correlation coefficient");
  AddOfTwo<&JointSpread::Slope>(list, "regr_slope", "The slope of the linear regression of y on x");
  AddOfTwo<&JointSpread::Intercept>(list, "regr_intercept", "The intercept of the linear regression of y on x");
  for (const std::string_view signature : {"(bigint) -> double", "(real) -> real", "(double) -> double"}) {
    AddAggregate(list, "geometric_mean", signature, "The geometric mean of the values", Accumulating<GeometricMean>);
  }
}

}  // namespace varve::engine
