#include "benchmarks/results/analysis/statistics.h"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <numeric>

namespace memberbench {
namespace {

constexpr double kEachTail = 0.025;

}  // namespace

Estimate median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const std::size_t n = values.size();
  const boost::math::binomial below_median(static_cast<double>(n), 0.5);
  const double middle = (values[(n - 1) / 2] + values[n / 2]) / 2;
  if (cdf(below_median, 0) > kEachTail) return {middle, -INFINITY, INFINITY};
  std::size_t trimmed = 0;
  while (cdf(below_median, static_cast<double>(trimmed + 1)) <= kEachTail) ++trimmed;
  return {middle, values[trimmed], values[n - 1 - trimmed]};
}

TrimmedMean TrimmedMean::of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const std::size_t cut = values.size() / 5;
  const auto kept = static_cast<double>(values.size() - 2 * cut);
  const auto ends = static_cast<std::ptrdiff_t>(cut);
  const double value = std::reduce(values.begin() + ends, values.end() - ends) / kept;
  if (kept < 3) return {.value = value};

  std::fill_n(values.begin(), cut, values[cut]);
  std::fill_n(values.rbegin(), cut, values[values.size() - 1 - cut]);
  const double centre =
      std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  double squares = 0;
  for (const double each : values) squares += (each - centre) * (each - centre);
  return {value, squares / (kept * (kept - 1)), kept - 1};
}

TrimmedMean TrimmedMean::minus(const TrimmedMean& other) const {
  TrimmedMean difference{value - other.value, variance + other.variance,
                         std::min(freedom, other.freedom)};
  if (difference.freedom > 0 && difference.variance > 0) {
    const double share = variance / difference.variance;
    difference.freedom = 1 / (share * share / freedom + (1 - share) * (1 - share) / other.freedom);
  }
  return difference;
}

Estimate TrimmedMean::interval(double risk) const {
  if (freedom == 0) return {value, -INFINITY, INFINITY};
  const double reach =
      quantile(complement(boost::math::students_t(freedom), risk / 2)) * std::sqrt(variance);
  return {value, value - reach, value + reach};
}

Estimate proportion(std::uint64_t successes, std::uint64_t trials) {
  using boost::math::binomial;
  const auto k = static_cast<double>(successes);
  const auto n = static_cast<double>(trials);
  return {k / n, binomial::find_lower_bound_on_p(n, k, kEachTail),
          binomial::find_upper_bound_on_p(n, k, kEachTail)};
}

}  // namespace memberbench
