# cmake -DPAGE=folder -DOUTPUT=header -P embed.cmake
# Puts each file that report.html names as /*@FILE@*/ into it, and writes what comes before and after
# /*@frame@*/ as two C arrays.
file(READ ${PAGE}/report.html page)
string(REGEX MATCHALL "/\\*@[a-z]+\\.[a-z]+@\\*/" marks "${page}")
foreach(mark IN LISTS marks)
  string(REGEX MATCH "[a-z]+\\.[a-z]+" name ${mark})
  file(READ ${PAGE}/${name} part)
  string(REPLACE ${mark} "${part}" page "${page}")
endforeach()

set(frame "/*@frame@*/")
string(LENGTH ${frame} length)
string(FIND "${page}" ${frame} start)
math(EXPR end "${start} + ${length}")
string(SUBSTRING "${page}" 0 ${start} head)
string(SUBSTRING "${page}" ${end} -1 tail)

set(header "")
foreach(half IN ITEMS head tail)
  string(HEX "${${half}}" digits)
  string(REGEX REPLACE "(..)" "0x\\1,\n" bytes ${digits})
  string(APPEND header "static const unsigned char page_${half}[] = {\n${bytes}};\n")
endforeach()
file(WRITE ${OUTPUT} "${header}")
