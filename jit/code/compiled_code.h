// One compiled method, and its frames as the runtime sees them.
//
// A frame is the link and the stack slots below it. No register survives a call, so a frame that is stopped in one has
// all its values in slots; a frame that is stopped in a slow path has some where the stub saved them.
#pragma once

#include <span>
#include <vector>

#include "jit/code/direct_calls.h"
#include "jit/code/forced_exits.h"
#include "jit/code/metadata.h"
#include "jit/compilation/compilation.h"
#include "runtime/interfaces/code.h"
#include "runtime/interfaces/position_table.h"

namespace tosca::jit {

// Integer.valueOf and Long.valueOf keep the boxes from here up.
constexpr int32_t kSmallestCachedBox = -128;

class CompiledCode final : public Code {
 public:
  enum class Status : uint8_t {
    kInUse,
    kRetired,  // no call enters it, but its frames run on
    kInvalid,  // its frames deoptimise when they are returned to
  };

  // Null if there is no room. The object constants start null.
  static CompiledCode* create(const Job& job, uint32_t id, uint32_t objectCount);
  void destroy();

  std::span<Object*> objects() { return {reinterpret_cast<Object**>(this + 1), objectCount_}; }
  const void* entry() const { return reinterpret_cast<const void*>(uintptr_t{begin}); }
  // The first at or after `pc`; null if there is none.
  const DeoptimizationPoint* findPoint(uintptr_t pc) const;
  const DeoptimizationPoint& pointOf(const Frame& frame) const { return *findPoint(frame.pc()); }
  // A cursor is an index plus one.
  const EncodedState& stateAt(uint32_t cursor) const { return metadata.states[cursor - 1]; }
  StreamReader streamAt(uint32_t offset) const { return StreamReader(&metadata.stream[offset]); }

  void visitRoots(const Frame& frame, gc::RootVisitor& visitor) override;
  uint32_t activationAt(const Frame& frame, uint32_t cursor, Activation& result) override;
  Object* referenceLocal(const Frame& frame, uint32_t cursor, uint32_t index) override;
  bool isBeingDeoptimized(const Frame& frame) override { return !pointOf(frame).resumes(); }
  uint32_t lockCount(const Frame& frame, uint32_t cursor, uint32_t frameLocks) override;
  bool catchException(Thread* thread, const Frame& frame) override;
  bool redirectFault(Thread* thread, Fault fault, ucontext_t& context) override;
  std::string nameAt(uintptr_t pc) const override;

  const Job job;
  const uint32_t id;
  uint32_t frameBytes = 0;        // below the link
  uint32_t stackBytes = 0;        // what a frame may come to need, deoptimised too
  uint32_t hotBytes = 0;          // of the machine code: up to the cold blocks,
  uint32_t instructionBytes = 0;  // and up to the tables
  Metadata metadata;
  std::unique_ptr<PositionTable> positions;  // only if the VM samples
  std::vector<Assumption> assumptions;
  std::vector<Low<Method>> absorbedMethods;  // see Compilation::absorb()
  std::vector<ThrowSite> throwSites;
  std::vector<DirectCall> directCalls;
  // Offsets around the rounds of a vector loop that reaches native memory. A fault there leaves them to the scalar one.
  std::vector<std::pair<uint32_t, uint32_t>> vectorRounds;
  std::atomic<uint32_t> unlinkedRuns = 0;  // of instructions that have been linked since it was compiled
  bool isCautious = false;                 // see Compilation::isCautious()

  ForcedExits forcedExits;

  // See recompilation.h.
  Stage stage = Stage::kFirst;
  uint32_t step = 0;  // CompilerRecord::steps when its compilation began
  int32_t countdown = 0;
  uint32_t countdowns = 0;  // that have run out
  int64_t birthNanos = 0;

  // The code cache's.
  Status status = Status::kInUse;
  uint32_t seenOnStack = 0;  // the number of the last search that found a frame of it

 private:
  CompiledCode(const Job& request, uint32_t number, uint32_t objectCount)
      : Code(Kind::kCompiled), job(request), id(number), objectCount_(objectCount) {}
  ~CompiledCode() = default;

  size_t ownBytes() const { return sizeof(CompiledCode) + objectCount_ * sizeof(Object*); }

  const uint32_t objectCount_;
  mutable std::atomic<uint32_t> lastPoint_ = 0;  // a deep recursion asks for the same one again and again
};

// The start of a line of -XX:+PrintCompilation.
std::string describeCompilation(const Job& job, uint32_t id);

}  // namespace tosca::jit
