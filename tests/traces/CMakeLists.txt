if(NOT TARGET replay-traces)
  return()
endif()

set(traces ${CMAKE_CURRENT_SOURCE_DIR}/traces.jsonl)
add_test(NAME traces COMMAND replay-traces ${traces})
add_test(NAME traces-corrupted
         COMMAND ${CMAKE_COMMAND} -DREPLAY=$<TARGET_FILE:replay-traces> -DTRACES=${traces}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/corrupt.cmake)
