#include "runtime/base/flags.h"

namespace tosca::flags {

#define FLAG(type, name, initial, help) type name = initial;
#include "runtime/base/flags/table.def"
#undef FLAG

}  // namespace tosca::flags
