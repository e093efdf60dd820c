# Checks COUNT random graphs from the seed FIRST. Needs FRAMEGRAPH, GENERATOR and OPTIONS too.
execute_process(COMMAND ${GENERATOR} . ${FIRST} ${COUNT} COMMAND_ERROR_IS_FATAL ANY)
math(EXPR last "${FIRST} + ${COUNT} - 1")
foreach(seed RANGE ${FIRST} ${last})
  list(APPEND files ${seed}.json)
endforeach()
separate_arguments(OPTIONS)
execute_process(COMMAND ${FRAMEGRAPH} run ${files} --check --validate ${OPTIONS}
                RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE errors)

# A device may refuse a few graphs, for the limits that its back end's manual states.
set(limit "[^\n]*(lavapipe before Mesa 24|OpenGL draws into one slice)[^\n]*\n")
string(REGEX REPLACE "${limit}" "" faults "${errors}")
string(REGEX MATCHALL "\n" refusals "${errors}")
string(REGEX MATCHALL "equal to the plain run" equal "${output}")
list(LENGTH refusals refused)
list(LENGTH equal compared)
math(EXPR missing "${COUNT} - ${compared} - ${refused}")
math(EXPR most "${COUNT} / 4")
message("${compared} equal to the plain run, ${refused} refused\n${errors}")
if(faults OR missing OR refused GREATER most OR NOT (status EQUAL 0 OR (refused AND status EQUAL 1)))
  message(FATAL_ERROR "The check failed, with the status ${status}")
endif()
