#include "tools/lab/compare/statistics.h"

#include <cmath>
#include <numbers>

namespace tosca::lab {

namespace {

// A mean whose error is the sum of these two's, each times a factor.
Estimate combine(double mean, const Estimate& left, double leftFactor, const Estimate& right, double rightFactor) {
  if (left.degreesOfFreedom == 0 || right.degreesOfFreedom == 0) return {mean, 0, 0};
  double leftShare = left.variance * leftFactor * leftFactor;
  double rightShare = right.variance * rightFactor * rightFactor;
  double variance = leftShare + rightShare;
  if (variance == 0) return {mean, 0, left.degreesOfFreedom + right.degreesOfFreedom};
  // The Welch-Satterthwaite equation.
  double spread = leftShare * leftShare / left.degreesOfFreedom + rightShare * rightShare / right.degreesOfFreedom;
  return {mean, variance, variance * variance / spread};
}

}  // namespace

// With t = sqrt(n) tan(angle), the density of the angle is proportional to cos(angle)^(n - 1) on a finite range.
double studentT95(double degreesOfFreedom) {
  constexpr int kSteps = 20'000;
  constexpr double kStep = std::numbers::pi / 2 / kSteps;
  auto density = [&](int step) { return std::pow(std::cos((step + 0.5) * kStep), degreesOfFreedom - 1); };
  double left = 0;
  for (int step = 0; step < kSteps; step++) left += 0.95 * density(step);
  int step = 0;
  for (; left > density(step); step++) left -= density(step);
  return std::sqrt(degreesOfFreedom) * std::tan((step + left / density(step)) * kStep);
}

Estimate Estimate::of(std::span<const double> samples) {
  double count = samples.size();
  Estimate estimate;
  for (double sample : samples) estimate.mean += sample / count;
  if (count < 2) return estimate;
  for (double sample : samples) estimate.variance += std::pow(sample - estimate.mean, 2) / (count - 1) / count;
  estimate.degreesOfFreedom = count - 1;
  return estimate;
}

std::optional<double> Estimate::margin() const {
  if (degreesOfFreedom == 0) return std::nullopt;
  return studentT95(degreesOfFreedom) * std::sqrt(variance);
}

bool Estimate::differsFromZero() const { return std::abs(mean) > margin().value_or(INFINITY); }

Estimate operator-(const Estimate& left, const Estimate& right) {
  return combine(left.mean - right.mean, left, 1, right, 1);
}

Estimate operator/(const Estimate& left, const Estimate& right) {
  double ratio = left.mean / right.mean;
  return combine(ratio, left, 1 / right.mean, right, ratio / right.mean);
}

Speedup speedupOf(const Estimate& before, const Estimate& after) {
  bool isOneRun = before.degreesOfFreedom == 0;
  auto isMeasurable = [&](const Estimate& time) { return time.mean > 0 && (isOneRun || time.differsFromZero()); };
  std::optional<Estimate> ratio;
  if (isMeasurable(before) && isMeasurable(after)) ratio = before / after;
  if (isOneRun) return {ratio, "one run cannot tell"};
  // The two intervals are approximations of their own, and the verdict must not claim more than the one shown.
  bool ratioMayBeOne = ratio && std::abs(ratio->mean - 1) <= ratio->margin();
  if (ratioMayBeOne || !(before - after).differsFromZero()) return {ratio, "within noise"};
  return {ratio, after.mean < before.mean ? "faster" : "slower"};
}

}  // namespace tosca::lab
