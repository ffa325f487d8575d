# Sources are found by folder, so adding a file needs no change here.
#   ninja -C build image     the VM and its launcher
#   ninja -C build           that and the lab
#   ninja -C build tests     all that ctest needs (or one part: gc_test)
#   ninja -C build benchmarks
cmake_minimum_required(VERSION 3.25)
project(Tosca VERSION 0.2.0 DESCRIPTION "A small, fast Java virtual machine for research and teaching" LANGUAGES CXX)

option(TOSCA_WERROR "Treat warnings as errors" OFF)

include(cmake/compiler.cmake)
include(cmake/jdk.cmake)
include(cmake/libraries.cmake)
include(cmake/parts.cmake)

tosca_part(gc SOURCES gc)
tosca_part(base SOURCES runtime/library runtime/base runtime/command_line LINKS tosca_fmt)
tosca_part(classfile SOURCES runtime/classfile LINKS tosca_base)
tosca_part(runtime SOURCES runtime LINKS tosca_classfile tosca_gc tosca_jni PRECOMPILES <fmt/core.h>)
tosca_part(interp SOURCES interp LINKS tosca_runtime tosca_asmjit Zydis::Zydis tosca_openssl tosca_highway
           PRECOMPILES <asmjit/x86.h>)
tosca_part(jit SOURCES jit LINKS tosca_interp PRECOMPILES <asmjit/x86.h> <fmt/core.h>)
target_compile_options(tosca_jit PRIVATE -Werror=switch) # a stage must handle every op of jit/graph/ops.def

include(cmake/image.cmake)
include(cmake/snapshot.cmake)
include(cmake/lab.cmake)
include(cmake/tests.cmake)
include(cmake/java_tests.cmake)
add_subdirectory(tests/jni)
add_subdirectory(tests/agents)
include(cmake/install.cmake)
