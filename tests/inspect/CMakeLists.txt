if(NOT TARGET framegraph::inspect)
  message(STATUS "Skipping the inspection tests: they need framegraph::inspect")
  return()
endif()

add_library(test_inspect STATIC fixture.c)
target_include_directories(test_inspect PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_inspect PUBLIC framegraph::inspect PkgConfig::CMOCKA)
target_compile_definitions(test_inspect PUBLIC WORKLOADS="${PROJECT_SOURCE_DIR}/workloads/")

foreach(suite IN ITEMS file reasons capture workloads)
  fg_test(inspect-${suite} SOURCES ${suite}.c LIBRARIES test_inspect)
endforeach()
fg_test(inspect-round-trip SOURCES round_trip.c LIBRARIES test_inspect test_random_graph)

if(TARGET framegraph::vulkan)
  pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
  fg_test(inspect-contents SOURCES contents.c LIBRARIES test_inspect test_gpu PkgConfig::PNG
          LABELS gpu)
endif()

# The first python3 on the path need not be the one that the system's packages are for.
function(fg_python_test name imports)
  foreach(python IN ITEMS python3 /usr/bin/python3)
    execute_process(COMMAND ${python} -c "import ${imports}" RESULT_VARIABLE failed ERROR_QUIET)
    if(NOT failed)
      add_test(NAME inspect-${name} COMMAND ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py)
      set_property(TEST inspect-${name} PROPERTY ENVIRONMENT
                   FRAMEGRAPH_PROGRAMS=$<TARGET_FILE_DIR:framegraph> ${ARGN})
      return()
    endif()
  endforeach()
  message(STATUS "Skipping inspect-${name}: it needs Python with ${imports}")
endfunction()

if(NOT TARGET framegraph)
  return()
endif()
fg_python_test(command json)

find_program(DOT dot)
find_program(CHROMEDRIVER chromedriver)
if(DOT AND CHROMEDRIVER)
  fg_python_test(reports selenium DOT=${DOT} CHROMEDRIVER=${CHROMEDRIVER})
else()
  message(STATUS "Skipping inspect-reports: it needs Graphviz, and Chromium with its driver")
endif()
