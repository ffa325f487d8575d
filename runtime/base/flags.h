// Every -XX option. One table, in the files under flags/, gives these variables, the option parser,
// -XX:+PrintFlagsFinal and the reference page. A row is FLAG(type, Name, default, "what it does").
#pragma once

#include <cstdint>

namespace tosca::flags {

using Bytes = uint64_t;     // written with an optional k, m, g or t
using Percent = double;     // from 0 to 100
using Text = const char*;   // never null
using Lines = const char*;  // like Text, but each use of the option adds a line

#define FLAG(type, name, initial, help) extern type name;
#include "runtime/base/flags/table.def"
#undef FLAG

}  // namespace tosca::flags
