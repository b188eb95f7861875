// `kcc cache info` and `kcc cache clear`.
#include "cli/subcommands.h"

#include <kcc.h>
#include <stdio.h>
#include <string.h>

int command_cache(int count, char **arguments) {
    bool clears = count == 2 && strcmp(arguments[1], "clear") == 0;
    if (!clears && (count != 2 || strcmp(arguments[1], "info") != 0))
        return command_misuse("expected 'kcc cache info' or 'kcc cache clear'");
    kcc_cache_info info;
    if (kcc_cache_describe(&info) || (clears && kcc_cache_clear()))
        return command_fail("%s", kcc_last_error());
    double mebibytes = (double)info.bytes / (1 << 20);
    if (clears)
        printf("removed %zu entries (%.1f MiB) from %s\n", info.entries, mebibytes, info.path);
    else
        printf("folder   %s\nentries  %zu\nsize     %.1f MiB of %zu MiB\n", info.path, info.entries,
               mebibytes, info.limit_bytes >> 20);
    return 0;
}
