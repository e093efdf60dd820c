# Installs each part that was built, with a CMake package and a pkg-config file. Both take a part's
# dependencies from what it links, and both find their prefix from their own place.

include(CMakePackageConfigHelpers)

# pkg-config's name for each imported target that a part may link.
set(module_of_Vulkan::Vulkan vulkan)
set(module_of_PkgConfig::JANSSON jansson)
set(module_of_PkgConfig::PNG libpng)
set(module_of_PkgConfig::SPIRV_CROSS spirv-cross-c-shared)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/framegraph)
set(generated ${PROJECT_BINARY_DIR}/package)
if(APPLE)
  set(origin @loader_path)
else()
  set(origin $ORIGIN)
endif()

# Sets `needs` to the targets that a user of the part must have, and `flags` to its other libraries.
function(fg_dependencies part)
  get_target_property(public framegraph_${part} INTERFACE_LINK_LIBRARIES)
  get_target_property(private framegraph_${part} LINK_LIBRARIES)
  list(FILTER private INCLUDE REGEX "^framegraph::")
  set(needs "")
  set(flags "")
  foreach(item IN LISTS public private)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item ${item})
    if(item MATCHES "^[A-Za-z]+::")
      list(APPEND needs ${item})
    elseif(NOT item MATCHES "^::@|-NOTFOUND$")
      list(APPEND flags "$<$<BOOL:${item}>:$<$<NOT:$<BOOL:$<FILTER:${item},INCLUDE,/>>>:-l>${item}>")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES needs)
  set(needs ${needs} PARENT_SCOPE)
  set(flags ${flags} PARENT_SCOPE)
endfunction()

function(fg_install_pkg_config part needs flags)
  set(requires "")
  foreach(need IN LISTS needs)
    if(need MATCHES "^framegraph::(.*)")
      string(APPEND requires " framegraph-${CMAKE_MATCH_1}")
    elseif(need STREQUAL Threads::Threads)
      list(APPEND flags -pthread)
    elseif(DEFINED module_of_${need})
      string(APPEND requires " ${module_of_${need}}")
    else()
      message(FATAL_ERROR "framegraph::${part} links ${need}: name its module in Install.cmake")
    endif()
  endforeach()
  list(JOIN flags " " flags)
  file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(GENERATE OUTPUT ${generated}/framegraph-${part}.pc CONTENT "\
libdir=\${pcfiledir}/..
includedir=\${libdir}/${headers}

Name: framegraph-${part}
Description: ${PROJECT_DESCRIPTION} (${part})
Version: ${PROJECT_VERSION}
Requires:${requires}
Cflags: -I\${includedir}
Libs: -L\${libdir} -lframegraph_${part} ${flags}
")
  install(FILES ${generated}/framegraph-${part}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

get_property(parts GLOBAL PROPERTY FG_PARTS)
set(package_parts "")
foreach(part IN LISTS parts)
  set_target_properties(framegraph_${part} PROPERTIES INSTALL_RPATH ${origin})
  install(TARGETS framegraph_${part} EXPORT framegraph-${part}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT framegraph-${part} NAMESPACE framegraph:: FILE targets.cmake
          DESTINATION ${package_folder}/${part})
  fg_dependencies(${part})
  fg_install_pkg_config(${part} "${needs}" "${flags}")
  foreach(need IN LISTS needs)
    if(need MATCHES "^PkgConfig::(.*)")
      string(APPEND package_parts "_framegraph_module(${CMAKE_MATCH_1} ${module_of_${need}})\n")
    elseif(NOT need MATCHES "^framegraph::" AND need MATCHES "^([^:]*)::")
      string(APPEND package_parts "find_package(${CMAKE_MATCH_1} QUIET)\n")
    endif()
  endforeach()
  list(JOIN needs " " needs)
  string(APPEND package_parts "_framegraph_part(${part} ${needs})\n")
endforeach()

configure_file(cmake/framegraph-config.cmake.in ${generated}/framegraph-config.cmake @ONLY)
write_basic_package_version_file(${generated}/framegraph-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/framegraph-config.cmake ${generated}/framegraph-config-version.cmake
              cmake/Shaders.cmake DESTINATION ${package_folder})
install(DIRECTORY include/framegraph TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

if(TARGET framegraph)
  file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(framegraph PROPERTIES INSTALL_RPATH ${origin}/${libraries})
  install(TARGETS framegraph)
endif()
