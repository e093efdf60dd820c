include(${PROJECT_SOURCE_DIR}/cmake/Shaders.cmake)
pkg_check_modules(SPIRV_CROSS QUIET IMPORTED_TARGET GLOBAL spirv-cross-c-shared)
find_path(FG_CGLM_INCLUDE cglm/cglm.h)
if(NOT FG_GLSLANG OR NOT SPIRV_CROSS_FOUND OR NOT FG_CGLM_INCLUDE)
  message(STATUS "Skipping the ready-made passes: they need glslang, SPIRV-Cross and cglm")
  return()
endif()

fg_library(passes bind.c call.c programs.c reflect.c
           ready/blur.c ready/compose.c ready/copy.c ready/inner.c ready/ready.c ready/scene.c
           ready/shader.c ready/shadow.c ready/ssao.c ready/taa.c ready/view.c)
target_link_libraries(framegraph_passes PUBLIC framegraph::core
                      PRIVATE PkgConfig::SPIRV_CROSS $<$<BOOL:${UNIX}>:m>)
target_include_directories(framegraph_passes SYSTEM PRIVATE ${FG_CGLM_INCLUDE})
file(GLOB shaders CONFIGURE_DEPENDS shaders/*.vert shaders/*.frag shaders/*.comp)
fg_add_shaders(framegraph_passes ${shaders})

if(TARGET framegraph::vulkan)
  target_sources(framegraph_passes PRIVATE vulkan/descriptors.c vulkan/driver.c vulkan/pipeline.c)
  target_compile_definitions(framegraph_passes PRIVATE FGI_HAS_VULKAN)
  target_link_libraries(framegraph_passes PRIVATE framegraph::vulkan)
endif()
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/opengl/CMakeLists.txt)
  add_subdirectory(opengl)
endif()
