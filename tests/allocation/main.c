// Fails kcc's allocations one by one. A status must come back, nothing may leak, and the same call must then
// succeed. Run it in the build folder.
//   test_allocation [--every] GROUP [SCENARIO]
// By default it fails one allocation for each distinct call stack, and with --every all of them.
#include "support/file.h"
#include "tests/allocation/sweep.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const Scenario *group_find(const char *name) {
    static const struct {
        const char *name;
        const Scenario *scenarios;
    } groups[] = {{"compiles", compile_scenarios},
                  {"devices", device_scenarios},
                  {"launches", launch_scenarios},
                  {"tuning", tuning_scenarios}};
    for (size_t i = 0; name && i < COUNT_OF(groups); i++)
        if (strcmp(groups[i].name, name) == 0) return groups[i].scenarios;
    errx(2, "usage: test_allocation [--every] compiles|devices|launches|tuning [SCENARIO]");
}

int main(int argc, char **argv) {
    bool fails_every = argc > 1 && strcmp(argv[1], "--every") == 0;
    char **names = argv + 1 + fails_every;
    const Scenario *scenario = group_find(names[0]);
    char cache[] = P_tmpdir "/kcc-allocation-XXXXXX";
    if (!mkdtemp(cache)) err(1, "%s", cache);
    setenv("KCC_CACHE_DIR", cache, true);
    // A GPU starts slowly unless its context is still there.
    KCC_SCOPED(device) keeper = NULL;
    if (kcc_device_open(NULL, &keeper) != KCC_OK) errx(1, "%s", kcc_last_error());

    int swept = 0;
    for (; scenario->name; scenario++) {
        if (names[1] && strcmp(names[1], scenario->name) != 0) continue;
        setenv("KCC_TUNE", "off", true);
        unsetenv("KCC_CACHE_MB");
        long runs = sweep(scenario, fails_every ? COVER_EVERY : COVER_NEW_STACKS);
        printf("%-20s %6ld runs\n", scenario->name, runs);
        (void)fflush(stdout);
        swept++;
    }
    folder_remove(cache);
    if (!swept) errx(2, "%s has no scenario %s", names[0], names[1]);
    return 0;
}
