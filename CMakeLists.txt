cmake_minimum_required(VERSION 3.21)
project(framegraph VERSION 0.1.0 DESCRIPTION "A frame graph for Vulkan and OpenGL" LANGUAGES C)

include(cmake/Parts.cmake)

add_subdirectory(src)
foreach(folder IN ITEMS src/backend/vulkan src/backend/opengl src/passes src/inspect
                        tools examples bench tests)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
