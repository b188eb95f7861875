// kcc devices: a table of what kernels can run on.
#include "cli/subcommands.h"

#include <kcc.h>
#include <stdio.h>

enum { MAX_DEVICES = 64 };

int command_devices(int count, char **arguments) {
    if (count > 1) return command_misuse("'kcc devices' takes no arguments, but got '%s'", arguments[1]);
    kcc_device_info devices[MAX_DEVICES];
    size_t found = 0;
    if (kcc_device_list(devices, MAX_DEVICES, &found)) return command_fail("%s", kcc_last_error());
    printf("%-8s %-7s %10s %10s %13s  %s\n", "device", "arch", "processors", "memory", "block shared",
           "name");
    for (size_t i = 0; i < found && i < MAX_DEVICES; i++) {
        const kcc_device_info *device = &devices[i];
        char arch[16] = "-";
        if (device->is_gpu) (void)snprintf(arch, sizeof arch, "sm_%d", device->arch);
        printf("%-8s %-7s %10d %6.1f GiB %9zu KiB  %s\n", device->id, arch, device->processors,
               (double)device->memory_bytes / (1 << 30), device->max_shared_bytes >> 10, device->name);
    }
    return 0;
}
