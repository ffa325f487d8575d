// What the compiler remembers about a method from one compilation to the next.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "jit/compilation/context_profile.h"
#include "jit/compilation/method_flow.h"
#include "jit/graph/trap.h"
#include "runtime/base/mutex.h"

namespace tosca::jit {

class CompiledCode;
enum class Builtin : uint8_t;

// Guards the list of records, the queue and the code cache.
extern Mutex compilerLock;

// What a compilation goes by, and what its code is for. See code/recompilation.h.
enum class Stage : uint8_t {
  kFirst,     // the interpreter's profile
  kCounting,  // the code gathers a ContextProfile
  kFinal,     // that profile
};

class CompilerRecord {
 public:
  // Made on first request; lives as long as the method. The caller does not hold compilerLock.
  static CompilerRecord& of(Method* method);
  // For a method that has one already.
  static CompilerRecord& existing(const Method* method);
  // With the world stopped.
  static void forgetUnloading();

  explicit CompilerRecord(Method* recorded);

  // Only for the compiler's thread.
  const MethodFlow& flow();

  bool hasTrapped(uint32_t bci, Reason reason) const {
    const uint16_t* traps = traps_.load(std::memory_order_acquire);
    return traps != nullptr && (traps[bci] >> static_cast<int>(reason) & 1) != 0;
  }
  void noteTrap(uint32_t bci, Reason reason);
  Trap trapAt(uint32_t bci, Reason reason) const { return {method, static_cast<uint16_t>(bci), reason}; }
  // For an exit that the compiler makes whether or not it has been taken before.
  Trap unavoidableTrapAt(uint32_t bci, Reason reason) const {
    return {method, static_cast<uint16_t>(bci), reason, hasTrapped(bci, reason)};
  }

  Method* const method;
  const Builtin builtin;
  // What -XX:CompileCommand says.
  const bool isExcluded;
  const bool isAlwaysInlined;
  const bool isNeverInlined;
  const bool isPrinted;

  std::atomic<CompiledCode*> code = nullptr;  // what calls run, if they do not go to the interpreter
  std::atomic<const char*> whyNotCompilable = nullptr;
  // How often its code has been thrown away of late, for a trap and for a call site that changed.
  std::atomic<uint32_t> failedSpeculations = 0;
  std::atomic<uint32_t> relinkings = 0;
  std::atomic<uint32_t> compiledBytes = 0;   // of its newest machine code of the first stage
  std::atomic<uint32_t> wrongGuesses = 0;    // how often its final code has been thrown away for a trap
  std::atomic<bool> hasMetFullHeap = false;  // at an allocation that had been moved; now none is

  // Only the compiler's thread changes these, unless the world is stopped.
  std::unique_ptr<ContextProfile> contexts;  // null until it has had counting code
  bool staysAtFirstStage = false;
  uint8_t explorations = 0;  // how often it has been counted again, to see newly found callees

  // Under compilerLock.
  Stage stage = Stage::kFirst;  // of its next compilation
  uint32_t steps = 0;           // how often that has been set
  bool isQueued = false;
  bool isLoopQueued = false;
  bool hasRunCompiled = false;
  uint8_t probations = 0;        // how often cautious code has been given up for another try
  uint32_t backEdgesBefore = 0;  // those from before its code was last thrown away
  std::vector<CompiledCode*> loopEntries;
  struct Caller {
    CompiledCode* code;
    uint32_t returnOffset;
  };
  std::vector<Caller> callers;  // see code/direct_calls.h

 private:
  std::unique_ptr<MethodFlow> flow_;
  std::vector<uint16_t> trapStorage_;  // a bit for each Reason at each bci
  std::atomic<uint16_t*> traps_ = nullptr;
};

// "java.lang.String::length", as the logs have it.
std::string logNameOf(const Method* method);

}  // namespace tosca::jit
