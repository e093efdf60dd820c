# The CMakeLists.txt of a user's project, which .ci/package lays out beside a copy of hello.c.
cmake_minimum_required(VERSION 3.21)
project(hello C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(framegraph GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(framegraph)
else()
  find_package(framegraph 0.1 REQUIRED COMPONENTS core vulkan opengl passes inspect)
  # It names every function of the API, so it links only if each part brings what it needs.
  add_executable(everything everything.c)
  target_link_libraries(everything PRIVATE framegraph::vulkan framegraph::opengl_egl
                        framegraph::passes framegraph::inspect)
endif()

add_executable(hello hello.c)
target_link_libraries(hello PRIVATE framegraph::vulkan)
