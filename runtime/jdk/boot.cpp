#include "runtime/jdk/boot.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "runtime/base/flags.h"
#include "runtime/base/options.h"
#include "runtime/base/output.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/jni/environment.h"
#include "runtime/jdk/math_natives.h"
#include "runtime/jdk/native_binding.h"
#include "runtime/linking/backtrace.h"
#include "runtime/linking/calls.h"
#include "runtime/linking/exceptions.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/throwables.h"
#include "runtime/memory/strings.h"
#include "runtime/objects/access.h"
#include "runtime/objects/known.h"
#include "runtime/threads/observer.h"
#include "runtime/threads/stack_walk.h"
#include "runtime/threads/thread_details.h"

namespace tosca {
namespace {

const std::string* homeFolder = nullptr;
Loader* applicationLoader = nullptr;
std::atomic<bool> isExiting = false;

constinit KnownMethod initPhase1{"java/lang/System", "initPhase1", "()V"};
constinit KnownMethod initPhase2{"java/lang/System", "initPhase2", "(ZZ)I"};
constinit KnownMethod initPhase3{"java/lang/System", "initPhase3", "()V"};
constinit KnownField<Object*> systemClassLoader{"java/lang/ClassLoader", "scl"};
constinit KnownClass shutdownClass{"java/lang/Shutdown"};
constinit KnownMethod runShutdownHooks{"java/lang/Shutdown", "shutdown", "()V"};

[[noreturn]] void abandonBoot() {
  std::fflush(stdout);
  if (!isExiting.exchange(true)) {
    for (Observer* observer : observers()) observer->vmExiting();
  }
  if (options().abortHook != nullptr) options().abortHook();
  std::exit(1);
}

// Without running Java, which may not be able to print yet.
std::string describeFailure(Object* throwable) {
  constexpr int kMostCauses = 16;  // they may form a cycle
  std::string text;
  for (int depth = 0; throwable != nullptr && depth < kMostCauses; depth++) {
    text += (depth == 0 ? "" : "\nCaused by: ") + classOf(throwable)->externalName();
    if (Object* message = throwables::message(throwable)) text += ": " + toUtf8(message);
    for (BacktraceEntry entry : entriesOf(throwables::backtrace(throwable))) {
      const Method* method = entry.method();
      text += fmt::format("\n\tat {}, bci {}", method->externalName(), classFileBci(method, entry.bci));
    }
    throwable = throwables::cause(throwable);
  }
  return text;
}

Class* initialize(Thread* thread, const char* name) {
  Class* type = KnownClass(name).initialize(thread);
  checkBoot(thread);
  return type;
}

// The class's initialiser zeroes these, so that javac does not fold them, and Unsafe's then copies them.
void describeMachineToUnsafe(Thread* thread) {
  constexpr const char* kConstants = "jdk/internal/misc/UnsafeConstants";
  Object* statics = initialize(thread, kConstants)->mirror();
  KnownField<int32_t>(kConstants, "ADDRESS_SIZE0").set(statics, sizeof(void*));
  KnownField<int32_t>(kConstants, "PAGE_SIZE").set(statics, kPageBytes);
  KnownField<bool>(kConstants, "UNALIGNED_ACCESS").set(statics, true);
}

void startManagementAgent(Thread* thread) {
  Class* agent = loadClass(thread, systemLoader(), "jdk/internal/agent/Agent");
  checkBoot(thread, agent != nullptr && initializeClass(thread, agent));
  callMethod(thread, agent->findDeclaredMethod("startAgent", "()V"), {});
  checkBoot(thread);
}

void announceExit(Thread* thread) {
  if (isExiting.exchange(true)) {
    becomeSafe(thread);
    for (;;) pause();  // another thread is ending the process
  }
  for (Observer* observer : observers()) observer->vmExiting();
}

// The JDK's own libraries have no destructors, and threads wait in them for input that may never come.
bool isInProgramsLibrary(Thread* thread) {
  const JavaWalker top(thread);
  return !top.done() && top.method()->kind == MethodKind::kNative && top.method()->holder->loader != Loader::boot() &&
         thread->details->status == ThreadStatus::kRunnable && !isWaitingToRun(thread);
}

}  // namespace

void failInitialization(std::string_view message) {
  printTo(stdout, fmt::format("Error occurred during initialization of VM\n{}\n", message));
  abandonBoot();
}

const std::string& javaHome() { return *homeFolder; }
Loader* systemLoader() { return applicationLoader != nullptr ? applicationLoader : Loader::boot(); }

void checkBoot(Thread* thread, bool succeeded) {
  if (thread->hasException()) failInitialization(describeFailure(thread->takeException()));
  if (!succeeded) failInitialization("Not enough memory or threads to start");
}

void bootJava(Thread* thread, const std::string& home) {
  openLibrary(home);
  initializeFirstClasses(thread);
  startSystem(thread);
  startModules(thread);
  finishBoot(thread);
}

void openLibrary(const std::string& home) {
  homeFolder = new std::string(home);
  jni::fillFunctionTable();
  if (std::string error = openJavaLibrary(home); !error.empty()) failInitialization(error);
}

// Only what the library takes for granted. All else, java.lang.invoke too, is initialised if and when it is used.
void initializeFirstClasses(Thread* thread) {
  checkBoot(thread, replaceMathMethods(thread));
  initialize(thread, "java/lang/String");
  describeMachineToUnsafe(thread);
  initialize(thread, "java/lang/System");
  initialize(thread, "java/lang/Class");
  checkBoot(thread, createMainThread(thread));
  // ReflectionFactory copies, once, a shared secret that this class sets.
  initialize(thread, "java/lang/reflect/AccessibleObject");
  // This starts the Reference Handler and the Finalizer. Started later, they would inherit the class loader and the
  // permissions of whichever thread came first.
  initialize(thread, "java/lang/ref/Finalizer");
}

void startSystem(Thread* thread) {
  initPhase1.call(thread);
  checkBoot(thread);
  checkBoot(thread, prepareExceptions(thread));
  checkBoot(thread, startSignalDispatcher(thread));
}

void startModules(Thread* thread) {
  int32_t status = initPhase2.call(thread, {false, false}).asInt();  // it reports its own errors
  checkBoot(thread);
  if (status != 0) abandonBoot();
}

void applyModuleOptions(Thread* thread) {
  constexpr const char* kBootstrap = "jdk/internal/module/ModuleBootstrap";
  KnownMethod steps[] = {{kBootstrap, "addExtraReads", "(Ljava/lang/ModuleLayer;)V"},
                         {kBootstrap, "addExtraExportsAndOpens", "(Ljava/lang/ModuleLayer;)Z"},
                         {kBootstrap, "addEnableNativeAccess", "(Ljava/lang/ModuleLayer;)V"}};
  KnownMethod bootLayer("java/lang/ModuleLayer", "boot", "()Ljava/lang/ModuleLayer;");
  const Handle<> layer(thread, bootLayer.call(thread).asObject());
  for (KnownMethod& step : steps) {
    if (!thread->hasException()) step.call(thread, {layer.get()});
  }
  if (!thread->hasException()) return;
  // The report of initPhase2.
  const Handle<> failure(thread, thread->takeException());
  Object* heading = newString(thread, "Error occurred during initialization of boot layer");
  checkBoot(thread);
  KnownMethod("java/lang/System", "logInitException", "(ZZLjava/lang/String;Ljava/lang/Throwable;)V")
      .call(thread, {false, false, heading, failure.get()});
  abandonBoot();
}

void finishBoot(Thread* thread) {
  initPhase3.call(thread);
  checkBoot(thread);
  Object* classLoaderStatics = initialize(thread, "java/lang/ClassLoader")->mirror();
  applicationLoader = loaderOf(systemClassLoader.get(classLoaderStatics));

  for (Observer* observer : observers()) {
    observer->vmStarted(thread);
    checkBoot(thread);
  }
  if (options().startManagementAgent) startManagementAgent(thread);
}

void shutDownJava(Thread* thread) {
  thread->takeException();
  waitUntilLastNonDaemon(thread);
  // Registering a hook initialises the class, so most programs have no need of it.
  const Class* shutdown = shutdownClass.peek();
  if (shutdown != nullptr && shutdown->state >= ClassState::kInitializing) runShutdownHooks.call(thread);
  thread->takeException();
  announceExit(thread);
}

void stopWorldForGood(Thread* thread) {
  static_cast<void>(new StoppedWorld(thread));  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks)
  // The compiler has stopped too, so an exit handler that calls Java must not wait for it.
  flags::BackgroundCompilation = flags::UseInterpreter = true;
  // A thread in native code stops only when it returns, and it may be blocked there.
  constexpr int64_t kPatienceMillis = 300;
  const Deadline deadline = Deadline::afterMillis(kPatienceMillis);
  forEachThread([&](Thread* other) {
    while (other != thread && isInProgramsLibrary(other) && !deadline.hasPassed()) {
      thread->details->event.wait(Deadline::afterMillis(1));
    }
  });
}

void haltVm(Thread* thread, int status) {
  announceExit(thread);
  stopWorldForGood(thread);
  becomeSafe(thread);  // exit handlers may use JNI
  if (options().exitHook != nullptr) options().exitHook(status);
  std::exit(status);
}

}  // namespace tosca
