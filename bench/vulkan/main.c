/* The Vulkan back end beside its baselines. docs/gpu-performance.md explains each measurement. */
#include "rig.h"

#include <stdio.h>

int main(void)
{
    if (!open_rig())
        return 0;
    printf("Vulkan on %s, best of %d\n", fg_device_name(bench.device), bench.repeats);
    measure_recording();
    if (bench.software) {
        puts("\nThreads, barriers and queues are measured only on a real GPU.");
    } else {
        measure_threads();
        measure_barriers();
        measure_queues();
    }
    close_rig();
    return fflush(stdout) != 0;
}
