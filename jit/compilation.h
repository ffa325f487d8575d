// One run of the compiler: what it was asked for, and what the code will depend on.
#pragma once

#include "jit/graph/graph.h"
#include "jit/listing.h"
#include "jit/method_record.h"

namespace tosca {
class Thread;
}

namespace tosca::jit {

constexpr int32_t kMethodEntry = -1;

struct Job {
  MethodRecord* record = nullptr;
  int32_t entryBci = kMethodEntry;  // or the loop at which an interpreted frame will enter
  uint32_t heldLocks = 0;           // by that frame
  Listing* listing = nullptr;       // if set, this is all that is wanted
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

// Thrown to abandon a compilation.
struct Bailout {
  const char* reason;
  MethodRecord* culprit;  // the inlined method that cannot be compiled, or else the compiled one or null
};

class Compilation {
 public:
  Compilation(Thread* compilerThread, const Job& request) : thread(compilerThread), job(request) {}

  Method* method() const { return job.record->method; }
  bool isLoopEntry() const { return job.entryBci != kMethodEntry; }
  bool mayGuess(const MethodRecord& record, uint32_t bci, Reason reason) const;

  // ---- Only while the compiler's thread is running, not safe ----

  Node* objectConstant(Object* object);
  Object* objectOf(const Node* constant) const {
    return constant->op == Op::kObject ? objects[constant->bits] : nullptr;
  }
  // Null unless it is an instance of that boot class. In code that never runs, a constant may be of any class.
  Object* objectOf(const Node* constant, std::string_view className) const;
  // The class stays loaded until the compilation ends, and the code goes when the class does.
  void dependOn(const Class* type);
  void assume(const Assumption& assumption);

  Thread* const thread;
  const Job job;
  Graph graph;

  List<Object*> objects;  // roots
  List<Node*> objectNodes;
  List<uint32_t> watchedObjects;  // those that the code must keep track of even if it never loads them
  List<Assumption> assumptions;

  size_t interpretedBytes = 0;  // the most stack that deoptimising a frame can take
  uint32_t inlinedBytes = 0;
  uint32_t parsedBytes = 0;
  Listing* listing = nullptr;  // if anyone wants one
};

}  // namespace tosca::jit
