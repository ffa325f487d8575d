// Modules and packages that the VM treats in a way of their own.
#pragma once

#include "runtime/library/rows.h"

namespace tosca::library {

JDK_MODULE(kBaseModule, "java.base", kAll);
JDK_MODULE(kAgentModule, "jdk.management.agent", kAll);
JDK_MODULE(kCompilerModule, "jdk.compiler", kAll);
JDK_MODULE(kJavadocModule, "jdk.javadoc", kAll);

// The name of each of the JDK's modules starts with one of these.
JDK_NAME(kStandardModulePrefix, "java.", k17To25);
JDK_NAME(kOtherModulePrefix, "jdk.", k17To25);

// How the names of its classes start. That is all there is to go by in another VM's stack trace.
inline constexpr std::string_view kOwnPackagePrefixes[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};

// What `jlink --add-options` adds to the base module.
JDK_NAME(kOptionsFile, "jdk/internal/vm/options", k17To25);

JDK_PACKAGE(kLanguagePackage, "java/lang/", kAll);
JDK_PACKAGE(kInvokePackage, "java/lang/invoke/", kAll);
JDK_PACKAGE(kInvokeSupportPackage, "sun/invoke/", kAll);
JDK_PACKAGE(kReflectionSupportPackage, "jdk/internal/reflect/", kAll);
JDK_PACKAGE(kAtomicPackage, "java/util/concurrent/atomic/", kAll);
JDK_PACKAGE(kForeignPackage, "jdk/internal/foreign/", k21To25);
JDK_PACKAGE(kLayoutPackage, "jdk/internal/foreign/layout/", k21To25);
JDK_PACKAGE(kZipPackage, "java/util/zip/", kAll);  // its natives neither block nor call Java in a critical section

// Only the JDK may define such a class, so the name means the same in every loader.
constexpr bool isReservedName(std::string_view className) { return className.starts_with("java/"); }
constexpr bool isReservedPackage(std::string_view package) { return package == "java" || isReservedName(package); }

// Whether the library leaves the final instance fields of this class alone once they are set. CallSite is an exception.
constexpr bool keepsFinalFields(std::string_view className) {
  const std::string_view package = className.substr(0, className.rfind('/') + 1);
  return package == kLanguagePackage || package == kInvokePackage || package == kInvokeSupportPackage ||
         package == kReflectionSupportPackage || package == kForeignPackage || package == kLayoutPackage ||
         className.starts_with("java/util/Optional") ||
         (package == kAtomicPackage && className.find("FieldUpdater$") != std::string_view::npos);
}

}  // namespace tosca::library
