// What a fuzz target defines, and how it reports a finding that no sanitizer would see.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// Takes one input, which is not followed by a NUL. Returns 0, or -1 to keep the input out of the corpus.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Optional, and called once before any input. libFuzzer looks it up by name.
__attribute__((weak, visibility("default"))) int LLVMFuzzerInitialize(int *count, char ***arguments);

// The rest of the arguments are printf's.
#define fuzz_require(condition, ...)                                                                         \
    do {                                                                                                     \
        if (condition) break;                                                                                \
        (void)fprintf(stderr, "%s:%d: finding: ", __FILE__, __LINE__);                                       \
        (void)fprintf(stderr, __VA_ARGS__);                                                                  \
        (void)fputc('\n', stderr);                                                                           \
        abort();                                                                                             \
    } while (0)
