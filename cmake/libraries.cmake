# The libraries inside the VM. Each shared library that libjvm.so needs adds to every start, so those that can be are
# linked in.
find_package(zydis REQUIRED)

find_path(TOSCA_FMT_INCLUDE fmt/format-inl.h REQUIRED)
add_library(tosca_fmt STATIC cmake/fmt_library.cpp)
target_include_directories(tosca_fmt SYSTEM PUBLIC ${TOSCA_FMT_INCLUDE})
target_compile_definitions(tosca_fmt PUBLIC "FMT_STATIC_THOUSANDS_SEPARATOR=','") # or it drags in C++ locales

# Debian's libasmjit.a was not compiled for shared libraries: it reaches `stderr` in a way that only works for a
# symbol of our own. So a copy of it gets one.
find_library(TOSCA_ASMJIT libasmjit.a REQUIRED)
add_custom_command(
  OUTPUT libasmjit_shareable.a
  COMMAND ${CMAKE_OBJCOPY} --redefine-sym stderr=asmjitStderr ${TOSCA_ASMJIT} libasmjit_shareable.a
  DEPENDS ${TOSCA_ASMJIT}
  VERBATIM)
add_library(tosca_asmjit_stderr STATIC cmake/asmjit_stderr.cpp libasmjit_shareable.a)
add_library(tosca_asmjit INTERFACE)
target_compile_definitions(tosca_asmjit INTERFACE ASMJIT_STATIC)
target_link_libraries(tosca_asmjit INTERFACE ${PROJECT_BINARY_DIR}/libasmjit_shareable.a tosca_asmjit_stderr)

# Only the assembly that interp/shared/intrinsics/openssl.h declares is taken from the archive; openssl.cpp says why
# one call is diverted.
find_library(TOSCA_LIBCRYPTO libcrypto.a REQUIRED)
add_library(tosca_openssl INTERFACE)
target_link_libraries(tosca_openssl INTERFACE ${TOSCA_LIBCRYPTO})
target_link_options(tosca_openssl INTERFACE LINKER:--wrap=OPENSSL_cpuid_setup)

find_path(TOSCA_HIGHWAY_INCLUDE hwy/contrib/sort/vqsort-inl.h REQUIRED)
add_library(tosca_highway INTERFACE)
target_include_directories(tosca_highway SYSTEM INTERFACE ${TOSCA_HIGHWAY_INCLUDE})

# Otherwise GCC copies Highway 1.0's tables to the stack at each use, and a sort takes five times as long; and it moves
# a few keys with an instruction that is slow to start.
set_property(SOURCE interp/shared/intrinsics/vector_sort.cpp PROPERTY COMPILE_OPTIONS -fmerge-all-constants -fno-builtin-memcpy)
# -O3 vectorises its loops. GCC 12 crashes in the other pass when it makes the checked build.
set_property(SOURCE interp/shared/intrinsics/sorting.cpp PROPERTY COMPILE_OPTIONS -O3 -fno-ipa-cp)
