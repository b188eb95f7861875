// Measured commands run under bench_measure, which answers through a pipe.
#include "bench/process.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/system.h"

enum { RUNS = 3 };

bool commands_run(const Command *commands, size_t count) {
    size_t width = (size_t)system_cores();
    pid_t children[width];
    bool succeeded = true;
    fflush(stdout);
    for (size_t i = 0; i < count + width; i++) {
        pid_t *child = &children[i % width];
        int status;
        if (i >= width) succeeded &= waitpid(*child, &status, 0) > 0 && status == 0;
        if (i >= count) continue;
        char *const *words = (char *const *)commands[i].words;
        if (posix_spawnp(child, words[0], NULL, NULL, words, environ) != 0)
            errx(1, "cannot run %s", words[0]);
    }
    return succeeded;
}

void process_read(const char *const command[], char *output, size_t size) {
    int ends[2], status;
    pid_t child;
    posix_spawn_file_actions_t actions;
    if (pipe(ends) != 0) err(1, "pipe");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ) != 0 ||
        waitpid(child, &status, 0) < 0 || status != 0)
        errx(1, "cannot measure %s", command[1]);
    posix_spawn_file_actions_destroy(&actions);

    close(ends[1]);
    ssize_t length = read(ends[0], output, size - 1);
    if (length < 0) err(1, "pipe");
    output[length] = 0;
    close(ends[0]);
}

Cost process_run(const char *const command[]) {
    char answer[64], *rest;
    process_read(command, answer, sizeof answer);
    double seconds = strtod(answer, &rest);
    return (Cost){1e3 * seconds, strtod(rest, NULL) / 1024};
}

Cost process_measure(Bench *bench, const char *const command[]) {
    size_t count = 0;
    while (command[count]) count++;
    const char **measured = arena_array(&bench->arena, const char *, count + 2);
    measured[0] = bench_path(bench, "bin/bench_measure");
    memcpy(measured + 1, command, count * sizeof *command);

    double times[RUNS], sizes[RUNS];
    for (int i = 0; i < RUNS; i++) {
        Cost cost = process_run(measured);
        times[i] = cost.milliseconds;
        sizes[i] = cost.megabytes;
    }
    return (Cost){bench_median(times, RUNS), bench_median(sizes, RUNS)};
}
