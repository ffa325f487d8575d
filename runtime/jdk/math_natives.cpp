#include "runtime/jdk/math_natives.h"

#include <cmath>
#include <limits>

#include "runtime/natives/vm_natives.h"

namespace tosca {

double power(double base, double exponent) {
  // These are rounded correctly, and are what the compiler makes of such a constant exponent.
  if (exponent == 2) return base * base;
  if (exponent == 0.5 && base >= 0) return std::sqrt(std::fabs(base));
  // C answers 1 for these.
  if (std::fabs(base) == 1 && !std::isfinite(exponent)) return std::numeric_limits<double>::quiet_NaN();
  return exponent == 0 ? 1 : std::pow(base, exponent);
}

Value natives::raiseToPower(Thread* /*thread*/, Arguments arguments) {
  return power(arguments[0].asDouble(), arguments[1].asDouble());
}

Value natives::exponential(Thread* /*thread*/, Arguments arguments) { return std::exp(arguments[0].asDouble()); }
Value natives::sine(Thread* /*thread*/, Arguments arguments) { return sineOf(arguments[0].asDouble()); }
Value natives::cosine(Thread* /*thread*/, Arguments arguments) { return cosineOf(arguments[0].asDouble()); }
Value natives::tangent(Thread* /*thread*/, Arguments arguments) { return std::tan(arguments[0].asDouble()); }
Value natives::logarithm(Thread* /*thread*/, Arguments arguments) { return std::log(arguments[0].asDouble()); }

}  // namespace tosca
