// How a program reports values, natively and as a kernel. The program itself is `int main(void)`.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { EMIT_CAPACITY = 4096 };

static uint64_t *emitted; // the count, then the values; those that do not fit are mixed into earlier ones

static void emit(uint64_t value) {
    uint64_t *slot = &emitted[1 + emitted[0]++ % (EMIT_CAPACITY - 1)];
    *slot = *slot * 1000003 + value;
}

// The sign and payload of a NaN are not promised.
static inline void emit_real(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    emit(value == value ? bits : 1);
}

static inline long to_integer(double value) { return fabs(value) < 1e18 ? (long)value : 0; }

#ifdef __KCC__

int main(void);

[kernel] void run(uint64_t *output) {
    emitted = output;
    main();
}

#else

#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

// Some random programs never end, and one GPU thread is slow, so a program that takes long leaves no file.
static inline void program_run(int (*program)(void), const char *path) {
    remove(path);
    if (fork()) {
        wait(NULL);
        return;
    }
    static uint64_t values[EMIT_CAPACITY];
    emitted = values;
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 10000}, NULL);
    program();
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    FILE *file = fopen(path, "w");
    for (uint64_t i = 0; file && i <= values[0] && i < EMIT_CAPACITY; i++) fprintf(file, "%lx\n", values[i]);
    _exit(!file || fclose(file));
}

#endif
