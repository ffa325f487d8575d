#include "runtime/base/fatal.h"

#include <cstdio>

#include "runtime/base/error_report.h"

namespace tosca {

// In pieces, since memory may be what has run out.
void fatal(std::string_view message) {
  std::fflush(stdout);
  addToErrorReport("Tosca: fatal error: ");
  addToErrorReport(message);
  addToErrorReport("\n");
  endErrorReport();
}

}  // namespace tosca
