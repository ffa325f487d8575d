// The table of handlers. There are far too many possible forms to generate them all, and a program uses few, so each is
// generated when an instruction first needs it. Everything here needs interpreterLock.
#pragma once

#include "interp/threaded/form.h"

namespace tosca::interp {

// Lies below 2 GB, and stays for good.
struct Handler {
  Form form;
  Layout layout;
  uint32_t address;  // of its machine code; all unresolved forms share one
  uint32_t codeBytes = 0;
};

const Handler& handlerFor(const Form& form);

}  // namespace tosca::interp
