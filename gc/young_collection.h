// The young collection. It copies what the roots and the dirty cards reach out of eden and the survivor space, and
// never looks at a dead object. Each original keeps the address of its copy in place of its shape. The copying goes
// depth first, which lands an object next to the ones that it points to.
#pragma once

#include "gc/generations.h"
#include "gc/references.h"

namespace tosca::gc {

// Needs Generations::canPromoteEverything, and leaves eden to be placed anew. Returns the cost, in bytes copied or
// their equivalent.
size_t collectYoung(Generations& generations, Client& client, ReferenceProcessor& references, uint32_t promotionAge);

}  // namespace tosca::gc
