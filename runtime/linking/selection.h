// Choosing the method that a call runs, beyond what resolution.h offers. `thread` may be null; see linkage.h.
#pragma once

#include "runtime/objects/method.h"
#include "runtime/threads/thread.h"

namespace tosca {

// What invokespecial runs, looking from `start` upwards.
Method* selectSpecialMethod(Thread* thread, Class* start, Method* resolved);

// `selected` is the abstract method that the receiver has for `resolved`, or null.
std::nullptr_t throwAbstractMethod(Thread* thread, const Class* receiver, const Method* resolved,
                                   const Method* selected);

}  // namespace tosca
