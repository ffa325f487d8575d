// Finding the function behind a native method: among the VM's own, in libjava, or in a library that the class's
// loader has loaded. A JNI library may also name the function itself, with RegisterNatives.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>

#include "runtime/natives/native_call.h"
#include "runtime/objects/method.h"
#include "runtime/threads/thread.h"

namespace tosca {

// What MethodState::nativeFunction points at, unless it is a VmNative: the JNI function, and where the System V
// convention wants each argument, worked out once. A call is seen as a row of words: integer registers, xmm registers,
// the stack.
struct JniBinding {
  static constexpr uint16_t kIntegerRegisters = 6;
  static constexpr uint16_t kRegisterWords = kIntegerRegisters + 8;

  struct Place {
    uint16_t word : 15;
    bool isReference : 1;
  };

  std::atomic<void*> function = nullptr;  // null again after UnregisterNatives
  std::atomic<uintptr_t> framePc = 0;     // where the method's frame stands during a call, once there has been one
  uint16_t stackWords = 0;

  // One for each argument, the receiver first.
  Place* places() { return reinterpret_cast<Place*>(this + 1); }
};

// What a row of library/supplied.def says about binding its method.
struct SuppliedNative {
  VmNative function = nullptr;
  void* (*wrapper)(void* jniFunction) = nullptr;
};
// Before any native runs. Method::suppliedRow is the index.
void setSuppliedNatives(std::span<const SuppliedNative> table);

// Opens the JDK's libjava. Returns an error message, or nothing.
std::string openJavaLibrary(const std::string& javaHome);
void* findInJavaLibrary(const char* symbol);

// Throws UnsatisfiedLinkError.
bool bindNative(Thread* thread, Method* method);

// A null function unbinds. A method that has a VmNative keeps it. Telling an agent may collect.
void registerNative(Method* method, void* function);

}  // namespace tosca
