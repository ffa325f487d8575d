// The C library's sin and cos choose among several methods by their argument, and those branches cost more than the
// arithmetic. For ordinary arguments this needs none. With x = a + r, where a is the nearest of 128 angles in a table,
//
//   sin x = sin a + r cos a + (cos r - 1) sin a + (sin r - r) cos a
//
// The first two terms are computed to more than a double's precision, and the others are small. So the result is within
// 0.51 units in the last place.
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "runtime/jdk/math_natives.h"

namespace tosca {
namespace {

constexpr int kAngles = 128;
constexpr int kRightAngle = kAngles / 4;

// A number as a sum.
struct Precise {
  double high;
  double low;
};

constexpr Precise kStep{0x1.921fb54442d18p-5, 0x1.1a62633145c07p-59};  // 2 pi / kAngles

constexpr auto kSines = [] {
  std::array<Precise, kAngles> sines{};
  for (int i = 0; i <= kRightAngle; i++) {
    const long double angle = std::numbers::pi_v<long double> * i / (2 * kRightAngle);
    long double series = 1;
    for (int power = 31; power > 1; power -= 2) series = 1 - series * angle * angle / (power * (power - 1));
    const long double sine = i == kRightAngle ? 1 : angle * series;
    const auto high = static_cast<double>(sine);
    const auto low = static_cast<double>(sine - high);
    sines[2 * kRightAngle + i] = sines[(kAngles - i) % kAngles] = {-high, -low};
    sines[i] = sines[2 * kRightAngle - i] = {high, low};
  }
  return sines;
}();

// The sine of x plus so many steps.
template <int kSteps, double (*kOtherwise)(double)>
[[gnu::target("fma")]] double sineWithFma(double x) {
  constexpr double kNoFraction = 0x1.8p52;  // a sum with this is rounded, and has the integer in its lowest bits
  const double shifted = __builtin_fma(x, 1 / kStep.high, kNoFraction);
  const double steps = shifted - kNoFraction;
  const double rough = __builtin_fma(-steps, kStep.high, x);  // exact
  const double r = __builtin_fma(-steps, kStep.low, rough);
  // Beyond these limits the step has too few digits. The test fails for NaN too.
  if (!(std::fabs(x) < 0x1p20 && std::fabs(r) > 0x1p-26)) return kOtherwise(x);
  const double rLow = __builtin_fma(-steps, kStep.low, rough - r);

  const uint64_t angle = std::bit_cast<uint64_t>(shifted) + kSteps;
  const Precise& sine = kSines[angle % kAngles];
  const Precise& cosine = kSines[(angle + kRightAngle) % kAngles];
  const double high = __builtin_fma(r, cosine.high, sine.high);
  const double lost = __builtin_fma(r, cosine.high, sine.high - high);
  const double low = lost + (sine.low + r * cosine.low + rLow * cosine.high);
  const double square = r * r;
  const double cosineSeries = -1.0 / 2 + square * (1.0 / 24 + square * (-1.0 / 720 + square * (1.0 / 40320)));
  const double sineSeries = -1.0 / 6 + square * (1.0 / 120 + square * (-1.0 / 5040));
  return high + (low + square * (cosineSeries * sine.high + sineSeries * (r * cosine.high)));
}

}  // namespace

double sineOf(double x) { return __builtin_cpu_supports("fma") ? sineWithFma<0, ::sin>(x) : std::sin(x); }
double cosineOf(double x) { return __builtin_cpu_supports("fma") ? sineWithFma<kRightAngle, ::cos>(x) : std::cos(x); }

}  // namespace tosca
