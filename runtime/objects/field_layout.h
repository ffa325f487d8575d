// Where instance fields lie. layout.h has the rest of building a class.
#pragma once

#include "runtime/base/arena.h"
#include "runtime/objects/class.h"

namespace tosca {

// Makes the class's Fields and its Shape. It needs the file and the superclass.
void layOutFields(Class* type, bool isBootClass, Arena& arena);

}  // namespace tosca
