// Signals that Java handles. A handler may do next to nothing, so it only counts the signal and wakes a thread.
#include <semaphore.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "runtime/base/flags.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/native_entry.h"
#include "runtime/linking/calls.h"
#include "runtime/threads/faults.h"
#include "runtime/threads/safepoint.h"

namespace tosca {
namespace {

// What jdk.internal.misc.Signal passes and gets in place of a handler, besides SIG_DFL and SIG_IGN.
constexpr intptr_t kJavaHandler = 2;
constexpr intptr_t kRefused = -1;

constinit KnownMethod signalDispatch{"jdk/internal/misc/Signal", "dispatch", "(I)V"};

std::atomic<uint32_t> pendingCounts[NSIG];
sem_t anyPending;

void noteSignal(int signal) {
  const int savedError = errno;
  pendingCounts[signal]++;
  sem_post(&anyPending);
  errno = savedError;
}

// Returns the one before, or SIG_ERR.
sighandler_t install(int signal, sighandler_t handler) {
  struct sigaction action{};
  struct sigaction earlier{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  return sigaction(signal, &action, &earlier) == 0 ? earlier.sa_handler : SIG_ERR;
}

sighandler_t handlerOf(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

bool isShutdownSignal(int signal) { return signal == SIGHUP || signal == SIGINT || signal == SIGTERM; }

void dispatchSignals(Thread* thread) {
  while (true) {
    {
      SafeScope safe(thread);
      sem_wait(&anyPending);
    }
    for (int signal = 1; signal < NSIG; signal++) {
      for (uint32_t count = pendingCounts[signal].exchange(0); count > 0; count--) {
        if (signal != SIGQUIT) {
          signalDispatch.call(thread, {signal});
        } else if (onQuitSignal != nullptr) {
          onQuitSignal(thread);
        }
        thread->pendingException = nullptr;
      }
    }
  }
}

}  // namespace

void (*onQuitSignal)(Thread* thread) = nullptr;

void installSignalHandlers() {
  installFaultHandlers();
  sem_init(&anyPending, 0, 0);
  // The system call then fails and Java throws. SIG_IGN would do that too, but child processes would inherit it.
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (handlerOf(signal) == SIG_DFL) install(signal, [](int) {});
  }
  if (!flags::ReduceSignalUsage) install(SIGQUIT, noteSignal);
}

bool startSignalDispatcher(Thread* thread) {
  return flags::ReduceSignalUsage || startServiceThread(thread, "Signal Dispatcher", [](Thread* self) {
           // The program that started this one may have left them blocked in every other thread.
           sigset_t signals;
           sigemptyset(&signals);
           for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGQUIT}) sigaddset(&signals, signal);
           pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
           dispatchSignals(self);
         });
}

// The name has no "SIG" in front.
TOSCA_EXPORT jint JVM_FindSignal(const char* name) {
  if (std::strcmp(name, "IO") == 0) return SIGIO;  // which the C library calls POLL
  for (int signal = 1; signal < NSIG; signal++) {
    const char* known = sigabbrev_np(signal);
    if (known != nullptr && std::strcmp(known, name) == 0) return signal;
  }
  return -1;
}

TOSCA_EXPORT void* JVM_RegisterSignal(jint signal, void* handler) {
  const bool isVmSignal =
      signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE || signal == SIGQUIT;
  if (isVmSignal || (isShutdownSignal(signal) && flags::ReduceSignalUsage)) return reinterpret_cast<void*>(kRefused);
  if (isShutdownSignal(signal) && handlerOf(signal) == SIG_IGN) return reinterpret_cast<void*>(SIG_IGN);  // nohup
  const bool isForJava = handler == reinterpret_cast<void*>(kJavaHandler);
  const sighandler_t earlier = install(signal, isForJava ? noteSignal : reinterpret_cast<sighandler_t>(handler));
  return earlier == noteSignal ? reinterpret_cast<void*>(kJavaHandler) : reinterpret_cast<void*>(earlier);
}

TOSCA_EXPORT jboolean JVM_RaiseSignal(jint signal) {
  if (flags::ReduceSignalUsage && (isShutdownSignal(signal) || signal == SIGQUIT)) return JNI_FALSE;
  if (isShutdownSignal(signal) && handlerOf(signal) == SIG_IGN) return JNI_FALSE;
  return raise(signal) == 0;
}

}  // namespace tosca
