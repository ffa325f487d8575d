// Closing an arena that other threads may be using. An access takes no lock: a @Scoped method checks that the arena is
// open, and then touches its memory. So the closer marks it closed, and then stops the world to see whether any thread
// is between those two steps.
#include <algorithm>
#include <ctime>
#include <vector>

#include "runtime/interfaces/observer.h"
#include "runtime/natives/vm_natives.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walk.h"

namespace tosca {
namespace {

// The whole stack is searched, since the access may be loading a class.
bool isAccessing(Thread* thread, const Object* session) {
  for (JavaWalker frame(thread); !frame.done(); frame.next()) {
    if (!frame.method()->has(classfile::VmAnnotation::kScoped)) continue;
    if (frame.frame().code->isBeingDeoptimized(frame.frame())) return true;  // it may resume after its check
    for (uint32_t local = 0; local < frame.method()->code().maxLocals; local++) {
      if (frame.referenceLocal(local) == session) return true;
    }
  }
  return false;
}

// `session` is a root. Compiled code may have made its check before a loop, so it cannot go on either.
std::vector<Thread*> findAccessors(Thread* thread, const Value& session) {
  const StoppedWorld stopped(thread, "closeScope");
  std::vector<Thread*> accessors;
  forEachThread([&](Thread* other) {
    if (other != thread && isAccessing(other, session.asObject())) accessors.push_back(other);
  });
  for (Observer* observer : observers()) observer->deoptimizeTopFrames();
  return accessors;
}

}  // namespace

// Up to JDK 21, closing may fail.
Value natives::tryToCloseScope(Thread* thread, Arguments arguments) {
  return {findAccessors(thread, arguments[1]).empty() ? 1 : 0};
}

// Later it may not, so it waits for the accesses to end. A thread that has been seen outside one will fail its next
// check, and no longer matters.
Value natives::closeScope(Thread* thread, Arguments arguments) {
  for (std::vector<Thread*> awaited = findAccessors(thread, arguments[1]); !awaited.empty();) {
    {
      const SafeScope safe(thread);
      const timespec moment{0, 50'000};
      nanosleep(&moment, nullptr);
    }
    const std::vector<Thread*> accessors = findAccessors(thread, arguments[1]);
    std::erase_if(awaited, [&](Thread* other) { return std::ranges::find(accessors, other) == accessors.end(); });
  }
  return {};
}

}  // namespace tosca
