# Each way to spoil the first case must make REPLAY fail, and say why.
file(STRINGS ${TRACES} first_case LIMIT_COUNT 1)

function(expect status message from to)
  string(REPLACE "${from}" "${to}" spoilt "${first_case}")
  file(WRITE corrupted.jsonl "${spoilt}\r\n")
  execute_process(COMMAND ${REPLAY} corrupted.jsonl RESULT_VARIABLE result
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT result EQUAL status OR NOT output MATCHES "${message}")
    message(SEND_ERROR "With '${to}' for '${from}', the status is ${result}:\n${output}")
  endif()
endfunction()

expect(0 "1 passed" "" "")
expect(1 "event .* \"onBefore:p0\"" [["onBefore:p0",]] "")
expect(1 "event .* \"before:p5\"" [["before:p5","execute:p5"]] [["execute:p5","before:p5"]])
expect(1 "other passes were updated" [["update:p8"]] [["update:p3"]])
expect(1 "trace has \"execute:p0 in t1\"" [["begin:t2"]] [["begin:t1"]])
expect(1 "trace has \"execute:c1.scene in back clearColor\"" [["clearDepth:back",]] "")
expect(1 "is \"execute:p1 in t0 clearColor\"" [["t0","clearColor":false]] [["t0","clearColor":true]])
expect(1 "no pass or camera is called \"p9\"" [=[["p4"]]=] [=[["p9"]]=])
expect(1 "format 1" [["format":1]] [["format":2]])
expect(1 "corrupted.jsonl:1: " [["steps":]] [["steps"]])
expect(1 "holds no case" "${first_case}" "")

# A second clear parts two passes. A trace that merges them all the same has one physical pass.
set(first_case [=[{"format": 1, "cameras": [], "roots": ["a", "a"],
  "passes": [{"name": "a", "kind": "render", "target": "t0", "enabled": true,
              "executeEnabled": true, "clearColor": true}],
  "steps": [{"do": "frame", "events": ["update:a", "update:a", "before:a", "begin:t0",
    "clearColor:t0", "execute:a", "after:a", "before:a", "end:t0", "begin:t0", "clearColor:t0",
    "execute:a", "end:t0", "after:a"]}]}]=])
expect(0 "1 passed" "" "")
expect(1 "2 physical render passes, and the trace has 1" [["end:t0", "begin:t0",]] "")
