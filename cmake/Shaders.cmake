# fg_add_shaders(TARGET FILES...) compiles GLSL files to SPIR-V when TARGET is built. For blur.frag,
# its sources can then include "blur.frag.h", which defines the fg_spirv `blur_frag`.

include_guard(GLOBAL)

find_program(FG_GLSLANG NAMES glslang glslangValidator)

function(fg_add_shaders target)
  if(NOT FG_GLSLANG)
    message(FATAL_ERROR "${target} has shaders: install glslang, or set FG_GLSLANG to its path")
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}-shaders)
  foreach(file IN LISTS ARGN)
    get_filename_component(source ${file} ABSOLUTE)
    get_filename_component(name ${file} NAME)
    string(MAKE_C_IDENTIFIER ${name} symbol)
    set(words ${folder}/${name}.inc)
    file(CONFIGURE OUTPUT ${folder}/${name}.h @ONLY CONTENT [[
#pragma once
#include <framegraph/program.h>
static const uint32_t @symbol@_words[] = {
#include "@name@.inc"
};
static const fg_spirv @symbol@ = {@symbol@_words, sizeof @symbol@_words};
]])
    add_custom_command(OUTPUT ${words} DEPENDS ${source} DEPFILE ${words}.d VERBATIM
      COMMAND ${FG_GLSLANG} -V --quiet -x --depfile ${words}.d -o ${words} ${source}
      COMMENT "Compiling shader ${name}")
    target_sources(${target} PRIVATE ${words})
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
