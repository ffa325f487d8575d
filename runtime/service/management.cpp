// The table of functions behind java.lang.management.
#include "runtime/jdk/native_entry.h"

// Null says that no version of the interface is supported, and libmanagement then throws an error that says so.
TOSCA_EXPORT void* JVM_GetManagement(jint /*version*/) { return nullptr; }
