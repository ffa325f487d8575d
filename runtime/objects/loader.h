// The VM's side of a class loader: the memory of the classes that it defined, the references that those classes hold
// into the heap, and the names that it has resolved. All of it goes at once when the `keeper` object dies.
#pragma once

#include <string_view>

#include "gc/object.h"
#include "runtime/base/arena.h"
#include "runtime/base/function_ref.h"
#include "runtime/base/java_type.h"

namespace tosca {

struct Class;

class Loader {
 public:
  static Loader* boot();

  // The java.lang.ClassLoader; null for the boot loader. A weak hidden class's Loader answers for its lookup's loader.
  Object* object() const;
  // The Loader whose names and packages this one uses: itself, unless it belongs to a weak hidden class.
  Loader* host() const;
  // What keeps the classes alive: the ClassLoader, or the weak hidden class's mirror. Null if they never unload.
  Object* keeper() const;

  // Zeroed Metaspace that lives as long as the loader. Any thread may call it, and it never collects. It may overdraw
  // -XX:MaxMetaspaceSize, which is enforced when a class is defined.
  void* allocate(size_t bytes);

  // A slot below 2 GB that follows `object` and keeps it alive as long as the loader lives. Never collects. Change the
  // slot only through setRoot(), since young collections skip the slots that are known to be old.
  Object** addRoot(Object* object);
  void setRoot(Object** slot, Object* object);

  // The class that this loader defined, or has been asked for and delegated; else null. Never loads or collects.
  Class* findClass(std::string_view name) const;
  // The classes that it defined, array and hidden classes too.
  void forEachClass(FunctionRef<void(Class*)> action) const;

  // True from the collection that found its keeper dead until its memory is freed.
  bool isUnloading() const;
};

}  // namespace tosca
