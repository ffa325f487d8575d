#include "runtime/exceptions/throwables.h"

#include "runtime/exceptions/backtrace.h"
#include "runtime/library/core.h"
#include "runtime/library/exceptions.h"
#include "runtime/objects/known.h"

namespace tosca::throwables {

void initialize(Object* throwable, Object* message) {
  Object* statics = core.throwable->mirror();
  writeField(library::Throwable::detailMessage, throwable, message);
  writeField(library::Throwable::cause, throwable, throwable);
  writeField(library::Throwable::stackTrace, throwable, readField(library::Throwable::UNASSIGNED_STACK, statics));
  writeField(library::Throwable::suppressedExceptions, throwable,
             readField(library::Throwable::SUPPRESSED_SENTINEL, statics));
}

Object* message(Object* throwable) { return readField(library::Throwable::detailMessage, throwable); }
Object* backtrace(Object* throwable) { return readField(library::Throwable::backtrace, throwable); }

Object* cause(Object* throwable) {
  Object* found = readField(library::Throwable::cause, throwable);
  return found != throwable ? found : nullptr;
}

void setMessage(Object* throwable, Object* message) {
  writeField(library::Throwable::detailMessage, throwable, message);
}

void leaveMessageToDemand(Object* throwable) {
  writeField(library::NullPointerException::extendedMessageState, throwable,
             library::NullPointerException::kMessageOnDemand);
}

void setCause(Object* throwable, Object* cause) { writeField(library::Throwable::cause, throwable, cause); }

void setBacktrace(Object* throwable, Object* backtrace) {
  writeField(library::Throwable::backtrace, throwable, backtrace);
  writeField(library::Throwable::depth, throwable, static_cast<int32_t>(entriesOf(backtrace).size()));
}

void setStackTrace(Object* throwable, Object* elements) {
  writeField(library::Throwable::stackTrace, throwable, elements);
  setBacktrace(throwable, nullptr);
}

}  // namespace tosca::throwables
