// Math.pow, Math.exp and their kin. The JDK's own versions are several times slower than the C library's, and the
// specification lets Math use any that is within one unit in the last place. library/supplied.def makes them native
// methods, so that every caller, in every tier, gets the same bits.
#pragma once

namespace tosca {

double power(double base, double exponent);

// sines.cpp
double sineOf(double x);
double cosineOf(double x);

}  // namespace tosca
