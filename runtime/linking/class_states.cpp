#include "runtime/linking/class_states.h"

#include "runtime/base/mutex.h"
#include "runtime/threads/safepoint.h"

namespace tosca {
namespace {

Mutex stateLock;
pthread_cond_t stateChanged = PTHREAD_COND_INITIALIZER;

}  // namespace

void setClassState(Class* type, ClassState state) {
  Locked locked(stateLock);
  type->state = state;
  pthread_cond_broadcast(&stateChanged);
}

void waitWhileClassIs(Thread* thread, const Class* type, ClassState state) {
  SafeScope safe(thread);
  Locked locked(stateLock);
  while (type->state == state) pthread_cond_wait(&stateChanged, stateLock.native());
}

}  // namespace tosca
