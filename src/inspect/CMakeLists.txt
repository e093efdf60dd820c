if(PKG_CONFIG_FOUND)
  pkg_check_modules(JANSSON QUIET IMPORTED_TARGET jansson>=2.11)
  pkg_check_modules(PNG QUIET IMPORTED_TARGET libpng>=1.6)
endif()
if(NOT JANSSON_FOUND OR NOT PNG_FOUND)
  message(STATUS "Skipping framegraph::inspect: it needs jansson and libpng")
  return()
endif()

set(page ${CMAKE_CURRENT_SOURCE_DIR}/report/page)
set(page_header ${CMAKE_CURRENT_BINARY_DIR}/report_page.h)
set(embed ${CMAKE_CURRENT_SOURCE_DIR}/report/embed.cmake)
file(GLOB page_files CONFIGURE_DEPENDS ${page}/*)
add_custom_command(OUTPUT ${page_header} DEPENDS ${page_files} ${embed}
                   COMMAND ${CMAKE_COMMAND} -DPAGE=${page} -DOUTPUT=${page_header} -P ${embed})

fg_library(inspect
  common.c bisect.c
  file/frame.c file/load.c file/read_capture.c file/read_passes.c file/read_resources.c
  file/reader.c file/save.c
  explain/answer.c explain/history.c explain/merges.c explain/passes.c explain/resources.c
  report/dot.c report/html.c report/report.c report/trace.c ${page_header}
  capture/capture.c capture/environment.c capture/inspector.c capture/picture.c capture/shots.c)
target_include_directories(framegraph_inspect PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(framegraph_inspect PUBLIC framegraph::core
                      PRIVATE PkgConfig::JANSSON PkgConfig::PNG $<$<BOOL:${UNIX}>:m>)

add_subdirectory(check)
