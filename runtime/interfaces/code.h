// Code, and the frames that run it.
//
// Frames of every tier lie on the thread's native stack in one chain: a frame pointer points at the caller's frame
// pointer, and above that is the caller's program counter. That counter is a machine address in compiled code and
// stubs, and a virtual one in threaded code. Either way codeAt() finds the Code that owns it, and the Code knows the
// rest of the frame. So the runtime walks, scans and unwinds stacks without knowing any frame's layout.
#pragma once

#include <ucontext.h>

#include <cstdint>
#include <string>

#include "gc/object.h"
#include "runtime/base/java_type.h"

namespace tosca {

class Code;
class Thread;
struct Method;

// What a frame pointer points at.
struct FrameLink {
  FrameLink* caller;
  uintptr_t callerPc;
};

struct Frame {
  FrameLink* callee;  // the frame that it called, which holds its frame pointer and program counter
  Code* code;

  FrameLink* fp() const { return callee->caller; }
  uintptr_t pc() const { return callee->callerPc; }
};

// One running method. A compiled frame holds one for each method inlined at its program counter.
struct Activation {
  Method* method = nullptr;
  int32_t bci = 0;  // in Method::code(); 0 in a native method
};

// Where generated code goes on after the runtime has cut the stack back.
struct Reentry {
  FrameLink* fp;
  uintptr_t sp;
  uintptr_t pc;    // a machine address
  Value value;     // arrives in rax
  uintptr_t data;  // arrives in rsi
};

enum class Fault : uint8_t { kNullPointer, kUnsafeAccess };

class Code {
 public:
  enum class Kind : uint8_t {
    kInterpreted,  // threaded code: a method's translation, a native method's too
    kCompiled,
    kStub,     // handlers and adapters; their frames show no method and hold no roots
    kBarrier,  // stands for the frames of a continuation that are still frozen. A walker thaws them, and never shows
               // it.
    kEntry,    // C++ calling Java. The chain goes on at the exit frame saved just below fp, if there is one.
  };

  explicit Code(Kind codeKind) : kind(codeKind) {}

  // Shows the references in a frame that is stopped in a call.
  virtual void visitRoots(const Frame& /*frame*/, gc::RootVisitor& /*visitor*/) {}

  // Gives the frame's activations, innermost first: start with cursor 0, and call again with the result until it is 0.
  // For interpreted and compiled frames only.
  virtual uint32_t activationAt(const Frame& /*frame*/, uint32_t /*cursor*/, Activation& /*result*/) { return 0; }

  // Local variable `index` of the activation at `cursor` if it holds a live reference, else null.
  virtual Object* referenceLocal(const Frame& /*frame*/, uint32_t /*cursor*/, uint32_t /*index*/) { return nullptr; }

  // How many of the frame's entries in the lock list belong to the activation at `cursor`, given their number.
  virtual uint32_t lockCount(const Frame& /*frame*/, uint32_t /*cursor*/, uint32_t frameLocks) { return frameLocks; }

  // Offers the thread's pending exception. A frame that takes it fills in thread->reentry, clears the exception
  // unless it is an entry frame, and returns true. Otherwise the unwinder releases the frame's monitors and goes on. It
  // may collect, and may replace the exception.
  virtual bool catchException(Thread* /*thread*/, const Frame& /*frame*/) { return false; }

  // The machine code at the context's rip has faulted. Changes the context so that returning from the signal handler
  // throws the exception, or returns false if no fault was expected there.
  virtual bool redirectFault(Thread* /*thread*/, Fault /*fault*/, ucontext_t& /*context*/) { return false; }

  // For crash reports and perf: what the code at `pc` is.
  virtual std::string nameAt(uintptr_t pc) const = 0;

  // Whether the frame is being replaced by interpreted ones. Then referenceLocal() finds nothing in it.
  virtual bool isBeingDeoptimized(const Frame& /*frame*/) { return false; }

  const Kind kind;
  uint32_t begin = 0;  // set by registerCode()
  uint32_t end = 0;

 protected:
  ~Code() = default;
};

}  // namespace tosca
