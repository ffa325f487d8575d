# A JNI library with its Java driver, and a program that embeds the VM.
add_library(jni_natives MODULE EXCLUDE_FROM_ALL library/natives.cpp)
add_executable(jni_host EXCLUDE_FROM_ALL host/host.cpp)
target_link_libraries(jni_natives PRIVATE tosca_jni)
target_link_libraries(jni_host PRIVATE tosca_jni)

set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
add_custom_command(OUTPUT ${classes}/JniTest.class
  COMMAND ${TOSCA_JDK_HOME}/bin/javac -encoding UTF-8 -d ${classes} JniTest.java Guest.java
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} DEPENDS JniTest.java Guest.java)
add_custom_target(jni_tests DEPENDS image jni_natives jni_host ${classes}/JniTest.class)
add_dependencies(tests jni_tests)

function(tosca_jni_test name)
  add_test(NAME jni/${name} COMMAND ${TOSCA_IMAGE}/bin/tosca ${ARGN} -cp ${classes} JniTest $<TARGET_FILE:jni_natives>)
  set_tests_properties(jni/${name} PROPERTIES TIMEOUT 120)
endfunction()
tosca_jni_test(default)
tosca_jni_test(interpreted -Xint)
tosca_jni_test(compiled -Xcomp)
tosca_jni_test(collecting -XX:CollectEvery=101 -XX:+VerifyHeap)

add_test(NAME jni/host COMMAND jni_host $<TARGET_FILE:jvm> ${classes})
set_tests_properties(jni/host PROPERTIES TIMEOUT 120)
