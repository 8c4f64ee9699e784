// The normal and the beta distribution.

#include <bit>
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "engine/functions/scalar_families.h"

namespace varve::engine {
namespace {

void Require(bool holds, std::string_view rule) {
  if (!holds) {
    Fail(ErrorKind::kInvalidFunctionArgument, "{}", rule);
  }
}

/// The least number from 0 to `most` that `reaches`, as all greater ones do. Such numbers are ordered as their bits.
template <typename Reaches>
double LeastThat(double most, const Reaches& reaches) {
  uint64_t low = 0;
  for (auto high = std::bit_cast<uint64_t>(most); low < high;) {
    if (const uint64_t middle = low + ((high - low) / 2); reaches(std::bit_cast<double>(middle))) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return std::bit_cast<double>(low);
}

double NormalCdf(double mean, double deviation, double value) {
  Require(deviation > 0, "The standard deviation must be greater than 0");
  return 0.5 * (1 + std::erf((value - mean) / (deviation * std::numbers::sqrt2)));
}

double InverseNormalCdf(double mean, double deviation, double chance) {
  Require(chance > 0 && chance < 1, "The probability must be greater than 0 and less than 1");
  Require(deviation > 0, "The standard deviation must be greater than 0");
  const double centred = (2 * chance) - 1;
  const double size = std::abs(centred);
  const double root =
      size == 1 ? HUGE_VAL
                : LeastThat(10, [&](double x) { return size < 0.5 ? std::erf(x) >= size : std::erfc(x) <= 1 - size; });
  return mean + (deviation * std::numbers::sqrt2 * std::copysign(root, centred));
}

/// std::lgamma writes to a global variable.
double LogGamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

/// By the continued fraction of DLMF 8.17.22, which converges quickly below the mean.
double RegularizedBeta(double a, double b, double x) {
  constexpr int kMostTerms = 100'000;
  constexpr double kTiny = 1e-300;
  if (x > (a + 1) / (a + b + 2)) {
    return 1 - RegularizedBeta(b, a, std::min(1 - x, (b + 1) / (a + b + 2)));
  }
  double fraction = 1;
  double upper = 1;
  double lower = 0;
  for (int term = 1; term < kMostTerms; ++term) {
    const double m = std::floor(term / 2.0);
    const double numerator = (term % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m)) * x / ((a + term - 1) * (a + term));
    lower = 1 + (numerator * lower);
    lower = 1 / (lower == 0 ? kTiny : lower);
    upper = 1 + (numerator / upper);
    upper = upper == 0 ? kTiny : upper;
    fraction *= upper * lower;
    if (!(std::abs((upper * lower) - 1) > 1e-15)) {
      break;
    }
  }
  return std::exp((a * std::log(x)) + (b * std::log1p(-x)) + LogGamma(a + b) - LogGamma(a) - LogGamma(b)) /
         (a * fraction);
}

void RequireBeta(double a, double b, double x) {
  Require(x >= 0 && x <= 1, "The last argument must be from 0 to 1");
  Require(a > 0 && b > 0, "The parameters a and b must be greater than 0");
}

double BetaCdf(double a, double b, double value) {
  RequireBeta(a, b, value);
  return value == 0 || value == 1 ? value : RegularizedBeta(a, b, value);
}

double InverseBetaCdf(double a, double b, double chance) {
  RequireBeta(a, b, chance);
  return chance == 0 || chance == 1 ? chance : LeastThat(1, [&](double x) { return BetaCdf(a, b, x) >= chance; });
}

void Add(FunctionList& list, std::string_view name, std::string_view description,
         double (*function)(double, double, double)) {
  list.Add(name, "(double, double, double) -> double", description,
           [function](double first, double second, double x) { return function(first, second, x); });
}

}  // namespace

void AddDistributions(FunctionList& list) {
  Add(list, "normal_cdf", "The chance that a normal variable, of a mean and a standard deviation, is at most a value",
      NormalCdf);
  Add(list, "inverse_normal_cdf", "The value at which normal_cdf reaches a probability", InverseNormalCdf);
  Add(list, "beta_cdf", "The chance that a beta variable, of parameters a and b, is at most a value", BetaCdf);
  Add(list, "inverse_beta_cdf", "The value at which beta_cdf reaches a probability", InverseBetaCdf);
}

}  // namespace varve::engine
