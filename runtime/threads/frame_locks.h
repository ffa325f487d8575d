// Which running method holds which monitor. A lock record names only a physical frame. That frame's Code knows how many
// of its records each inlined method made.
#pragma once

#include <algorithm>
#include <span>

#include "runtime/threads/stack_walk.h"

namespace tosca {

// Goes through a lock list along with a walk of its stack. The walk may pass over whole frames, but not over some of
// the methods in one.
class FrameLocks {
 public:
  explicit FrameLocks(std::span<const LockRecord> records) : rest_(records) {}

  // The records of the activation at `cursor`, oldest first.
  std::span<const LockRecord> takeFor(const Frame& frame, uint32_t cursor) {
    if (cursor == 0) enter(reinterpret_cast<uintptr_t>(frame.fp()));
    const size_t count = ofFrame_ != 0 ? frame.code->lockCount(frame, cursor, ofFrame_) : 0;
    const std::span<const LockRecord> taken = rest_.last(std::min(count, rest_.size()));
    rest_ = rest_.first(rest_.size() - taken.size());
    return taken;
  }

  // The same for one activation by itself.
  static std::span<const LockRecord> of(const JavaWalker& activation, std::span<const LockRecord> records) {
    FrameLocks locks(records);
    for (JavaWalker inner(activation.frame().callee);; inner.next()) {
      const std::span<const LockRecord> taken = locks.takeFor(inner.frame(), inner.cursor());
      if (inner.cursor() == activation.cursor()) return taken;
    }
  }

 private:
  // Deeper frames have lower addresses, and the runtime's records have none.
  void enter(uintptr_t fp) {
    while (!rest_.empty() && rest_.back().locker() < fp) rest_ = rest_.first(rest_.size() - 1);
    for (ofFrame_ = 0; ofFrame_ < rest_.size() && rest_.rbegin()[ofFrame_].locker() == fp;) ofFrame_++;
  }

  std::span<const LockRecord> rest_;
  uint32_t ofFrame_ = 0;
};

}  // namespace tosca
