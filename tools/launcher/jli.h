// The entry points of the JDK's launcher library, libjli. The JDK installs no header for them.
#pragma once

#include <jni.h>

#include <cstddef>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

struct JliList {
  char** elements;
  size_t size;
  size_t capacity;
};

JliList* JLI_List_new(size_t capacity);
void JLI_List_add(JliList* list, char* element);
void JLI_InitArgProcessing(jboolean isTool, jboolean disableArgumentFiles);
jboolean JLI_AddArgsFromEnvVar(JliList* arguments, const char* variable);
// The arguments that an @file stands for, or null if `argument` stands for itself.
JliList* JLI_PreprocessArg(const char* argument, jboolean expandSourceOption);
// Where the main class, jar or source file stood among the arguments preprocessed so far; 0 for a tool.
int JLI_GetAppArgIndex();
int JLI_Launch(int argc, char** argv, int toolArgc, const char** toolArgv, int classPathCount, const char** classPath,
               const char* fullVersion, const char* dotVersion, const char* programName, const char* launcherName,
               jboolean isTool, jboolean expandWildcards, jboolean isWindowed, jint ergonomics);
}
// NOLINTEND(readability-identifier-naming)
