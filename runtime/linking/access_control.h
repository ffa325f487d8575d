// Who may use which class and which member (JVMS 5.4.4). `thread` may be null throughout; see linkage.h.
#pragma once

#include <string>

#include "runtime/objects/class.h"
#include "runtime/threads/thread.h"

namespace tosca {

// If it is modules that stand in the way, `reason` says how. Never collects.
bool isClassAccessible(const Class* from, const Class* type, std::string* reason);

// For a member with these flags that `holder` declares and `from` has named as one of `named`. It throws only what
// nestHostOf() may.
bool isMemberAccessible(Thread* thread, Class* from, const Class* named, Class* holder, uint16_t flags);

}  // namespace tosca
