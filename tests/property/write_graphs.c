/* random-graphs FOLDER FIRST COUNT [FEATURES]: writes seeds out as FOLDER/SEED.json. */
#include "support/random_graph.h"

#include <framegraph/inspect.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static fg_result write_graph(const char *folder, uint64_t seed, uint32_t features, fg_error *error)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%" PRIu64 ".json", folder, seed);
    random_graph graph;
    random_generate(&graph, seed, features);
    fg_device *device = fg_create_null_device(&graph.device);
    random_scene scene = {.graph = fg_create_graph(device, error)};
    if (scene.graph) {
        random_declare(&scene, &graph);
        fg_save_graph_file(scene.graph, path, error);
    }
    fg_destroy_graph(scene.graph);
    fg_destroy_device(device);
    return error->code;
}

int main(int argc, char **argv)
{
    if (argc < 4 || argc > 5) {
        fputs("Usage: random-graphs FOLDER FIRST COUNT [FEATURES]\n"
              "FEATURES is a sum of random_feature bits. Without it the graphs suit any GPU.\n",
              stderr);
        return 2;
    }
    uint64_t first = strtoull(argv[2], NULL, 0), count = strtoull(argv[3], NULL, 0);
    uint32_t features = argc == 5 ? (uint32_t)strtoul(argv[4], NULL, 0) : RANDOM_GPU;
    for (uint64_t seed = first; seed - first < count; seed++) {
        fg_error error = {0};
        if (write_graph(argv[1], seed, features, &error) != FG_OK) {
            fprintf(stderr, "Seed %" PRIu64 ": %s\n", seed, error.message);
            return 1;
        }
    }
    return 0;
}
