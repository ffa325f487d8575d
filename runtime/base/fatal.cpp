#include "runtime/base/fatal.h"

#include <cstdio>
#include <cstdlib>

namespace tosca {

void fatal(std::string_view message) {
  std::fflush(stdout);
  std::fprintf(stderr, "Tosca: fatal error: %.*s\n", static_cast<int>(message.size()), message.data());
  std::abort();
}

}  // namespace tosca
