// The kcc command's start and end: its memory, and a check that all it printed was written.
#include "cli/subcommands.h"

#include <errno.h>
#include <stdio.h>

typedef struct Invocation {
    int count, status;
    char **arguments;
    Arena arena;
} Invocation;

static void invocation_run(void *context) {
    Invocation *invocation = context;
    invocation->status = command_dispatch(&invocation->arena, invocation->count, invocation->arguments);
}

int main(int count, char **arguments) {
    Invocation invocation = {.count = count, .arguments = arguments};
    if (!arena_try(invocation_run, &invocation)) invocation.status = command_fail("out of memory");
    arena_free(&invocation.arena);
    if (invocation.status || (fflush(stdout) == 0 && !ferror(stdout))) return invocation.status;
    return command_fail("cannot write the output: %s", strerror(errno));
}
