# libFuzzer comes with Clang. The `fuzz` preset also lets it see the library's branches.
if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang OR NOT CMAKE_C_FLAGS MATCHES "sanitize=address"
   OR NOT TARGET framegraph::inspect)
  return()
endif()

foreach(name IN ITEMS api file)
  fg_program(fuzz-${name} SOURCES ${name}.c harness.c LIBRARIES framegraph::inspect)
  target_compile_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endforeach()

# Without the values of comparisons, which hold addresses, a seed gives the same run each time.
set(quick -seed=1 -use_cmp=0 -len_control=0)
add_test(NAME fuzz-api COMMAND fuzz-api ${quick} -runs=5000 -max_len=600)
add_test(NAME fuzz-file COMMAND fuzz-file ${quick} -runs=5000
         -seed_inputs=${CMAKE_CURRENT_SOURCE_DIR}/seed.json)
