find_library(FG_OPENGL_LIBRARY OpenGL)
if(NOT TARGET framegraph::opengl_egl OR NOT FG_OPENGL_LIBRARY)
  message(STATUS "Skipping the OpenGL benchmark: it needs the headless device and libOpenGL")
  return()
endif()

fg_program(bench-opengl SOURCES by_hand.c main.c LIBRARIES framegraph::opengl_egl
           ${FG_OPENGL_LIBRARY})
