// Math.pow and Math.exp. The JDK's Java versions are several times slower than the C library's, and the specification
// lets Math use any that is within one unit in the last place. They become native methods, so that every caller, in
// every tier, gets the same bits.
#pragma once

namespace tosca {

class Thread;

// Before any Java runs: loads java.lang.Math, and makes the two methods native.
bool replaceMathMethods(Thread* thread);

double power(double base, double exponent);

}  // namespace tosca
