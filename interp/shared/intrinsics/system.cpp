// Natives that only look something up, for which even a native method's frame would be most of the cost.
#include "interp/shared/intrinsics/leaf_support.h"
#include "runtime/base/clock.h"
#include "runtime/continuations/freezing.h"
#include "runtime/library/loading.h"
#include "runtime/library/references.h"
#include "runtime/objects/known.h"
#include "runtime/threads/monitor.h"

namespace tosca::interp::leaves {

LeafResult nanoTime() { return answer(monotonicNanos()); }
LeafResult currentTimeMillis() { return answer(readClock(CLOCK_REALTIME) / kNanosPerMilli); }

LeafResult referent(Object* reference) { return answer(readField(library::Reference::referent, reference)); }

LeafResult refersTo(Object* reference, Object* object) {
  return answerIf(readField(library::Reference::referent, reference) == object);
}

LeafResult clearReference(Object* reference) {
  writeField(library::Reference::referent, reference, nullptr);
  return {};
}

LeafResult holdsLock(Object* object) {
  return object != nullptr ? answerIf(holdsMonitor(Thread::current(), object)) : kDeclined;
}

LeafResult pin() { return changePins(Thread::current(), 1) ? LeafResult{} : kDeclined; }
LeafResult unpin() { return changePins(Thread::current(), -1) ? LeafResult{} : kDeclined; }

// Escape analysis leaves an object alone that is passed to a leaf.
LeafResult letEscape(Object* /*object*/) { return {}; }

LeafResult arrayLength(Array* array) {
  return array != nullptr && classOf(array)->isArray() ? answer(array->length) : kDeclined;
}

LeafResult isInstanceOf(Object* mirror, Object* object) {
  return answerIf(isInstance(object, classFromMirror(mirror)));
}

LeafResult cast(Object* mirror, Object* object) {
  return object == nullptr || isInstance(object, classFromMirror(mirror)) ? answer(object) : kDeclined;
}

LeafResult isAssignableFrom(Object* mirror, Object* other) {
  return other != nullptr ? answerIf(classFromMirror(other)->isSubtypeOf(classFromMirror(mirror))) : kDeclined;
}

LeafResult isArray(Object* mirror) { return answerIf(classFromMirror(mirror)->isArray()); }
LeafResult isPrimitive(Object* mirror) { return answerIf(classFromMirror(mirror)->isPrimitive()); }
LeafResult isInterface(Object* mirror) { return answerIf(classFromMirror(mirror)->isInterface()); }

LeafResult superclass(Object* mirror) {
  const Class* type = classFromMirror(mirror);
  return type->super == nullptr || type->isInterface() ? LeafResult{} : answer(type->super->mirror());
}

LeafResult modifiers(Object* mirror) { return answer(int32_t{classFromMirror(mirror)->modifiers()}); }

// For the compiler, where it does not know the class. The copy must fit the thread's buffer, since refilling that could
// collect.
LeafResult clone(Object* original) {
  const Class* type = classOf(original);
  const Class* loader = loadedClass(library::kClassLoader);
  if (type->kind != gc::Shape::Kind::kInstance || type->hasFinalizer || type->instanceBytes > gc::kBarrierFreeBytes ||
      !type->isSubtypeOf(core.cloneable) || (loader != nullptr && type->isSubtypeOf(loader))) {
    return kDeclined;
  }
  Object* copy = Thread::current()->buffer.bump(type->instanceBytes);
  if (copy == nullptr) return kDeclined;
  copy->shapeAddress = original->shapeAddress;
  moveBytes(reinterpret_cast<char*>(copy + 1), reinterpret_cast<char*>(original + 1),
            type->instanceBytes - sizeof *copy);
  return answer(copy);
}

}  // namespace tosca::interp::leaves
