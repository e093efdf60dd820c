if(NOT CMAKE_CXX_COMPILER OR MSVC)
  message(STATUS "Skipping the tests of the headers: they need GCC's or Clang's C++ compiler")
  return()
endif()
enable_language(CXX)

set(strict -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -fsyntax-only)
add_test(NAME headers-c11
         COMMAND ${CMAKE_C_COMPILER} -std=c11 ${strict} ${include_flags} -x c ${public_headers})

foreach(year IN ITEMS 17 20)
  add_test(NAME headers-c++${year}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++${year} ${strict} ${include_flags} -x c++
                   ${public_headers} ${PROJECT_SOURCE_DIR}/include/framegraph/framegraph.hpp)
  fg_test(cpp${year} SOURCES frame.cpp LIBRARIES framegraph::core)
  set_target_properties(test-cpp${year} PROPERTIES CXX_STANDARD ${year} CXX_EXTENSIONS OFF)
endforeach()
