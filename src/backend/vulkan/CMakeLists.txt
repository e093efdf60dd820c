find_package(Vulkan 1.3 QUIET)
find_package(Threads QUIET)
if(NOT Vulkan_FOUND OR NOT Threads_FOUND)
  message(STATUS "Skipping the Vulkan back end: it needs Vulkan 1.3's headers and loader")
  return()
endif()

fg_library(vulkan commands.c device.c formats.c frame.c lookup.c objects.c recorders.c open.c submit.c
                  swapchain.c transfer.c)
target_link_libraries(framegraph_vulkan PUBLIC framegraph::core Vulkan::Vulkan
                                        PRIVATE Threads::Threads)
