#include "runtime/exceptions/tracing.h"

#include "runtime/base/flags.h"
#include "runtime/exceptions/throwables.h"
#include "runtime/library/core.h"
#include "runtime/objects/known.h"

namespace tosca {
namespace {

void recordTrace(Thread* thread, Object* object, const TracedFrames& frames, bool raisedByVm) {
  if (!flags::StackTraceInThrowable) return;
  const Handle<> throwable(thread, object);
  Object* backtrace = captureBacktrace(thread, frames, flags::MaxJavaStackTraceDepth, raisedByVm);
  if (backtrace == nullptr) thread->pendingException = nullptr;
  throwables::setBacktrace(throwable, backtrace);
}

}  // namespace

void fillInStackTrace(Thread* thread, Object* throwable, TracedFrames frames) {
  const Class* type = classOf(throwable);
  for (const std::string_view name : {library::Throwable::fillInStackTrace.name(), "<init>"}) {
    while (!frames.done() && frames.method()->name() == name && type->isSubtypeOf(frames.method()->holder)) {
      frames.next();
    }
  }
  recordTrace(thread, throwable, frames, false);
}

void initializeRaised(Thread* thread, Object* throwable, Object* message, const TracedFrames& frames) {
  throwables::initialize(throwable, message);
  recordTrace(thread, throwable, frames, true);
}

}  // namespace tosca
