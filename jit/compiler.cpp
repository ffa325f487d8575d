#include "jit/compiler.h"

namespace tosca::jit {

void install() {}

}  // namespace tosca::jit
