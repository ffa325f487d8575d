// From a name to a class that can be used: loading (JVMS 5.3), linking (5.4) and initialisation (5.5).
//
//   core_classes.cpp     the first classes, and those without a class file
//   loading.cpp          asks a loader for a name
//   definition.cpp       makes a class from its bytes
//   class_linking.cpp    verifies it
//   initialization.cpp   runs its initialiser
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/objects/class.h"
#include "runtime/objects/loader.h"
#include "runtime/threads/thread.h"

namespace tosca {

// Those that have a Class, and so void too.
inline constexpr Type kPrimitiveTypes[] = {Type::kBoolean, Type::kChar, Type::kFloat, Type::kDouble, Type::kByte,
                                           Type::kShort,   Type::kInt,  Type::kLong,  Type::kVoid};
constexpr size_t kMostArrayDimensions = 255;
constexpr size_t kLongestNameBytes = UINT16_MAX;  // that a class file can hold

// Reserves Metaspace, and opens the JDK's image and the appended boot class path. Returns an error message, or nothing.
std::string prepareLoading(const std::string& javaHome);
// Tells the collector where the fields of java.lang.ref.Reference lie.
void describeReferencesToHeap();
// Those two, and between them makes the core and primitive classes with their mirrors. Needs the heap; runs no Java.
std::string loadCoreClasses(Thread* thread, const std::string& javaHome);

// The Loader of a java.lang.ClassLoader, made on first request; the boot loader for null. Never collects.
// Where a program can pass any number of new ones, ensureRoomForLoader() comes first.
Loader* loaderOf(Object* classLoader);
// What the loader has defined, or has already answered, for that name; or null. Makes no Loader, and never collects.
Class* findLoadedClass(Object* classLoader, std::string_view name);
// For clone(): the copy of a ClassLoader is another loader, and must not lead to the original's, which may die first.
void forgetLoaderOfCopy(Object* copy);

// `name` is in internal form, or an array descriptor. The caller keeps the loader alive. A class that does not exist
// gives ClassNotFoundException from findClass(), NoClassDefFoundError from loadClass(), and just null from
// findBootClass().
Class* findClass(Thread* thread, Loader* loader, std::string_view name);
Class* loadClass(Thread* thread, Loader* loader, std::string_view name);
Class* findBootClass(Thread* thread, std::string_view name);
// With a security manager, asks `loader` whether code of that protection domain may see the package of `type`, which
// the loader has just found. Whoever finds a class on behalf of code must ask, since a loader that already knows the
// name is not called again. A null `thread` asks nobody, and is answered false if there was someone to ask.
bool checkPackageAccess(Thread* thread, Loader* loader, Object* protectionDomain, Class* type);
// The type of a field descriptor in the class `from`, or void for "V". Checks package access.
Class* loadType(Thread* thread, Class* from, std::string_view descriptor);
// A Class[] of the same for the parameters of a method descriptor.
Array* loadParameterTypes(Thread* thread, Class* from, std::string_view descriptor);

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

// Verifies the class and its supertypes. Arrays and primitives are born linked and initialised.
bool linkClass(Thread* thread, Class* type);

bool initializeClassSlowly(Thread* thread, Class* type);
// Also true while this very thread is running the class's initialiser, when isInitialized() is still false.
inline bool initializeClass(Thread* thread, Class* type) {
  return type->isInitialized() || initializeClassSlowly(thread, type);
}

// Every class of every loader. Runs under a Mutex.
void forEachLoadedClass(FunctionRef<void(Class*)> action);

}  // namespace tosca
