if(TARGET framegraph::inspect)
  fg_program(generate-frame SOURCES generate/main.c generate/renderer.c generate/shapes.c
             LIBRARIES framegraph::inspect)
endif()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
