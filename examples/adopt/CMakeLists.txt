pkg_check_modules(ADOPT QUIET IMPORTED_TARGET glfw3 vulkan)
if(NOT ADOPT_FOUND)
  message(STATUS "Skipping the adoption example: it needs GLFW and the Vulkan loader")
  return()
endif()

fg_program(adopt SOURCES main.c post.c
           LIBRARIES framegraph::passes framegraph::vulkan PkgConfig::ADOPT)
fg_add_shaders(adopt triangle.vert triangle.frag)
fg_layered_test(adopt ${in_xvfb} $<TARGET_FILE:adopt> 8)
set_tests_properties(example-adopt PROPERTIES RESOURCE_LOCK xvfb)
