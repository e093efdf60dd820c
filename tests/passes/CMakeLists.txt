if(NOT TARGET framegraph::passes)
  message(STATUS "Skipping the tests of the ready-made passes: they need framegraph::passes")
  return()
endif()

add_executable(test-passes main.c compose.c copies.c effects.c pictures.c programs.c scenes.c
               shaders.c shadows.c temporal.c world.c)
target_link_libraries(test-passes PRIVATE framegraph::passes test_gpu test_pool PkgConfig::CMOCKA m)
target_include_directories(test-passes SYSTEM PRIVATE ${FG_CGLM_INCLUDE})
file(GLOB shaders CONFIGURE_DEPENDS shaders/*)
fg_add_shaders(test-passes ${shaders})

# Poison shows any texel that a pass promised to write and did not.
function(add_passes_run backend)
  add_test(NAME passes-${backend} COMMAND test-passes)
  set_tests_properties(passes-${backend} PROPERTIES LABELS "${ARGN}"
                       ENVIRONMENT "FG_TEST_BACKEND=${backend};FRAMEGRAPH_DEBUG=poison")
endfunction()

if(TARGET framegraph::vulkan)
  add_passes_run(vulkan gpu)
  fg_test(passes-memory SOURCES memory.c LIBRARIES framegraph::passes test_gpu LABELS gpu)
  fg_add_shaders(test-passes-memory shaders/mirror.frag shaders/tally.comp)
endif()
if(TARGET framegraph::opengl_egl)
  add_passes_run(opengl)
  add_passes_run(opengl-es)
endif()
