#include "jit/code/deoptimization.h"

#include <fmt/core.h>

#include <array>
#include <deque>

#include "interp/tiering/transfer/tiering.h"
#include "jit/code/code_cache.h"
#include "jit/code/compiled_frame.h"
#include "jit/code/deferred_exceptions.h"
#include "jit/code/frame_edits.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/no_collection.h"
#include "runtime/classfile/descriptor.h"
#include "runtime/classfile/instruction.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/exceptions/unwinding.h"
#include "runtime/memory/allocation.h"
#include "runtime/memory/collection.h"
#include "runtime/objects/access.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walk.h"

namespace tosca::jit {

namespace {

// A method handle's primitives may run a method whose result the call has no place for.
bool dropsResult(const Method* method, const classfile::Instruction& instruction) {
  if (!classfile::isInvoke(instruction.opcode())) return false;
  const std::string_view descriptor = method->version->file->pool.descriptor(instruction.poolIndex());
  return classfile::MethodDescriptor(descriptor).returnType() == Type::kVoid;
}

class Deoptimizer {
 public:
  Deoptimizer(Thread* thread, const Frame& frame)
      : thread_(thread),
        frame_(frame),
        code_(*static_cast<CompiledCode*>(frame.code)),
        reader_(code_, frame_),
        roots_(thread->localReferences.mark()) {}
  ~Deoptimizer() { thread_->localReferences.release(roots_); }
  Deoptimizer(const Deoptimizer&) = delete;
  Deoptimizer& operator=(const Deoptimizer&) = delete;

  // False if memory has run out.
  bool run() {
    const DeoptimizationPoint& point = reader_.point();
    // All the frame's values go into roots before anything can collect.
    RootedValue exception = keep({ValueKind::kReference, thread_->takeException()});
    readStates();
    const FrameEdits edits = takeEditsOfTopFrame(thread_);
    apply(edits);
    if (point.kind == PointKind::kRethrow) exception = activations_.back().stack[0];
    if (point.kind == PointKind::kContinues && exception.root == nullptr) finishInstruction(activations_.back());

    if (!point.resumes()) noteTrap(code_, reader_.trap());
    if (flags::TraceDeoptimization) trace();
    for (const InterpretedFrame& activation : activations_) {
      if (!interp::prepareToResume(thread_, activation.method)) return false;
    }
    if (!makeObjects() && !makeObjectsInReserve()) return false;
    relock();
    thread_->pendingException = valueOf(exception).asObject();
    resume();
    return true;
  }

  bool makeObjectsFor(FrameEdits& edits) {
    readStates();
    if (!makeObjects()) return false;
    for (const MissingObject& object : missing_) edits.objects[object.number] = {Type::kReference, objectOf(object)};
    return true;
  }

 private:
  // A FrameValue that survives collections.
  struct RootedValue {
    FrameValue original;
    Object** root = nullptr;
  };
  // The compiled method's own, or that of one which is inlined.
  struct InterpretedFrame {
    Method* method;
    uint32_t bci;
    uint32_t cursor;
    std::vector<RootedValue> locals, stack, locks;
  };
  struct FieldValue {
    uint32_t offset;
    Type type;
    RootedValue value;
  };
  // One that the compiled code has done without.
  struct MissingObject {
    uint64_t number;
    Class* type;
    int32_t length = 0;
    RootedValue boxCache = {};
    std::vector<FieldValue> fields = {};
    std::array<RootedValue, static_cast<size_t>(HiddenField::kCount)> hiddenFields = {};
    Object** root = nullptr;  // once it is made
    bool isFilled = false;

    const RootedValue& hidden(HiddenField field) const { return hiddenFields[static_cast<size_t>(field)]; }
    // The object that it stands for may have been removed in its turn.
    bool isStandIn() const {
      const RootedValue& existing = hidden(HiddenField::kExisting);
      return existing.root != nullptr || existing.original.isMissingObject();
    }
  };

  RootedValue keep(const FrameValue& value) {
    // An object that waits for its constructor has no description: it is blank.
    if (value.kind == ValueKind::kUnallocated &&
        std::ranges::count(missing_, value.value.bits, &MissingObject::number) == 0) {
      missing_.push_back({value.value.bits, value.unallocated});
    }
    Object* object = value.isReference() ? value.value.asObject() : nullptr;
    return {value, object != nullptr ? thread_->localReferences.push(object) : nullptr};
  }

