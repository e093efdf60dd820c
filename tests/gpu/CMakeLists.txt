if(NOT TARGET framegraph::passes)
  message(STATUS "Skipping the GPU suite: it needs framegraph::passes")
  return()
endif()

add_library(test_kit STATIC kit.c)
target_link_libraries(test_kit PUBLIC test_gpu framegraph::passes PkgConfig::CMOCKA)
fg_add_shaders(test_kit shaders/add.comp shaders/array.frag shaders/brighten.comp
  shaders/cube.frag shaders/flat.frag shaders/flat.vert shaders/mesh.vert shaders/sample.frag
  shaders/samples.comp shaders/uniform.frag shaders/volume.frag)

add_executable(test-gpu main.c execution.c lasting.c pitfalls.c resources.c targets.c transfers.c)
target_link_libraries(test-gpu PRIVATE test_kit test_pool)

function(add_gpu_run name)
  add_test(NAME gpu-${name} COMMAND test-gpu)
  set_tests_properties(gpu-${name} PROPERTIES LABELS gpu ENVIRONMENT "${ARGN}")
endfunction()

if(TARGET framegraph::vulkan)
  add_gpu_run(vulkan FG_TEST_BACKEND=vulkan)
  add_gpu_run(vulkan-queues FG_TEST_BACKEND=vulkan-queues)
  add_gpu_run(vulkan-queues-poisoned FG_TEST_BACKEND=vulkan-queues FRAMEGRAPH_DEBUG=poison)
endif()
if(TARGET framegraph::opengl_egl)
  add_gpu_run(opengl FG_TEST_BACKEND=opengl)
  add_gpu_run(opengl-es-poisoned FG_TEST_BACKEND=opengl-es FRAMEGRAPH_DEBUG=poison)
endif()
