// Turning a compiled frame into interpreted ones: read its values as the point's state lists them, make the objects
// that escape analysis removed, take their locks, and hand it all to the interpreter.
#pragma once

#include "jit/code/compiled_code.h"
#include "runtime/threads/thread.h"

namespace tosca::jit {

struct FrameEdits;

// What the description of a removed object may list besides its fields. These are offsets that lie in the header.
enum class HiddenField : uint8_t {
  kExisting,  // unless it is null, the object itself: it has been made on the path that led here
  // See deferred_exceptions.h.
  kThrowSite,
  kSubject,
  kFirstNumber,
  kSecondNumber,
  kCount,
};
static_assert(static_cast<size_t>(HiddenField::kCount) <= sizeof(Object));

// For the stub. The top Java frame is at a trap, or has been returned to in invalid code. Sets thread->reentry.
void deoptimizeAtPoint(Thread* thread);

// The same, for a frame that is offered the pending exception. False if memory ran out, which is then what is pending.
bool deoptimizeToThrow(Thread* thread, const Frame& frame);

// Makes only the objects, for a debugger, and puts them in `edits`. The frame may be another thread's. False if memory
// ran out.
bool makeRemovedObjects(Thread* thread, const Frame& frame, FrameEdits& edits);

// For -XX:+DeoptimizeALot, at a poll.
void deoptimizeNowAndThen(Thread* thread);

}  // namespace tosca::jit