  Value valueOf(const RootedValue& kept) const {
    if (kept.original.isMissingObject()) {
      return objectOf(*std::ranges::find(missing_, kept.original.value.bits, &MissingObject::number));
    }
    return kept.root != nullptr ? Value(*kept.root) : kept.original.value;
  }

  Object* objectOf(const MissingObject& object) const {
    return object.isStandIn() ? valueOf(object.hidden(HiddenField::kExisting)).asObject() : *object.root;
  }

  void readStates() {
    for (uint32_t cursor = reader_.point().state; cursor != 0; cursor = code_.stateAt(cursor).caller) readState(cursor);
  }

  void readState(uint32_t cursor) {
    const EncodedState& state = code_.stateAt(cursor);
    using Part = CompiledFrame::Part;
    const NoCollection noCollection;  // a frame at a trap has no reference map
    InterpretedFrame& activation =
        activations_.emplace_front(InterpretedFrame{state.method, state.bci, cursor, {}, {}, {}});
    reader_.forEachValue(state, Part::kLocals, [&](uint32_t local, const FrameValue& value) {
      activation.locals.resize(local);
      activation.locals.push_back(keep(value));
    });
    // The interpreter gives a long or double one place on its stack, so the dead second ones drop out.
    reader_.forEachValue(state, Part::kStack,
                         [&](uint32_t /*index*/, const FrameValue& value) { activation.stack.push_back(keep(value)); });
    reader_.forEachValue(state, Part::kLocks,
                         [&](uint32_t /*index*/, const FrameValue& value) { activation.locks.push_back(keep(value)); });
    for (const ObjectDescription& description : reader_.objectsOf(state)) {
      MissingObject object{description.number, description.type, description.length, keep(description.boxCache)};
      for (const auto& [offset, type, value] : description.fields) {
        if (offset < object.hiddenFields.size()) {
          object.hiddenFields[offset] = keep(value);
        } else {
          object.fields.push_back({offset, type, keep(value)});
        }
      }
      missing_.push_back(std::move(object));
    }
  }

  void apply(const FrameEdits& edits) {
    for (const auto& [place, value] : edits.locals) {
      std::vector<RootedValue>& locals =
          std::ranges::find(activations_, place.first, &InterpretedFrame::cursor)->locals;
      if (place.second >= locals.size()) locals.resize(place.second + 1);
      locals[place.second] = {{ValueKind::kWide, value.get()}, value.root()};
    }
    if (edits.objects.empty()) return;
    for (MissingObject& object : missing_) {
      object.root = edits.objects.at(object.number).root();
      object.fields.clear();  // the debugger may have written them since
    }
  }

  // The call has returned, so the interpreter goes on after it, with its result.
  void finishInstruction(InterpretedFrame& activation) {
    const classfile::Instruction instruction(activation.method->code(), activation.bci);
    activation.bci = instruction.nextBci();
    const FrameValue result = reader_.result();
    if (result.kind != ValueKind::kDead && !dropsResult(activation.method, instruction)) {
      activation.stack.push_back(keep(result));
    }
  }

  // A small box must be the very one that valueOf() would have given. Null for any other object.
  Object* cachedBox(const MissingObject& object) const {
    if (object.boxCache.root == nullptr) return nullptr;
    auto* cache = static_cast<Array*>(*object.boxCache.root);
    Value value = valueOf(object.fields[0].value);
    int64_t number = object.fields[0].type == Type::kInt ? value.asInt() : value.asLong();
    if (number < kSmallestCachedBox || number >= cache->length + kSmallestCachedBox) return nullptr;
    return elementAt(cache, number - kSmallestCachedBox);
  }

  // All are made before any is filled, since they may refer to each other. A stack trace that does not fit even in the
  // reserve is left out.
  bool makeObjects(bool isInReserve = false) {
    for (MissingObject& object : missing_) {
      if (object.root != nullptr || object.isStandIn()) continue;
      Object* made = cachedBox(object);
      if (made == nullptr) {
        made = object.type->isArray() ? allocateArray(thread_, object.type, object.length)
                                      : allocateInstance(thread_, object.type);
      }
      if (made == nullptr) return false;
      object.root = thread_->localReferences.push(made);
    }
    for (MissingObject& object : missing_) {
      if (object.isStandIn() || object.isFilled) continue;
      for (const FieldValue& field : object.fields) {
        storeValue(*object.root, field.offset, field.type, valueOf(field.value));
      }
      auto hidden = [&](HiddenField field) { return valueOf(object.hidden(field)); };
      const operations::CheckedValues checked{hidden(HiddenField::kSubject).asObject(),
                                              hidden(HiddenField::kFirstNumber).asInt(),
                                              hidden(HiddenField::kSecondNumber).asInt()};
      object.isFilled = completeThrowable(thread_, *object.root, hidden(HiddenField::kThrowSite).asInt(), checked);
      if (!object.isFilled && (!isInReserve || thread_->hasException())) return false;
    }
    return true;
  }

