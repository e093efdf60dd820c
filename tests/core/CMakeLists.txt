add_library(core-fixture STATIC fixture/device.c fixture/events.c fixture/frames.c fixture/main.c
            fixture/plans.c)
target_include_directories(core-fixture PUBLIC . ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(core-fixture PUBLIC framegraph::core PkgConfig::CMOCKA)

fg_test(core LIBRARIES core-fixture
        SOURCES barriers.c builder.c cache.c cameras.c errors.c frame_passes.c merging.c options.c
                order.c pitfalls.c queues.c resources.c transfers.c)
fg_test(core-faults SOURCES faults.c LIBRARIES core-fixture)
fg_test(core-limits SOURCES limits.c LIBRARIES core-fixture)

find_package(Threads REQUIRED)
fg_test(core-threads SOURCES threads.c LIBRARIES core-fixture Threads::Threads LABELS threads)
