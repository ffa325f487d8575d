# tosca_embed(TARGET FOLDER FUNCTION) puts the files of a folder into a program. The program declares
#   namespace tosca { std::string_view FUNCTION(std::string_view fileName); }
# which gives a file's bytes, or nothing if there is no such file.
function(tosca_embed target folder function)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*)
  set(data "")
  set(lookups "")
  foreach(file IN LISTS files)
    file(RELATIVE_PATH name ${folder} ${file})
    string(MAKE_C_IDENTIFIER "${function}_${name}" symbol)
    string(APPEND data "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${file}\"\n${symbol}_end:\n.popsection)\");\n"
                       "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND lookups "  if (fileName == \"${name}\") return {${symbol}, ${symbol}_end};\n")
  endforeach()
  set(source ${PROJECT_BINARY_DIR}/${target}_embedded.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <string_view>
@data@
namespace tosca {
std::string_view @function@(std::string_view fileName) {
@lookups@  return fileName.substr(0, 0);
}
}  // namespace tosca
]])
  add_library(${target} STATIC ${source})
  set_property(SOURCE ${source} PROPERTY OBJECT_DEPENDS ${files})
  set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER "") # ccache cannot see what .incbin reads
endfunction()
