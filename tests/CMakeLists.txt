pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(STATUS "Skipping the tests: they need cmocka")
  return()
endif()

add_custom_target(threads-tests)

# fg_test(NAME SOURCES... LIBRARIES... [LABELS...]) makes the cmocka program test-NAME and runs it.
# Those labelled `gpu` run under each validation layer, and `threads` under ThreadSanitizer too.
function(fg_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES;LABELS" ${ARGN})
  add_executable(test-${name} ${arg_SOURCES})
  target_include_directories(test-${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test-${name} PRIVATE PkgConfig::CMOCKA ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}")
  if(threads IN_LIST arg_LABELS)
    add_dependencies(threads-tests test-${name})
  endif()
endfunction()

# The C headers whose own includes are at hand, for the tests that call a compiler themselves.
file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/framegraph/*.h)
set(include_flags -I${PROJECT_SOURCE_DIR}/include)
if(TARGET framegraph::vulkan)
  list(APPEND include_flags -I${Vulkan_INCLUDE_DIR})
else()
  list(FILTER public_headers EXCLUDE REGEX "/vulkan[^/]*$")
endif()
include(CheckLanguage)
check_language(CXX)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
