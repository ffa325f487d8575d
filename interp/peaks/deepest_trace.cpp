#include "interp/peaks/deepest_trace.h"

#include <algorithm>

#include "interp/peaks/padding.h"
#include "runtime/threads/frame_locks.h"
#include "runtime/threads/thread_details.h"

namespace tosca::interp {

namespace {

uintptr_t above(const FrameLink* link) { return reinterpret_cast<uintptr_t>(link + 1); }

// An interpreted frame begins with its arguments.
uintptr_t aboveArguments(const FrameLink* link, const Method* method) {
  return above(link) + sizeof(Value) * method->argumentCount;
}

// An entry frame takes in the C++ above it, up to the last Java frame or the end of the stack.
uintptr_t aboveNativeCode(const Thread* thread, FrameWalker entry) {
  entry.next();
  return entry.done() ? thread->details->stack.end : above(entry.frame().callee);
}

}  // namespace

// Comparing is cheap, but still quadratic. So each record earns some comparisons, and when there are too few in hand,
// which takes a trace of thousands of frames, the outer ones are taken on trust if the inner ones are all unchanged.
size_t DeepestTrace::countIntactSteps(const FrameLink* innermost) {
  const auto firstChangedFrom = [&](size_t index) {
    while (index < steps_.size() && steps_[index].link >= innermost && steps_[index].isIntact()) index++;
    return index;
  };
  checksInHand_ += 4 * kAlwaysChecked;
  if (checksInHand_ >= steps_.size()) {
    checksInHand_ -= steps_.size();
    return firstChangedFrom(0);
  }
  const size_t start = steps_.size() - kAlwaysChecked;
  const size_t count = firstChangedFrom(start);
  return count >= start + kAlwaysChecked / 2 ? count : firstChangedFrom(0);
}

void DeepestTrace::record(const Thread* thread, FrameLink* link, Method* callee, Places& places) {
  steps_.resize(countIntactSteps(link));
  std::vector<Step> fresh;
  FrameLocks locks({thread->details->lockBase, thread->lockTop});
  const Anchor* anchor = virtualThreadAnchor(thread);
  FrameWalker frames(link);
  for (; !frames.done(); frames.next()) {
    const Frame& frame = frames.frame();
    // A link that the walk steps over only looked intact: its frame is gone.
    while (!steps_.empty() && steps_.back().link < frame.callee) steps_.pop_back();
    if (!steps_.empty() && steps_.back().link == frame.callee) break;

    Step step = {frame.callee, *frame.callee, above(frame.fp()), kNoPlace, 0};
    if (frame.code->kind > Code::Kind::kCompiled) {
      if (frame.code->kind == Code::Kind::kEntry) {
        step.top = aboveNativeCode(thread, frames);
        step.place = Places::kEntry;
      }
      if (anchor != nullptr && frame.fp() == &anchor->link) step.place = Places::kAnchor;
      fresh.push_back(step);
      continue;
    }
    uint32_t cursor = 0;
    do {
      Activation activation;
      const uint32_t held = locks.takeFor(frame, cursor).size();
      cursor = frame.code->activationAt(frame, cursor, activation);
      step.place = places.numberOf(activation, held);
      step.top = cursor == 0 ? above(frame.fp()) : above(frame.callee);
      if (frame.code->kind == Code::Kind::kInterpreted) {
        step.top = aboveArguments(frame.fp(), activation.method);
        step.paddingBytes = paddingBytesOf(activation.method);
      }
      fresh.push_back(step);
    } while (cursor != 0);
  }
  if (frames.done()) steps_.clear();
  steps_.insert(steps_.end(), fresh.rbegin(), fresh.rend());

  const bool isInterpreted = codeAt(link->callerPc)->kind != Code::Kind::kCompiled;
  entered_ = {link, *link, isInterpreted ? aboveArguments(link, callee) : above(link),
              places.numberOf({callee, 0}, callee->isSynchronized() ? 1 : 0), 0};
}

std::vector<uint32_t> DeepestTrace::frames() const {
  std::vector<uint32_t> numbers;
  uintptr_t top = steps_.empty() ? entered_.top : steps_[0].top;
  const auto add = [&](const Step& step, uintptr_t bottom) {
    if (step.place == kNoPlace) return;  // its bytes go to the method that it leads to
    bottom = std::min(bottom, top);
    const auto bytes = static_cast<uint32_t>(std::exchange(top, bottom) - bottom);
    numbers.insert(numbers.end(), {step.place, bytes - std::min(bytes, step.paddingBytes)});
  };
  for (size_t i = 0; i < steps_.size(); i++) add(steps_[i], i + 1 < steps_.size() ? steps_[i + 1].top : entered_.top);
  if (entered_.link != nullptr) add(entered_, reinterpret_cast<uintptr_t>(entered_.link));
  return numbers;
}

}  // namespace tosca::interp
