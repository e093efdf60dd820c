if(NOT TARGET stand_ins)
  message(STATUS "Skipping the content tests: they need `framegraph run`")
  return()
endif()

add_library(test_graphs STATIC graphs.c)
target_link_libraries(test_graphs PUBLIC stand_ins test_gpu PkgConfig::CMOCKA)
set(suites bisect faults stand_ins)
foreach(suite IN LISTS suites)
  add_executable(test-content-${suite} ${suite}.c)
  target_link_libraries(test-content-${suite} PRIVATE test_graphs)
endforeach()

# llvmpipe compiles a shader for most passes, and does so much sooner if it does not optimise.
function(content_test name api)
  set(test content-${api}-${name})
  add_test(NAME ${test} COMMAND ${ARGN})
  set_tests_properties(${test} PROPERTIES ENVIRONMENT "FG_TEST_BACKEND=${api};GALLIVM_PERF=nopt")
  if(api STREQUAL vulkan)
    set_tests_properties(${test} PROPERTIES LABELS gpu)
  endif()
endfunction()

set(check framegraph run --check --validate)
file(GLOB workloads ${PROJECT_SOURCE_DIR}/workloads/*.json)

function(random_test name api first count options)
  content_test(${name} ${api} ${CMAKE_COMMAND} -DFRAMEGRAPH=$<TARGET_FILE:framegraph>
               -DGENERATOR=$<TARGET_FILE:random-graphs> -DFIRST=${first} -DCOUNT=${count}
               "-DOPTIONS=--device ${api} ${options}" -P ${CMAKE_CURRENT_SOURCE_DIR}/random.cmake)
endfunction()

set(apis)
if(TARGET framegraph::vulkan)
  list(APPEND apis vulkan)
  content_test(workloads-queues vulkan ${check} ${workloads} --scale 0.01 --queues 3)
  random_test(random vulkan 0 24 "--queues 1")
  random_test(random-queues vulkan 24 24 "--queues 3")
  random_test(random-speed vulkan 48 12 "--queues 2 --schedule speed")
endif()
if(TARGET framegraph::opengl_egl)
  list(APPEND apis opengl)
  random_test(random opengl 60 24 "--queues 1")
endif()
foreach(api IN LISTS apis)
  foreach(suite IN LISTS suites)
    content_test(${suite} ${api} test-content-${suite})
  endforeach()
  content_test(workloads ${api} ${check} --device ${api} ${workloads} --scale 0.01)
  content_test(command ${api} ${CMAKE_COMMAND} -DFRAMEGRAPH=$<TARGET_FILE:framegraph> -DAPI=${api}
               -DWORKLOAD=${PROJECT_SOURCE_DIR}/workloads/forward-1080p.json
               -P ${CMAKE_CURRENT_SOURCE_DIR}/command.cmake)
endforeach()
