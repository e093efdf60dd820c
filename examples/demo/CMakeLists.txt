pkg_check_modules(DEMO QUIET IMPORTED_TARGET assimp cglm glfw3 libpng popt stb)
if(NOT DEMO_FOUND OR NOT TARGET framegraph::opengl_egl OR NOT TARGET framegraph::inspect)
  message(STATUS "Skipping the demo: it needs every part, assimp, cglm, GLFW, libpng, popt and stb")
  return()
endif()

fg_program(demo
  SOURCES assets.c complain.c environment.c main.c meshes.c model.c picture.c scene.c screen.c
          shapes.c stage.c summary.c textures.c view.c window.c
  LIBRARIES framegraph::passes framegraph::vulkan framegraph::opengl_egl framegraph::inspect
            PkgConfig::DEMO m)
fg_add_shaders(demo shaders/mesh.vert shaders/gbuffer.frag shaders/cutout.frag shaders/glass.frag
               shaders/lighting.frag shaders/sky.frag shaders/reflections.frag shaders/haze.frag
               shaders/focus.frag shaders/blur_environment.comp)

set(check ${CMAKE_CURRENT_SOURCE_DIR}/test.sh $<TARGET_FILE:demo>)
add_test(NAME example-demo-errors COMMAND ${check} errors)
fg_example_test(demo-scene ${check} scene)
fg_example_test(demo-model ${check} model)
foreach(device IN ITEMS vulkan opengl)
  fg_example_test(demo-window-${device} ${in_xvfb} ${check} window ${device})
  set_tests_properties(example-demo-window-${device} PROPERTIES RESOURCE_LOCK xvfb)
endforeach()
