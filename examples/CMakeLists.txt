if(NOT TARGET framegraph::vulkan)
  message(STATUS "Skipping the examples that need the Vulkan back end")
  return()
endif()

# fg_example_test(NAME COMMAND...) runs an example that checks itself.
function(fg_example_test name)
  add_test(NAME example-${name} COMMAND ${ARGN})
  set_tests_properties(example-${name} PROPERTIES LABELS gpu)
endfunction()

# The same for a program that knows nothing of validation: the loader adds the layer.
function(fg_layered_test name)
  fg_example_test(${name} ${ARGN})
  set_tests_properties(example-${name} PROPERTIES
    ENVIRONMENT "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation;VK_LAYER_SETTINGS_PATH=${PROJECT_SOURCE_DIR}/examples"
    FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)")
endfunction()

fg_program(hello SOURCES hello.c LIBRARIES framegraph::vulkan)
fg_layered_test(hello hello)

if(NOT TARGET framegraph::passes)
  message(STATUS "Skipping the examples that need the ready-made passes")
  return()
endif()
# Without -noreset the server restarts when its last client leaves, and refuses others meanwhile.
set(in_xvfb xvfb-run -a -s "-noreset -screen 0 640x480x24")
add_subdirectory(frame_passes)
add_subdirectory(adopt)
add_subdirectory(demo)
