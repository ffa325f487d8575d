// Means of repeated measurements, with 95% confidence intervals from Student's t.
#pragma once

#include <optional>
#include <span>

namespace tosca::lab {

struct Estimate {
  static Estimate of(std::span<const double> samples);

  // Half the width of the interval. One sample has none.
  std::optional<double> margin() const;
  bool differsFromZero() const;

  double mean = 0;
  double variance = 0;  // of the mean
  double degreesOfFreedom = 0;
};

// Of independent estimates: the difference by Welch's rule, and the ratio to first order.
Estimate operator-(const Estimate& left, const Estimate& right);
Estimate operator/(const Estimate& left, const Estimate& right);

// What can be said of two times.
struct Speedup {
  std::optional<Estimate> ratio;  // before over after; none if either is too short to measure
  const char* verdict;            // "faster", "slower", "within noise" or "one run cannot tell"
};
Speedup speedupOf(const Estimate& before, const Estimate& after);

// The t that a variable with Student's distribution exceeds, either way, one time in twenty.
double studentT95(double degreesOfFreedom);

}  // namespace tosca::lab
