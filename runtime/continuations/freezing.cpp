#include "runtime/continuations/freezing.h"

#include <cassert>

#include "runtime/base/flags.h"
#include "runtime/interfaces/engine.h"
#include "runtime/memory/allocation.h"
#include "runtime/objects/method.h"
#include "runtime/threads/all_stacks.h"
#include "runtime/threads/chunk.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/stack_walk.h"
#include "runtime/threads/thread_details.h"

namespace tosca {
namespace {

namespace Continuation = library::Continuation;

// A chunk is thawed whole, so its size bounds the cost of a yield. Each also costs a header, and a return through the
// barrier. A stack is cut after this much, unless less than that would be left.
constexpr uint32_t kChunkWords = 32;

// The newest records are the continuation's.
std::span<LockRecord> locksUnder(const Thread* thread, const Anchor* anchor) {
  LockRecord* first = thread->lockTop;
  while (first[-1].isUnder(anchor)) first--;  // the empty one under the list is not
  return {first, thread->lockTop};
}

// For that continuation alone, and not those within it.
int32_t whyPinned(const Thread* thread, const Anchor* anchor, std::span<LockRecord> locks) {
  if (anchor->pins != 0) return Continuation::kInCriticalSection;
  if (holdsNativeLocks(thread)) return Continuation::kHoldsMonitor;
  // The guard zone that was opened for a frame is this stack's.
  if (anchor->hasNativeFrames || thread->reservedFrame < reinterpret_cast<uintptr_t>(anchor))
    return Continuation::kUnderNativeFrame;
  if (locks.empty()) return 0;
  // A virtual thread owns its monitors itself. But if the carrier has any, a record may just count one of those again.
  const bool mayTakeLocks = anchor->isVirtualThread && library::holds(library::kUnmountsWithMonitors) &&
                            locks.data() == thread->details->lockBase && locks.size() <= Chunk::kMostLocks;
  return mayTakeLocks ? 0 : Continuation::kHoldsMonitor;
}

// All that is thawed.
Stretch stretchFrom(FrameLink* first, Anchor* anchor, Chunk spare) {
  FrameLink* last = anchor->lastLink();
  assert(last->caller == &anchor->link);
  return {first, last, {}, anchor->barrier != nullptr ? spare.lastArguments() : 0, last->callerPc};
}

size_t wordsFor(const Stretch& stretch, std::span<const LockRecord> locks) {
  return stretch.words() + locks.size_bytes() / sizeof(Value);
}

// A barrier can follow an interpreted frame, or a compiled one that compiled code has called. Any other frame may be a
// stub that holds its caller's registers, or a compiled loop that shares the frame above it.
std::vector<Stretch> cutUp(Stretch rest) {
  std::vector<Stretch> pieces;
  for (FrameWalker frames(rest.first, rest.last); flags::UseLazyThawing && !frames.done(); frames.next()) {
    const Frame& frame = frames.frame();
    Stretch piece{rest.first, frame.fp(), rest.firstReturn, 0, engine.continuations.machineBarrier};
    if (piece.words() < kChunkWords) continue;
    if (piece.last == rest.last || rest.words() - piece.words() < kChunkWords) break;
    Return way{};
    if (frame.code->kind == Code::Kind::kInterpreted) {
      Activation activation;
      frame.code->activationAt(frame, 0, activation);
      way = {activation.method->argumentCount, activation.method->returnType != Type::kVoid};
      piece.lastArguments = way.argumentCount;
      piece.lastPc = engine.continuations.threadedBarrier;
    } else if (frame.code->kind != Code::Kind::kCompiled ||
               codeAt(piece.last->callerPc)->kind != Code::Kind::kCompiled) {
      continue;
    }
    pieces.push_back(piece);
    rest.first = piece.last;
    rest.firstReturn = way;
  }
  pieces.push_back(rest);
  return pieces;
}

void fill(Thread* thread, Chunk chunk, const Stretch& stretch, std::span<const LockRecord> locks) {
  chunk.freeze(thread->anchor, stretch, locks);
  noteRawChunk(thread, chunk.object());
}

// False if it has thrown, or if a collection has thawed more frames and so spoiled the pieces.
[[gnu::noinline]] bool freezeIntoNewChunks(Thread* thread, const Stretch& whole, std::span<const LockRecord> locks) {
  Anchor* anchor = thread->anchor;
  const FrameLink* barrier = anchor->barrier;
  const std::vector<Stretch> pieces = cutUp(whole);
  Class* type = loadedClass(library::kStackChunk);
  const Chunk spare = Chunk::firstOf(anchor->continuation);
  Handle<> list(thread, spare ? spare.next().object() : nullptr);
  for (size_t index = pieces.size(); index-- > 0;) {
    const size_t words = wordsFor(pieces[index], index == 0 ? locks : locks.first(0));
    const Chunk chunk(allocateExtended(thread, type, Chunk::extensionFor(type, words)));
    if (!chunk || anchor->barrier != barrier) return false;
    chunk.setNext(Chunk(list));
    list = chunk.object();
  }
  Chunk chunk(list);
  for (const Stretch& piece : pieces) {
    fill(thread, chunk, piece, std::exchange(locks, {}));
    chunk = chunk.next();
  }
  writeField(Continuation::tail, anchor->continuation, list);
  return true;
}

}  // namespace

bool changePins(Thread* thread, int change) {
  if (thread->anchor == nullptr) return true;
  const int64_t pins = int64_t{thread->anchor->pins} + change;
  if (!std::in_range<uint32_t>(pins)) return false;
  thread->anchor->pins = pins;
  return true;
}

const Anchor* anchorOfScope(const Thread* thread, const Object* scope) {
  const Anchor* anchor = thread->anchor;
  while (anchor != nullptr && readField(Continuation::scope, anchor->continuation) != scope) anchor = anchor->outer;
  return anchor;
}

int32_t whyPinned(const Thread* thread, const Anchor* anchor) {
  for (const Anchor* inner = thread->anchor;; inner = inner->outer) {
    const int32_t reason = whyPinned(thread, inner, locksUnder(thread, inner));
    if (reason != 0 || inner == anchor) return reason;
  }
}

int32_t freeze(Thread* thread, FrameLink* first) {
  Anchor* anchor = thread->anchor;
  const std::span<LockRecord> locks = locksUnder(thread, anchor);
  if (const int32_t reason = whyPinned(thread, anchor, locks)) return reason;
  while (true) {
    const Chunk spare = Chunk::firstOf(anchor->continuation);
    const Stretch whole = stretchFrom(first, anchor, spare);
    if (spare && wordsFor(whole, locks) <= spare.capacity()) {
      fill(thread, spare, whole, locks);
      break;
    }
    if (freezeIntoNewChunks(thread, whole, locks)) break;
    if (thread->hasException()) return 0;
  }
  thread->lockTop = locks.data();
  return 0;
}

}  // namespace tosca
