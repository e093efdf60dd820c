/* One suite for every back end; see support/gpu.h. An argument picks tests by a pattern. */
#include "suite.h"

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return test_resources() + test_targets() + test_transfers() + test_lasting() +
           test_execution() + test_pitfalls();
}
