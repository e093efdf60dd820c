if(NOT TARGET framegraph::opengl)
  return()
endif()

target_sources(framegraph_passes PRIVATE constants.c driver.c glsl.c program.c)
target_compile_definitions(framegraph_passes PRIVATE FGI_HAS_OPENGL)
target_include_directories(framegraph_passes SYSTEM PRIVATE ${FG_OPENGL_INCLUDE_DIR})
target_link_libraries(framegraph_passes PRIVATE framegraph::opengl)
