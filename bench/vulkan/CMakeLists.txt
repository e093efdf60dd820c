find_package(Threads QUIET)
if(NOT TARGET framegraph::vulkan OR NOT FG_GLSLANG OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(STATUS "Skipping the Vulkan benchmark: it needs Linux, framegraph::vulkan and glslang")
  return()
endif()

fg_program(bench-vulkan LIBRARIES framegraph::vulkan Threads::Threads
  SOURCES barriers.c main.c queues.c recording.c rig.c ${PROJECT_SOURCE_DIR}/tests/support/pool.c)
target_include_directories(bench-vulkan PRIVATE ${PROJECT_SOURCE_DIR}/tests)
fg_add_shaders(bench-vulkan churn.comp cover.frag cover.vert)
