#include "jit/code/compiled_code.h"

#include <fmt/core.h>

#include "jit/code/code_cache.h"
#include "jit/code/compiled_frame.h"
#include "jit/code/deoptimization.h"
#include "jit/code/stubs.h"
#include "runtime/base/clock.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/exceptions/unwinding.h"
#include "runtime/interfaces/debugger.h"
#include "runtime/spaces/code_space.h"

namespace tosca::jit {

namespace {

Object** referenceAt(const FrameLink* link, int32_t offset) {
  return reinterpret_cast<Object**>(reinterpret_cast<uintptr_t>(link) + offset);
}

}  // namespace

CompiledCode* CompiledCode::create(const Job& job, uint32_t id, uint32_t objectCount) {
  // Vital, so that only the room for machine code limits the compiler.
  char* memory =
      allocateCode(CodeRegion::kThreaded, sizeof(CompiledCode) + objectCount * sizeof(Object*), Need::kVital);
  if (memory == nullptr) return nullptr;
  auto* code = new (memory) CompiledCode(job, id, objectCount);
  std::ranges::fill(code->objects(), nullptr);
  return code;
}

void CompiledCode::destroy() {
  if (begin != 0) freeCode(CodeRegion::kCompiled, fromLowAddress<char>(begin), end - begin);
  size_t bytes = ownBytes();
  this->~CompiledCode();
  freeCode(CodeRegion::kThreaded, reinterpret_cast<char*>(this), bytes);
}

const DeoptimizationPoint* CompiledCode::findPoint(uintptr_t pc) const {
  const std::vector<DeoptimizationPoint>& points = metadata.points;
  auto offset = static_cast<uint32_t>(pc - begin);
  uint32_t last = lastPoint_.load(std::memory_order_relaxed);
  if (last < points.size() && points[last].pcOffset == offset) return &points[last];
  auto found = std::ranges::lower_bound(points, offset, {}, &DeoptimizationPoint::pcOffset);
  lastPoint_.store(found - points.begin(), std::memory_order_relaxed);
  return found != points.end() ? &*found : nullptr;
}

// A frame at a trap is being deoptimised, and its values have been copied to roots.
void CompiledCode::visitRoots(const Frame& frame, gc::RootVisitor& visitor) {
  const DeoptimizationPoint& point = pointOf(frame);
  if (!point.resumes()) return;
  const ResumeDetails details(*this, point);
  forEachBit(details.registersWithReferences,
             [&](int reg) { visitor.visit(referenceAt(frame.callee, offsetOfSavedRegister(reg))); });
  details.forEachReferenceSlot([&](int32_t slot) { visitor.visit(referenceAt(frame.fp(), offsetOfSlot(slot))); });
}

uint32_t CompiledCode::activationAt(const Frame& frame, uint32_t cursor, Activation& result) {
  const EncodedState& state = stateAt(cursor != 0 ? cursor : pointOf(frame).state);
  result = {state.method, state.bci};
  return state.caller;
}

// An object that escape analysis has removed reads as null.
Object* CompiledCode::referenceLocal(const Frame& frame, uint32_t cursor, uint32_t index) {
  const DeoptimizationPoint& point = pointOf(frame);
  if (!point.resumes()) return nullptr;
  const EncodedState& state = stateAt(cursor != 0 ? cursor : point.state);
  Object* object = nullptr;
  auto note = [&](uint32_t local, const FrameValue& value) {
    if (local == index && value.isReference()) object = value.value.asObject();
  };
  CompiledFrame(*this, frame).forEachValue(state, CompiledFrame::Part::kLocals, note);
  return object;
}

// The innermost activation may still be waiting for its last lock.
uint32_t CompiledCode::lockCount(const Frame& frame, uint32_t cursor, uint32_t frameLocks) {
  if (cursor != 0) return stateAt(cursor).realLocks;
  for (cursor = stateAt(pointOf(frame).state).caller; cursor != 0; cursor = stateAt(cursor).caller) {
    frameLocks -= std::min<uint32_t>(frameLocks, stateAt(cursor).realLocks);
  }
  return frameLocks;
}

bool CompiledCode::catchException(Thread* thread, const Frame& frame) {
  const DeoptimizationPoint& point = pointOf(frame);
  const EncodedState& innermost = stateAt(point.state);
  // A debugger sees only interpreted frames catch an exception, or end with one.
  if (debugger != nullptr && point.resumes() && status == Status::kInvalid) return deoptimizeToThrow(thread, frame);
  const bool isDebugged = debugger != nullptr && debugger->wantsExceptions != 0;
  if (!point.resumes() || !(innermost.hasHandlers || innermost.hasEntered)) return false;
  const uint32_t landingPad = ResumeDetails(*this, point).landingPad;
  if (landingPad != 0 && status != Status::kInvalid && !isDebugged) {
    uintptr_t sp = reinterpret_cast<uintptr_t>(frame.fp()) - frameBytes;
    thread->reentry = {frame.fp(), sp, begin + landingPad, thread->takeException(), 0};
    return true;
  }
  // Any handler that takes it was left out.
  for (uint32_t cursor = point.state; cursor != 0; cursor = stateAt(cursor).caller) {
    const EncodedState& state = stateAt(cursor);
    int handler = findHandler(thread, state.method, state.bci);
    if (handler < 0) continue;
    if (point.isCall && status != Status::kInvalid && !isDebugged) {
      noteTrap(*this, {state.method, state.method->code().handlers[handler].handler, Reason::kUnreached});
    }
    return deoptimizeToThrow(thread, frame);
  }
  // Leaving a method with a monitor held is an error of its own, which the interpreter throws.
  return innermost.hasEntered && deoptimizeToThrow(thread, frame);
}

// The thread goes on as if a guard had failed.
bool CompiledCode::redirectFault(Thread* /*thread*/, Fault fault, ucontext_t& context) {
  constexpr uintptr_t kLongestAccess = 48;  // in bytes of machine code
  greg_t* registers = context.uc_mcontext.gregs;
  for (const auto& [first, end] : vectorRounds) {
    if (fault != Fault::kUnsafeAccess || !AddressRange{begin + first, begin + end}.contains(registers[REG_RIP]))
      continue;
    registers[REG_RIP] = begin + end;
    return true;
  }
  const DeoptimizationPoint* point = findPoint(registers[REG_RIP] + 1);
  if (point == nullptr || point->kind != PointKind::kFault ||
      begin + point->pcOffset > registers[REG_RIP] + kLongestAccess) {
    return false;
  }
  // Act out a call to the stub, from that point.
  registers[REG_RSP] -= sizeof(uintptr_t);
  *reinterpret_cast<uintptr_t*>(registers[REG_RSP]) = begin + point->pcOffset;
  registers[REG_RIP] = compilerStubs().deoptimize;
  return true;
}

std::string CompiledCode::nameAt(uintptr_t /*pc*/) const {
  std::string name = job.record->method->externalName();
  return job.entryBci == kMethodEntry ? name : fmt::format("{} @ {}", name, job.entryBci);
}

std::string describeCompilation(const Job& job, uint32_t id) {
  const Method* method = job.record->method;
  bool isLoop = job.entryBci != kMethodEntry;
  return fmt::format("{:7} {:4} {}{}{}        {}{} ({} bytes)", uptimeNanos() / kNanosPerMilli, id, isLoop ? '%' : ' ',
                     method->isSynchronized() ? 's' : ' ', method->code().handlers.empty() ? ' ' : '!',
                     logNameOf(method), isLoop ? fmt::format(" @ {}", job.entryBci) : "", method->code().size());
}

}  // namespace tosca::jit
