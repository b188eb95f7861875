// What a fuzz target defines, and how it reports a finding that no sanitizer would see.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// Takes one input, which is not followed by a NUL. Returns 0, or -1 to keep the input out of the corpus.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// libFuzzer's optional hooks: one to run before any input, and two in place of its own mutations.
#define FUZZ_WEAK __attribute__((weak, visibility("default")))
FUZZ_WEAK int LLVMFuzzerInitialize(int *count, char ***arguments);
FUZZ_WEAK size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
FUZZ_WEAK size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                           size_t other_size, uint8_t *output, size_t room, unsigned seed);

// libFuzzer's own mutations. Ordinary builds lack it, and never mutate.
FUZZ_WEAK size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

// The rest of the arguments are printf's.
#define fuzz_require(condition, ...)                                                                         \
    do {                                                                                                     \
        if (condition) break;                                                                                \
        (void)fprintf(stderr, "%s:%d: finding: ", __FILE__, __LINE__);                                       \
        (void)fprintf(stderr, __VA_ARGS__);                                                                  \
        (void)fputc('\n', stderr);                                                                           \
        abort();                                                                                             \
    } while (0)
