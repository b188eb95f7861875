// LLVM's optimizer, host back end and JIT linker. They are most of kcc's size and only the cpu device needs
// them, so they live in a library of their own, which takes bitcode. It is installed as libkcc-native.so.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Starts the symbols of kernels and variables, so that none can stand in for a library function.
#define JIT_PREFIX "kcc."

// A kernel's body may pause, by calling this at the end of a block. Its last parameter is then its frame,
// whose first word is its state, and a variable named after it with the suffix receives the frame's size.
#define JIT_PAUSE "kcc_pause"
#define JIT_FRAME_SUFFIX ".frame"
enum { JIT_STATE_DONE, JIT_STATE_START };

#define JIT_PROBE "kcc_probe" // CpuHooks.probe

// printf, whose format follows a string with a letter for each value.
#define JIT_PRINT "kcc_print"
enum { JIT_PRINT_INTEGER = 'i', JIT_PRINT_REAL = 'r', JIT_PRINT_POINTER = 'p' };

#define JIT_TABLE_SYMBOL "kcc_jit"

enum { JIT_MESSAGE_SIZE = 512 };

typedef struct JitCode JitCode;

// A function that fails returns NULL and says why in `message`, which is empty if memory ran out.
typedef struct Jit {
    // How many threads this processor runs well in its vector registers: 16, 8 or 1.
    unsigned (*lanes)(void);
    // Returns a relocatable object for this processor, from malloc.
    void *(*compile)(const void *bitcode, size_t size, bool optimize, size_t *object_size,
                     char message[JIT_MESSAGE_SIZE]);
    JitCode *(*load)(const void *object, size_t size, char message[JIT_MESSAGE_SIZE]);
    // Returns false if memory ran out.
    bool (*find)(JitCode *code, const char *symbol, void **address);
    void (*unload)(JitCode *code);
} Jit;
