// Java rounds to nearest, keeps subnormals and never traps (JVMS 2.8). Native code may set the processor otherwise.
#pragma once

#include <xmmintrin.h>

#include <cfenv>

namespace tosca {

// Whoever changes the mode of the x87 unit through <fenv.h> changes this register too.
inline bool isInJavaFloatMode() { return (_mm_getcsr() & ~_MM_EXCEPT_MASK) == _MM_MASK_MASK; }

inline void setJavaFloatMode() { std::fesetenv(FE_DFL_ENV); }

// Java's mode while it exists, and afterwards the one that the thread had before.
class JavaFloatMode {
 public:
  JavaFloatMode() {
    std::fegetenv(&earlier_);
    setJavaFloatMode();
  }
  ~JavaFloatMode() { std::fesetenv(&earlier_); }
  JavaFloatMode(const JavaFloatMode&) = delete;
  JavaFloatMode& operator=(const JavaFloatMode&) = delete;

 private:
  std::fenv_t earlier_{};
};

}  // namespace tosca
