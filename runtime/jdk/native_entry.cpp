#include "runtime/jdk/native_entry.h"

#include "runtime/jdk/jni/environment.h"

namespace tosca {
namespace {

jni::Functions functionTable;
constinit thread_local JniEnvironment ownEnvironment{};

}  // namespace

void jni::fillFunctionTable() {
  addClassFunctions(functionTable);
  addReferenceFunctions(functionTable);
  addExceptionFunctions(functionTable);
  addCallFunctions(functionTable);
  addFieldFunctions(functionTable);
  addStringFunctions(functionTable);
  addArrayFunctions(functionTable);
}

jobject newLocalReference(Thread* thread, Object* object) {
  return object != nullptr ? reinterpret_cast<jobject>(thread->localReferences.push(object)) : nullptr;
}

Thread* threadOf(JNIEnv* env) { return jni::environment(env)->thread; }

JNIEnv* environmentOf(Thread* thread) {
  if (thread->jni == nullptr) {
    ownEnvironment = {{&functionTable}, thread, nullptr, 0};
    thread->jni = &ownEnvironment;
  }
  return thread->jni;
}

NativeEntry::NativeEntry(JNIEnv* env) : thread_(threadOf(env)) {
  thread_->jni->enterVm();
  if (thread_->hasException()) [[unlikely]] {
    setAside_ = {thread_->takeException(), thread_->handles};
    thread_->handles = &setAside_;
  }
}

NativeEntry::NativeEntry() : NativeEntry(environmentOf(Thread::current())) {}

NativeEntry::~NativeEntry() {
  if (setAside_.object != nullptr) [[unlikely]] {
    thread_->handles = setAside_.previous;
    if (!thread_->hasException()) thread_->pendingException = setAside_.object;
  }
  thread_->jni->leaveVm();
}

}  // namespace tosca
