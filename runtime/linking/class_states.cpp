#include "runtime/linking/class_states.h"

#include <cassert>

#include "runtime/base/mutex.h"
#include "runtime/threads/safepoint.h"

namespace tosca {
namespace {

Mutex stateLock;
pthread_cond_t stateChanged = PTHREAD_COND_INITIALIZER;

// A thread claims kInitializing itself. It may give the class back as linked, if no initialiser has run.
[[maybe_unused]] bool mayFollow(ClassState present, ClassState next) {
  if (present == ClassState::kLoaded) return next == ClassState::kLinked;
  return present == ClassState::kInitializing && next != ClassState::kLoaded && next != ClassState::kInitializing;
}

}  // namespace

void setClassState(Class* type, ClassState state) {
  Locked locked(stateLock);
  assert(mayFollow(type->state, state));
  type->state = state;
  pthread_cond_broadcast(&stateChanged);
}

void waitWhileClassIs(Thread* thread, const Class* type, ClassState state) {
  assert(type->initializingThread != thread && "it would wait for itself");
  SafeScope safe(thread);
  Locked locked(stateLock);
  while (type->state == state) pthread_cond_wait(&stateChanged, stateLock.native());
}

}  // namespace tosca
