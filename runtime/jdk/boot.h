// Starting and ending Java. The class library starts itself, in three phases that the VM calls (System.initPhase1 to
// 3), once the VM has made the few things that Java code cannot make for itself: the first strings, classes and thread.
#pragma once

#include <string>
#include <string_view>

#include "runtime/objects/loader.h"
#include "runtime/threads/thread.h"

namespace tosca {

// Takes an attached thread and loaded core classes to a VM that can run main(), or ends the process.
void bootJava(Thread* thread, const std::string& home);

// Its steps, in order. A snapshot stands in for the second and the fourth.
void openLibrary(const std::string& home);
void initializeFirstClasses(Thread* thread);
void startSystem(Thread* thread);  // properties, the standard streams and signals
void startModules(Thread* thread);
void finishBoot(Thread* thread);  // the security manager, the system class loader and the observers

// After a snapshot, what is left of startModules(): --add-reads, --add-exports, --add-opens and --enable-native-access,
// which add edges to a module graph but no module.
void applyModuleOptions(Thread* thread);

// Fails the initialisation if an exception is pending or a step has not succeeded.
void checkBoot(Thread* thread, bool succeeded = true);

// Prints "Error occurred during initialization of VM" and the message, and ends the process with status 1.
[[noreturn]] void failInitialization(std::string_view message);

constexpr const char* kVmName = "Tosca 64-Bit Server VM";
const char* executionMode();  // "mixed mode", for one
int32_t activeProcessorCount();
const std::string& javaHome();
// Of the class path. Until the boot has ended, the boot loader.
Loader* systemLoader();

// For DestroyJavaVM: waits for the other non-daemon threads, runs the shutdown hooks and tells the observers.
void shutDownJava(Thread* thread);

// From here on only the calling thread runs Java, so that the destructors of native libraries meet no caller.
void stopWorldForGood(Thread* thread);

// Tells the observers and ends the process, without running shutdown hooks. `thread` is running.
[[noreturn]] void haltVm(Thread* thread, int status);

}  // namespace tosca
