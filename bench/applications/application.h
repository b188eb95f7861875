// What the applications share: their one argument, and the lines that they print for `bench applications`.
#pragma once

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

// Tiny sizes are for tests, and for machines without a GPU.
static inline bool wants_tiny(int argc, char **argv) {
    if (argc > 2 || (argc == 2 && strcmp(argv[1], "tiny") != 0)) errx(2, "usage: %s [tiny]", argv[0]);
    return argc == 2;
}

static inline double clock_milliseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

static inline void report_time(const char *phase, double milliseconds) {
    printf("time of %s: %.1f ms\n", phase, milliseconds);
}

// A number that depends on all the results, by which runs are compared.
static inline void report_checksum(double checksum) { printf("checksum: %.17g\n", checksum); }
