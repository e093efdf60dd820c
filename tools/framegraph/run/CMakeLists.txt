# glslang's package names these two without finding them.
find_package(Threads QUIET)
find_package(SPIRV-Tools-opt CONFIG QUIET)
find_package(glslang CONFIG QUIET)
if(NOT glslang_FOUND OR NOT TARGET framegraph::passes
   OR NOT (TARGET framegraph::vulkan OR TARGET framegraph::opengl_egl))
  message(STATUS "Skipping `framegraph run`: it needs glslang, framegraph::passes and a GPU back end")
  return()
endif()

# The stand-in passes, which the tests use too.
add_library(stand_ins STATIC basics.c copies.c helpers.c programs.c runner.c script.c shaders.c
            shapes.c stand_in.c writer.c)
fg_strict(stand_ins)
target_include_directories(stand_ins PUBLIC .. PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(stand_ins PUBLIC framegraph::inspect
                      PRIVATE framegraph::passes glslang::SPIRV glslang::glslang
                              glslang::glslang-default-resource-limits stdc++ m)

target_sources(framegraph PRIVATE run.c)
target_link_libraries(framegraph PRIVATE stand_ins)
target_compile_definitions(framegraph PRIVATE WITH_RUN)
if(TARGET framegraph::vulkan)
  target_link_libraries(framegraph PRIVATE framegraph::vulkan)
  target_compile_definitions(framegraph PRIVATE WITH_VULKAN)
endif()
if(TARGET framegraph::opengl_egl)
  target_link_libraries(framegraph PRIVATE framegraph::opengl_egl)
  target_compile_definitions(framegraph PRIVATE WITH_OPENGL)
endif()
