// LLVM's optimizer, host back end and JIT linker. They are most of kcc's size and only the cpu device needs
// them, so they live in a library of their own, libkcc-native.so, which takes bitcode.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Starts the symbols of kernels and variables, so that none can stand in for a library function.
#define NATIVE_PREFIX "kcc."

// A kernel's body may pause, by calling this at the end of a block. Its last parameter is then its frame,
// whose first word is its state, and a variable named after it with the suffix receives the frame's size.
#define NATIVE_PAUSE "kcc_pause"
#define NATIVE_FRAME_SUFFIX ".frame"
enum { NATIVE_STATE_DONE, NATIVE_STATE_START };

#define NATIVE_PROBE "kcc_watch" // CpuHooks.watch

// printf, whose format follows a string with a letter for each value.
#define NATIVE_PRINT "kcc_print"
enum { NATIVE_PRINT_INTEGER = 'i', NATIVE_PRINT_REAL = 'r', NATIVE_PRINT_POINTER = 'p' };

#define NATIVE_TABLE_SYMBOL "kcc_native"

enum { NATIVE_MESSAGE_SIZE = 512 };

typedef struct NativeCode NativeCode;

// A function that fails returns NULL and says why in `message`, which is empty if memory ran out.
typedef struct Native {
    // How many threads this processor runs well in its vector registers: 16, 8 or 1.
    unsigned (*lanes)(void);
    // Returns a relocatable object for this processor, from malloc.
    void *(*compile)(const void *bitcode, size_t size, bool optimize, size_t *object_size,
                     char message[NATIVE_MESSAGE_SIZE]);
    NativeCode *(*load)(const void *object, size_t size, char message[NATIVE_MESSAGE_SIZE]);
    // Returns false if memory ran out.
    bool (*find)(NativeCode *code, const char *symbol, void **address);
    void (*unload)(NativeCode *code);
} Native;
