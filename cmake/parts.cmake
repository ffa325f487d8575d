# tosca_part(NAME SOURCES folder SEES folders... LINKS targets...) makes the static library tosca_NAME from the .cpp
# files under a folder that no earlier part has taken. Its include path is a folder of links to the top-level folders
# that it SEES, so an include against the direction of the dependencies does not compile.
function(tosca_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" SOURCES "SEES;LINKS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${part_SOURCES}/*.cpp)
  list(REMOVE_ITEM sources "" ${tosca_taken_sources})
  set(tosca_taken_sources ${tosca_taken_sources} ${sources} PARENT_SCOPE)

  list(GET part_SEES -1 top)
  set(view ${PROJECT_BINARY_DIR}/sees/${top})
  file(MAKE_DIRECTORY ${view})
  foreach(folder IN LISTS part_SEES)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  endforeach()

  add_library(tosca_${name} STATIC ${sources})
  target_include_directories(tosca_${name} PRIVATE ${view})
  target_compile_definitions(tosca_${name} PUBLIC TOSCA_VERSION="${PROJECT_VERSION}")
  target_link_libraries(tosca_${name} PUBLIC ${part_LINKS})
  set_property(TARGET tosca_${name} PROPERTY OPTIMIZE_DEPENDENCIES ON)
endfunction()
