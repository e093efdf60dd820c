# How each library and program of the project is built.

include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  enable_testing()
endif()

find_package(PkgConfig QUIET)

# C11, with the strict warnings that all source but the tests must pass.
function(fg_strict target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
  if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wshadow
                           $<$<BOOL:${FG_WERROR}>:-Werror>)
  endif()
endfunction()

# fg_library(PART SOURCES...) makes framegraph_PART, known to users as framegraph::PART.
function(fg_library part)
  set(target framegraph_${part})
  add_library(${target} ${ARGN})
  add_library(framegraph::${part} ALIAS ${target})
  fg_strict(${target})
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden EXPORT_NAME ${part}
                        POSITION_INDEPENDENT_CODE ON DEFINE_SYMBOL FG_EXPORTING
                        VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT FG_INSTALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON) # built once something links it
  endif()
  set_property(GLOBAL APPEND PROPERTY FG_PARTS ${part})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             PRIVATE ${PROJECT_SOURCE_DIR}/src)
endfunction()

# fg_program(NAME SOURCES... LIBRARIES...) makes a tool, an example or a benchmark.
function(fg_program name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  fg_strict(${name})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
endfunction()
