#include "runtime/memory/global_roots.h"

#include <algorithm>
#include <cassert>

#include "runtime/base/mutex.h"
#include "runtime/threads/safepoint.h"

namespace tosca {
namespace {

// Slots that never move. Each chunk is twice the size of the one before, so there are few to search.
class SlotPool {
 public:
  Object** add(Object* object) {
    assert(!isFree(object) && "objects are aligned, which leaves a bit for the tag");
    Locked locked(lock_);
    Object** slot = firstFree_;
    if (slot != nullptr) {
      firstFree_ = reinterpret_cast<Object**>(reinterpret_cast<uintptr_t>(*slot) - kFreeTag);
    } else {
      if (chunkCount_ == 0 || chunks_[chunkCount_ - 1].size() == capacityOf(chunkCount_ - 1)) {
        auto* slots = new Object*[capacityOf(chunkCount_)];
        chunks_[chunkCount_++] = {slots, slots};
      }
      std::span<Object*>& last = chunks_[chunkCount_ - 1];
      last = {last.data(), last.size() + 1};
      slot = &last.back();
    }
    *slot = object;
    return slot;
  }

  void remove(Object** slot) {
    Locked locked(lock_);
    if (isFree(*slot)) return;
    *slot = reinterpret_cast<Object*>(reinterpret_cast<uintptr_t>(firstFree_) + kFreeTag);
    firstFree_ = slot;
  }

  bool contains(Object* const* slot) {
    Locked locked(lock_);
    const auto holds = [&](std::span<Object*> chunk) { return slot >= chunk.data() && slot <= &chunk.back(); };
    return std::any_of(chunks_, chunks_ + chunkCount_, holds) && !isFree(*slot);
  }

  template <typename Action>
  void forEach(Action action) {
    assert(isWorldStopped());
    for (const std::span<Object*> chunk : std::span(chunks_, chunkCount_)) {
      for (Object*& slot : chunk) {
        if (slot != nullptr && !isFree(slot)) action(slot);
      }
    }
  }

 private:
  static constexpr uintptr_t kFreeTag = 1;  // a free slot holds the address of the next, plus this

  static size_t capacityOf(size_t chunk) { return size_t{64} << chunk; }
  static bool isFree(const Object* value) { return (reinterpret_cast<uintptr_t>(value) & kFreeTag) != 0; }

  Mutex lock_;
  std::span<Object*> chunks_[40];  // the part of each that has been used
  size_t chunkCount_ = 0;
  Object** firstFree_ = nullptr;
};

constinit SlotPool strongRoots, weakRoots;

}  // namespace

Object** newGlobalRoot(Object* object) { return strongRoots.add(object); }
Object** newWeakRoot(Object* object) { return weakRoots.add(object); }
void freeGlobalRoot(Object** slot) { strongRoots.remove(slot); }
void freeWeakRoot(Object** slot) { weakRoots.remove(slot); }
bool isGlobalRoot(Object* const* slot) { return strongRoots.contains(slot); }
bool isWeakRoot(Object* const* slot) { return weakRoots.contains(slot); }

void visitGlobalRoots(gc::RootVisitor& visitor) {
  strongRoots.forEach([&](Object*& slot) { visitor.visit(&slot); });
}

void sweepWeakGlobalRoots(const gc::Liveness& liveness) {
  weakRoots.forEach([&](Object*& slot) {
    if (!liveness.isLive(slot)) slot = nullptr;
  });
}

void visitWeakGlobalRoots(gc::RootVisitor& visitor) {
  weakRoots.forEach([&](Object*& slot) { visitor.visit(&slot); });
}

}  // namespace tosca
