// Throwing and catching. An exception is a value pending on the thread: C++ returns until it reaches generated code,
// which calls unwind() to find the frame that catches it.
#pragma once

#include <cstddef>
#include <string_view>

#include "runtime/objects/method.h"
#include "runtime/threads/thread.h"

namespace tosca {

// Makes an exception of a boot class, such as "java/lang/InternalError", and leaves it pending in place of any other.
// If that fails, the failure is pending instead. An empty message is null. The result lets a caller write `return
// throwNew(...)`.
std::nullptr_t throwNew(Thread* thread, const char* className, std::string_view message = {}, Object* cause = nullptr);
std::nullptr_t throwIllegalArgument(Thread* thread, std::string_view message = {});

// These three run no Java, so they work at the very end of the stack, and are quick.
std::nullptr_t throwStackOverflow(Thread* thread);
std::nullptr_t throwNullPointer(Thread* thread);
std::nullptr_t throwWithoutConstructor(Thread* thread, const char* className, std::string_view message = {});

// Whether the pending exception is an instance of that boot class. Never collects.
bool pendingIs(const Thread* thread, const char* className);

// Allocates the OutOfMemoryErrors and initialises the classes that the VM may have to throw in a tight spot.
bool prepareExceptions(Thread* thread);

// Throwable.fillInStackTrace.
void fillInStackTrace(Thread* thread, Object* throwable);

// Is told the message of each OutOfMemoryError before the VM throws it, and does what the user's flags ask for.
extern void (*onOutOfMemory)(Thread* thread, const char* message);

// The entry of `method`'s exception table that catches the pending exception at `bci`, or -1. A catch type is resolved
// only if the exception has a superclass of its name, so this almost never collects or needs stack.
int findHandler(Thread* thread, Method* method, int32_t bci);

// No handler of `method` catches the pending exception. If the frame has not left exactly the monitors that it entered,
// this throws IllegalMonitorStateException in its place (JVMS 2.11.10).
void checkLocksOfAbandonedFrame(Thread* thread, const Frame& frame, const Method* method);

// Offers the pending exception to each frame from thread->exitFrame outwards, releasing the monitors of those that
// decline. On return thread->continuation says where to go on.
void unwind(Thread* thread);

// A @ReservedStackAccess method has used the guard zone and ended: closes the zone and throws StackOverflowError.
void closeReservedZone(Thread* thread);

}  // namespace tosca
