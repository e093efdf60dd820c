if(NOT TARGET framegraph::vulkan OR NOT TARGET framegraph::passes)
  message(STATUS "Skipping the Vulkan tests: they need framegraph::vulkan and framegraph::passes")
  return()
endif()

fg_program(layer-canary SOURCES canary.c LIBRARIES framegraph::vulkan)

add_library(test_spy STATIC spy.c engine.c)
target_link_libraries(test_spy PUBLIC test_kit framegraph::vulkan)

fg_test(vulkan-engine SOURCES engine_test.c LIBRARIES test_spy LABELS gpu)
fg_test(vulkan-faults SOURCES faults_test.c LIBRARIES test_spy test_pool LABELS gpu)

pkg_check_modules(GLFW QUIET IMPORTED_TARGET glfw3)
find_program(FG_XVFB_RUN xvfb-run)
if(NOT GLFW_FOUND OR NOT FG_XVFB_RUN)
  message(STATUS "Skipping the swapchain test: it needs GLFW and xvfb-run")
  return()
endif()
add_executable(test-vulkan-swapchain swapchain_test.c)
target_link_libraries(test-vulkan-swapchain PRIVATE test_spy PkgConfig::GLFW)
# Without -noreset the server restarts after each window, and refuses the next meanwhile.
add_test(NAME vulkan-swapchain COMMAND ${FG_XVFB_RUN} -a -s "-noreset -screen 0 640x480x24"
                                       $<TARGET_FILE:test-vulkan-swapchain>)
set_tests_properties(vulkan-swapchain PROPERTIES LABELS gpu RESOURCE_LOCK xvfb)
