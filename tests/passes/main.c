#include "pictures.h"

int main(int count, char **arguments)
{
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    int (*const groups[])(void) = {test_programs, test_shaders, test_copies,   test_scenes,
                                   test_shadows,  test_effects, test_temporal, test_compose};
    int failed = 0;
    for (size_t i = 0; i < COUNT(groups); i++)
        failed |= groups[i]();
    return failed;
}
