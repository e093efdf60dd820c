pkg_check_modules(JANSSON QUIET IMPORTED_TARGET jansson>=2.11)
if(NOT JANSSON_FOUND)
  message(STATUS "Skipping replay-traces: it needs jansson")
  return()
endif()

fg_program(replay-traces SOURCES compare.c main.c scene.c LIBRARIES framegraph::core
           PkgConfig::JANSSON)
