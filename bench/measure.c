// Runs a command, and prints its seconds and its peak memory in KiB. A child's peak starts from that of the
// process that spawned it, so the benchmark, which is large, cannot measure this itself.
#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc < 2) errx(2, "usage: bench_measure PROGRAM [ARGUMENT...]");
    struct timespec start, stop;
    struct rusage usage;
    pid_t child;
    int status;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (posix_spawn(&child, argv[1], NULL, NULL, argv + 1, environ) != 0) errx(1, "cannot run %s", argv[1]);
    if (wait4(child, &status, 0, &usage) < 0 || status != 0) errx(1, "%s failed", argv[1]);
    clock_gettime(CLOCK_MONOTONIC, &stop);
    double seconds = (double)(stop.tv_sec - start.tv_sec) + 1e-9 * (double)(stop.tv_nsec - start.tv_nsec);
    printf("%.6f %ld\n", seconds, usage.ru_maxrss);
}
