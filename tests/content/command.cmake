# What `framegraph run` prints and returns. Needs FRAMEGRAPH, API and WORKLOAD.
function(expect status pattern)
  execute_process(COMMAND ${FRAMEGRAPH} run ${ARGN} RESULT_VARIABLE result
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT result EQUAL status OR NOT output MATCHES "${pattern}")
    message(SEND_ERROR "run ${ARGN}: wanted ${status} and \"${pattern}\", got ${result}:\n${output}")
  endif()
endfunction()

set(small --device ${API} --scale 0.05 --frames 2)
set(figure " +[0-9]+\\.[0-9]+")
expect(0 "planned${figure}${figure}${figure}${figure} +13 .*plain${figure}"
       ${WORKLOAD} ${small} --plain)
expect(1 "missing.json.*equal to the plain run in 2 outputs|2 outputs.*missing.json"
       missing.json ${WORKLOAD} ${small} --check)
expect(1 "budget" ${WORKLOAD} ${small} --check --budget 256)
expect(2 "FILE" --check)
expect(2 "--scale" ${WORKLOAD} --scale 0)
expect(2 "--scale" ${WORKLOAD} --scale nan)
expect(2 "--frames" ${WORKLOAD} --frames 0)
expect(2 "vulkan, opengl" ${WORKLOAD} --device metal)
expect(2 "--queues" ${WORKLOAD} --queues 4)
