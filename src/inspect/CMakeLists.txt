if(PKG_CONFIG_FOUND)
  pkg_check_modules(JANSSON QUIET IMPORTED_TARGET jansson>=2.11)
  pkg_check_modules(PNG QUIET IMPORTED_TARGET libpng>=1.6)
endif()
if(NOT JANSSON_FOUND OR NOT PNG_FOUND)
  message(STATUS "Skipping framegraph::inspect: it needs jansson and libpng")
  return()
endif()

fg_library(inspect
  common.c
  file/frame.c file/load.c file/read_capture.c file/read_passes.c file/read_resources.c
  file/reader.c)
target_link_libraries(framegraph_inspect PUBLIC framegraph::core
                      PRIVATE PkgConfig::JANSSON PkgConfig::PNG)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/check/CMakeLists.txt)
  add_subdirectory(check)
endif()
