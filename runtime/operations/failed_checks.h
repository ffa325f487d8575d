// The exceptions of the bytecodes' own checks, for code that makes one later than the check has failed.
#pragma once

#include <cstdint>

#include "runtime/objects/class.h"

namespace tosca {
class Thread;
class TracedFrames;
}  // namespace tosca

namespace tosca::operations {

enum class Check : uint8_t { kNone, kNull, kDivisor, kIndex, kCast, kStore };

// What the check's function in operations.h takes: the mirror of its object's class, and then its numbers. A class
// counts as its address.
struct CheckedValues {
  Object* subject = nullptr;
  int32_t first = 0;
  int32_t second = 0;
};

// Null until it is initialised.
Class* exceptionClassOf(Check check);

// Makes a blank instance of that class into what the check throws. False if that has thrown.
bool describeFailure(Thread* thread, Object* blank, Check check, const CheckedValues& values,
                     const TracedFrames& frames);

}  // namespace tosca::operations
