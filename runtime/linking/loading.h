// From a name to a class that can be used: loading (JVMS 5.3), linking (5.4) and initialisation (5.5).
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/objects/class.h"
#include "runtime/objects/loader.h"
#include "runtime/threads/thread.h"

namespace tosca {

// Reserves Metaspace, and opens the JDK's image and the appended boot class path. Returns an error message, or nothing.
std::string prepareLoading(const std::string& javaHome);
// Tells the collector where the fields of java.lang.ref.Reference lie.
void describeReferencesToHeap();
// Those two, and between them makes the core and primitive classes with their mirrors. Needs the heap; runs no Java.
std::string loadCoreClasses(Thread* thread, const std::string& javaHome);

// The Loader of a java.lang.ClassLoader, made on first request; the boot loader for null. Never collects.
Loader* loaderOf(Object* classLoader);
// For clone(): the copy of a ClassLoader is another loader, and must not lead to the original's, which may die first.
void forgetLoaderOfCopy(Object* copy);

// `name` is in internal form, or an array descriptor. The caller keeps the loader alive. A class that does not exist
// gives ClassNotFoundException from findClass(), NoClassDefFoundError from loadClass(), and just null from
// findBootClass().
Class* findClass(Thread* thread, Loader* loader, std::string_view name);
Class* loadClass(Thread* thread, Loader* loader, std::string_view name);
Class* findBootClass(Thread* thread, std::string_view name);
// With a security manager, asks `loader` whether the protection domain of `caller` may see the package of `type`, which
// the loader has just found. Resolution does this itself; Class.forName must. A null `thread` asks nobody, and is
// answered false if there was someone to ask.
bool checkPackageAccess(Thread* thread, Loader* loader, const Class* caller, Class* type);
// The type of a field descriptor, or void for "V".
Class* loadType(Thread* thread, Loader* loader, std::string_view descriptor);

// Fails only for want of memory, and for void or a 256th dimension, which callers check first.
Class* arrayClassOf(Thread* thread, Class* component);

struct ClassDefinition {
  std::string_view name;           // may be empty
  std::span<const uint8_t> bytes;  // are copied
  Loader* loader = nullptr;
  Object* protectionDomain = nullptr;
  const char* source = nullptr;  // for -verbose:class
  // For Lookup.defineHiddenClass:
  bool isHidden = false;
  bool isStrong = false;      // lives as long as its loader
  bool isPrivileged = false;  // its VM annotations count
  Class* nestHost = nullptr;
  Object* classData = nullptr;
};
// The caller must put the mirror of a weak hidden class in a root before anything can collect.
Class* defineClass(Thread* thread, const ClassDefinition& definition);

// Verifies the class and its supertypes.
bool linkClass(Thread* thread, Class* type);

bool initializeClassSlowly(Thread* thread, Class* type);
// Also true while this very thread is running the class's initialiser, when isInitialized() is still false.
inline bool initializeClass(Thread* thread, Class* type) {
  return type->isInitialized() || initializeClassSlowly(thread, type);
}

// Every class of every loader. Runs under a Mutex.
void forEachLoadedClass(FunctionRef<void(Class*)> action);

}  // namespace tosca
