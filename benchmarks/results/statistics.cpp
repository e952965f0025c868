#include "memberbench/results/statistics.h"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>

namespace memberbench {
namespace {

constexpr double kEachTail = 0.025;

}  // namespace

Estimate median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const std::size_t n = values.size();
  const boost::math::binomial below_median(static_cast<double>(n), 0.5);
  std::size_t trimmed = 0;
  while (cdf(below_median, static_cast<double>(trimmed + 1)) <= kEachTail) ++trimmed;
  return {(values[(n - 1) / 2] + values[n / 2]) / 2, values[trimmed], values[n - 1 - trimmed]};
}

Estimate proportion(std::uint64_t successes, std::uint64_t trials) {
  using boost::math::binomial;
  const auto k = static_cast<double>(successes);
  const auto n = static_cast<double>(trials);
  return {k / n, binomial::find_lower_bound_on_p(n, k, kEachTail),
          binomial::find_upper_bound_on_p(n, k, kEachTail)};
}

}  // namespace memberbench
