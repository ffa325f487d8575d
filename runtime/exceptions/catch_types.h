// Whether a handler takes an exception, as far as names can tell, with no need to resolve the handler's class.
#pragma once

#include "runtime/library/exceptions.h"
#include "runtime/library/packages.h"
#include "runtime/objects/class.h"

namespace tosca {

enum class CatchMatch : uint8_t { kNo, kYes, kUndecided };

// Only the JDK can define a class in java.*. Any other class is resolved, which may fail even if it does not match. But
// a loader needs stack and heap, so that is skipped where the exception may be that there is none.
inline CatchMatch matchByName(const Class* thrown, const ClassVersion* from, uint16_t catchTypeIndex) {
  const std::string_view name = from->file->pool.className(catchTypeIndex);
  auto findSuperclass = [&](std::string_view wanted) {
    const Class* type = thrown;
    while (type != nullptr && type->file->name != wanted) type = type->super;
    return type;
  };
  const bool isJdks = library::isReservedName(name);
  if (const Class* type = findSuperclass(name))
    return isJdks && type->isPublic() ? CatchMatch::kYes : CatchMatch::kUndecided;
  return isJdks || findSuperclass(library::kVirtualMachineError.name) != nullptr ? CatchMatch::kNo
                                                                                 : CatchMatch::kUndecided;
}

}  // namespace tosca
