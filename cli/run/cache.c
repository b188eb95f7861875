// `kcc cache info` and `kcc cache clear`.
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/run/report.h"

int command_cache(int argc, char **argv) {
    bool clear = argc == 2 && strcmp(argv[1], "clear") == 0;
    if (!clear && (argc != 2 || strcmp(argv[1], "info") != 0))
        report_misuse(NULL, "expected 'kcc cache info' or 'kcc cache clear'");

    kcc_cache_info info;
    report_status(NULL, kcc_cache_describe(&info));
    double megabytes = (double)info.bytes / (1 << 20);
    if (clear) {
        report_status(NULL, kcc_cache_clear());
        printf("removed %zu entries (%.1f MiB) from %s\n", info.entries, megabytes, info.path);
    } else {
        printf("folder   %s\nentries  %zu\nsize     %.1f MiB of %zu MiB\n", info.path, info.entries,
               megabytes, info.limit_bytes >> 20);
    }
    return 0;
}
