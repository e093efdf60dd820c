if(NOT TARGET framegraph::vulkan OR NOT TARGET framegraph::opengl OR NOT CMAKE_CXX_COMPILER OR MSVC)
  message(STATUS "Skipping the code in the docs: it needs both back ends, and GCC or Clang")
  return()
endif()

set(prelude ${public_headers})
list(TRANSFORM prelude REPLACE ".+" "#include \"\\0\"\n")
list(JOIN prelude "" prelude)
file(CONFIGURE OUTPUT prelude.h CONTENT "${prelude}")

function(fg_docs_test name)
  add_test(NAME ${name}
           COMMAND ${CMAKE_COMMAND} -Dc=${CMAKE_C_COMPILER} -Dcpp=${CMAKE_CXX_COMPILER}
                   "-DFLAGS=${include_flags}" "-DPAGES=${ARGN}"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/compile.cmake)
endfunction()

fg_docs_test(docs ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
fg_docs_test(docs-mistaken ${CMAKE_CURRENT_SOURCE_DIR}/mistaken.md)
set_tests_properties(docs-mistaken PROPERTIES
                     PASS_REGULAR_EXPRESSION "mistaken.md:13:.*fg_finnish.*1 passed, 1 failed")
