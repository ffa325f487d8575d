// Between the VM's members and the objects of java.lang.reflect. A member's `slot` is its index in its class.
#pragma once

#include "runtime/objects/method.h"
#include "runtime/threads/thread.h"

namespace tosca {

// A Method, or a Constructor for <init>.
Object* reflectMethod(Thread* thread, Method* method);
Object* reflectField(Thread* thread, Field* field);

// These never collect.
Method* methodFromReflected(Object* executable);
Field* fieldFromReflected(Object* field);

// Final, and beyond the reach of setAccessible(): static, or in a hidden class or a record.
bool isTrustedFinal(const Field* field);

}  // namespace tosca
