// What a JNIEnv points at. Each thread that runs native code has one.
#pragma once

#include <jni.h>

#include "runtime/threads/safepoint.h"

namespace tosca {

// One PushLocalFrame that has not been popped.
struct LocalFrame {
  LocalReferences::Mark mark;
  LocalFrame* outer;
};

struct JniEnvironment : JNIEnv {
  // Between these two the thread is running. In a brief critical section (jni/arrays.cpp) it stays so until the section
  // ends, and collections wait for it.
  void enterVm() const {
    if (briefSections == 0) becomeRunning(thread);
  }
  void leaveVm() const {
    if (briefSections == 0) becomeSafe(thread);
  }

  void dropFrame() { delete std::exchange(frames, frames->outer); }

  Thread* thread;
  LocalFrame* frames;  // of the innermost native method
  uint32_t briefSections;
};

// What a native method's call keeps on the stack. interp/adapters/jni_stubs.cpp does the same in machine code.
struct JniCall {
  void begin(JniEnvironment* env, Object* holder) {
    mark = env->thread->localReferences.mark();
    outerFrames = std::exchange(env->frames, nullptr);
    mirror = {holder, std::exchange(env->thread->handles, &mirror)};
  }

  void end(JniEnvironment* env) const {
    env->thread->handles = mirror.previous;
    while (env->frames != nullptr) env->dropFrame();
    env->frames = outerFrames;
    env->thread->localReferences.release(mark);
  }

  LocalReferences::Mark mark;
  LocalFrame* outerFrames;
  RootLink mirror;  // a static method's second argument
};

namespace jni {

inline JniEnvironment* environment(JNIEnv* env) { return static_cast<JniEnvironment*>(env); }

// All environments share it, and jni/ fills it in.
struct FunctionTable : JNINativeInterface_ {
  void* room[2];  // for the functions that are newer than the jni.h that the VM was built with
};
inline FunctionTable functionTable;

}  // namespace jni
}  // namespace tosca
