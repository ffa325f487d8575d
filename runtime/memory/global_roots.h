// References that C++ and JNI keep for longer than a call. Any thread may make or free one while it is running, and
// nothing here collects.
#pragma once

#include "runtime/base/java_type.h"

namespace tosca {

// A slot that follows its object. A weak one becomes null when the object dies.
Object** newGlobalRoot(Object* object);
Object** newWeakRoot(Object* object);
void freeGlobalRoot(Object** slot);
void freeWeakRoot(Object** slot);
bool isGlobalRoot(Object* const* slot);
bool isWeakRoot(Object* const* slot);

}  // namespace tosca
