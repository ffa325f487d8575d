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
