add_library(test_random_graph STATIC ../support/random_graph.c ../support/random_graph_rules.c
            ../support/random_graph_scene.c)
target_include_directories(test_random_graph PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_random_graph PUBLIC framegraph::core)

if(NOT TARGET framegraph::inspect)
  message(STATUS "Skipping the property tests: they need framegraph::inspect")
  return()
endif()

fg_program(random-graphs SOURCES write_graphs.c LIBRARIES test_random_graph framegraph::inspect)

fg_program(property-search SOURCES search.c shrink.c trial.c
           LIBRARIES test_random_graph framegraph::inspect)
add_test(NAME properties COMMAND property-search 0 4000)
# Rare cases: an early read beside a partial write of another pass, and a pool with tile memory.
foreach(seed IN ITEMS 235455 526190 455084)
  add_test(NAME properties-${seed} COMMAND property-search ${seed} 1)
endforeach()

fg_test(mistakes SOURCES mistakes.c LIBRARIES test_random_graph framegraph::inspect)
fg_test(planted SOURCES planted.c forgery.c LIBRARIES framegraph::inspect)
fg_test(mutants SOURCES mutants.c forgery.c LIBRARIES test_random_graph framegraph::inspect)
