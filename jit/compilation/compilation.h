// One run of the compiler: what it was asked for, and what the code will depend on.
#pragma once

#include <vector>

#include "jit/compilation/compiler_record.h"
#include "jit/compilation/report.h"
#include "jit/graph/graph.h"
#include "jit/support/stress.h"
#include "runtime/exceptions/backtrace.h"
#include "runtime/objects/method.h"
#include "runtime/operations/failed_checks.h"

namespace tosca {
class Thread;
}

namespace tosca::jit {

constexpr int32_t kMethodEntry = -1;

// What is to be compiled.
struct Job {
  // False once an agent has taken the method from the compiler. A frame of a replaced one may still move on in a loop.
  bool mayBeInstalled() const {
    return !record->method->isInterpretedOnly && (entryBci != kMethodEntry || record->method->isCurrent());
  }

  CompilerRecord* record = nullptr;
  int32_t entryBci = kMethodEntry;      // or the loop at which an interpreted frame will enter
  uint32_t heldLocks = 0;               // by that frame
  CompilationReport* report = nullptr;  // if set, the code is described here, and not installed
};

// Something that is true now, and that loading a class or changing a call site could make false.
struct Assumption {
  enum class Kind : uint8_t { kNoSubclass, kNotOverridden, kCallSiteTarget };

  Kind kind;
  Class* type = nullptr;
  Method* method = nullptr;
  uint32_t callSite = 0;  // these two are indices of object constants
  uint32_t target = 0;

  bool operator==(const Assumption&) const = default;
};

// A place where an exception is thrown: see code/deferred_exceptions.h.
struct ThrowSite {
  operations::Check check;             // that has failed, unless the program throws
  std::vector<BacktraceEntry> frames;  // those of this code, innermost first
};

// So many of a method's speculations, or of the call sites that it has trusted, may fail before it is compiled without
// any for a while. Otherwise a large method whose behaviour keeps changing would be compiled all the time.
constexpr uint32_t kMostFailures = 12;

// After so many failures of its final code, a method no longer speculates on what only a calling context has shown.
constexpr uint32_t kMostWrongGuesses = 4;

class Compilation {
 public:
  Compilation(Thread* compilerThread, const Job& request, uint32_t number);

  Method* method() const { return job.record->method; }
  bool isLoopEntry() const { return job.entryBci != kMethodEntry; }
  // Whether it does without something that has failed too often. Such code is on probation: see code/probation.h.
  bool isCautious() const { return hasFailedOften_ || hasRelinkedOften_; }
  // Whether the code may leave out what that reason stands for, at that bytecode of a method that it inlines or is.
  bool maySpeculate(const CompilerRecord& record, uint32_t bci, Reason reason);
  bool mayGuess() const { return stage == Stage::kFinal && job.record->wrongGuesses < kMostWrongGuesses; }
  bool trustsCallSites() const { return hasProfile_ && !hasRelinkedOften_; }

  // ---- Only while the compiler's thread is running, not safe ----

  Node* objectConstant(Object* object);
  // Null unless the node is a constant instance of `type`. Code that can never run is compiled too, and there a
  // constant may be of any class, whatever the verifier has said. So nothing reads an object but through this.
  Object* objectOf(const Node* node, const Class* type) const {
    return node->op == Op::kObject && type != nullptr && node->knownClass->isSubtypeOf(type)
               ? objects[node->objectIndex]
               : nullptr;
  }
  // The class stays loaded until the compilation ends, and the code goes when the class does.
  void dependOn(const Class* type) { dependOn(&type->firstVersion); }
  void dependOn(const ClassVersion* version);
  // The code does this method's work in place of calling it, and so goes if the method changes.
  void absorb(Method* callee);
  void assume(const Assumption& assumption);

  Thread* const thread;
  const Job job;
  const uint32_t id;
  Graph graph;
  Stress stress;
  // See code/recompilation.h.
  Stage stage = Stage::kFirst;
  uint32_t step = 0;
  bool countsDown = false;

  List<Object*> objects;          // roots
  List<Node*> objectNodes;        // the node of each
  List<uint32_t> watchedObjects;  // those that the code must keep track of even if it never loads them
  List<Assumption> assumptions;
  List<Method*> absorbedMethods;
  std::vector<ThrowSite> throwSites;
  List<Origin> inlinedCalls;  // see Origin::inlinedAt

  size_t interpretedBytes = 0;          // the most stack that deoptimising a frame can take
  uint32_t inlinedBytes = 0;            // the bytecode of the inlined methods
  uint32_t parsedBytes = 0;             // all the bytecode that has not been pruned
  uint32_t parsedInlinedBytes = 0;      // the inlined part of that, which is what the budget for inlining counts
  float entries = 1;                    // how often the method has been entered, as far as it matters
  CompilationReport* report = nullptr;  // if anyone wants one

 private:
  bool hasProfile_ = false;
  bool hasFailedOften_ = false;
  bool hasRelinkedOften_ = false;
  uint32_t refusalOdds_ = 0;  // under stress, one in so many speculations is not made
};

}  // namespace tosca::jit
