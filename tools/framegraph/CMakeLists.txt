if(TARGET framegraph::inspect)
  pkg_check_modules(POPT QUIET IMPORTED_TARGET popt)
  pkg_check_modules(JANSSON QUIET IMPORTED_TARGET jansson)
endif()
if(NOT POPT_FOUND)
  message(STATUS "Skipping the framegraph command: it needs framegraph::inspect and popt")
  return()
endif()

fg_program(framegraph
  SOURCES main.c command.c terminal.c plan.c plan_json.c explain.c diff.c report.c bench.c
  LIBRARIES framegraph::inspect PkgConfig::POPT PkgConfig::JANSSON)
target_include_directories(framegraph PRIVATE ${PROJECT_SOURCE_DIR}/src .)
target_compile_definitions(framegraph PRIVATE FRAMEGRAPH_VERSION="${PROJECT_VERSION}")

find_file(CALLGRIND_HEADER valgrind/callgrind.h)
if(CALLGRIND_HEADER)
  target_compile_definitions(framegraph PRIVATE WITH_CALLGRIND)
endif()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/run/CMakeLists.txt)
  add_subdirectory(run)
endif()
