find_path(FG_OPENGL_INCLUDE_DIR GL/glcorearb.h)
if(NOT FG_OPENGL_INCLUDE_DIR)
  message(STATUS "Skipping the OpenGL back end: it needs the header GL/glcorearb.h")
  return()
endif()

fg_library(opengl api.c barrier.c device.c format.c frame.c framebuffer.c import.c kernel.c
           object.c pixels.c render.c spare.c support.c transfer.c view.c)
target_include_directories(framegraph_opengl SYSTEM PRIVATE ${FG_OPENGL_INCLUDE_DIR})
target_link_libraries(framegraph_opengl PUBLIC framegraph::core)

find_package(OpenGL QUIET COMPONENTS EGL)
if(NOT OPENGL_egl_LIBRARY OR NOT OPENGL_EGL_INCLUDE_DIR)
  message(STATUS "Skipping the headless OpenGL device: it needs EGL")
  return()
endif()

# The library by its path, as the target OpenGL::EGL would link desktop OpenGL too.
fg_library(opengl_egl egl.c)
target_include_directories(framegraph_opengl_egl SYSTEM PRIVATE ${FG_OPENGL_INCLUDE_DIR}
                           ${OPENGL_EGL_INCLUDE_DIR})
target_link_libraries(framegraph_opengl_egl PUBLIC framegraph::opengl PRIVATE ${OPENGL_egl_LIBRARY})