  // A frame that cannot be rebuilt loses its handlers, though it is often on its way to catch an OutOfMemoryError. An
  // attempt that fails has collected, which renews the reserve if another thread was first to take it.
  bool makeObjectsInReserve() {
    constexpr int kAttempts = 8;
    for (int attempt = 0; attempt < kAttempts; attempt++) {
      thread_->takeException();
      heap().lendReserve(thread_->buffer);
      if (!makeObjects(/*isInReserve=*/true)) continue;
      gc::Heap::retire(thread_->buffer);
      return true;
    }
    return false;
  }

  // No other thread has seen these objects, so locking them does not block. Their records go among the frame's others,
  // in the order in which they would have been made.
  void relock() {
    uint32_t later = countFrameLocks(thread_, frame_.fp());
    for (const InterpretedFrame& activation : activations_) {
      for (const RootedValue& lock : activation.locks) {
        if (!lock.original.isMissingObject()) {
          later -= std::min(later, 1U);
          continue;
        }
        enterMonitor(thread_, valueOf(lock).asObject(), frame_.fp());
        std::rotate(thread_->lockTop - 1 - later, thread_->lockTop - 1, thread_->lockTop);
      }
    }
  }

  void resume() {
    const NoCollection noCollection;  // the values are raw from here on
    std::deque<std::vector<Value>> storage;
    auto valuesOf = [&](const std::vector<RootedValue>& kept) {
      std::vector<Value>& values = storage.emplace_back();
      for (const RootedValue& each : kept) values.push_back(valueOf(each));
      return std::span<const Value>(values);
    };
    std::vector<interp::ResumedFrame> frames;
    frames.reserve(activations_.size());
    for (const InterpretedFrame& activation : activations_) {
      frames.push_back({activation.method, activation.bci, valuesOf(activation.locals), valuesOf(activation.stack),
                        static_cast<uint32_t>(activation.locks.size())});
    }
    interp::resumeInInterpreter(thread_, frame_.fp(), code_.job.entryBci != kMethodEntry, frames);
  }

  void trace() const {
    const Trap& trap = reader_.trap();
    std::string cause = code_.status == CompiledCode::Status::kInvalid ? "invalid code" : "exception";
    if (!reader_.point().resumes()) {
      cause = fmt::format("{} at {} @ {}", nameOf(trap.reason), logNameOf(trap.method), trap.bci);
    }
    printOutput(fmt::format("{}   deoptimized: {}; resuming {} @ {}\n", describeCompilation(code_.job, code_.id), cause,
                            logNameOf(activations_.back().method), activations_.back().bci));
  }

  Thread* thread_;
  const Frame frame_;
  CompiledCode& code_;
  CompiledFrame reader_;
  LocalReferences::Mark roots_;
  std::deque<InterpretedFrame> activations_;  // outermost first
  std::vector<MissingObject> missing_;
};

}  // namespace

void deoptimizeAtPoint(Thread* thread) {
  if (!deoptimizeToThrow(thread, FrameWalker(thread).frame())) unwind(thread);
}

bool deoptimizeToThrow(Thread* thread, const Frame& frame) {
  const bool isDone = Deoptimizer(thread, frame).run();
  takeEditsOfTopFrame(thread);  // any that came too late must not be taken for those of another frame
  return isDone;
}

bool makeRemovedObjects(Thread* thread, const Frame& frame, FrameEdits& edits) {
  return Deoptimizer(thread, frame).makeObjectsFor(edits);
}

// With the flag, every poll comes here. The gaps grow, so that programs still finish.
void deoptimizeNowAndThen(Thread* thread) {
  if (!flags::DeoptimizeALot) return;
  constexpr uint64_t kPartToGrowBy = 32;
  thread_local uint64_t gap = 1;
  thread_local uint64_t polls = 0;
  polls++;
  if (polls < gap) return;
  polls = 0;
  gap += 1 + gap / kPartToGrowBy;
  StoppedWorld stopped(thread);
  invalidateFramesOf(thread);
}

}  // namespace tosca::jit
