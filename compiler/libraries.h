// kcc's own libraries that load late. They lie in one folder.
#pragma once

#include <limits.h>
#include <stdbool.h>

#define LIBRARY_COMPILER "libkcc-compiler.so"
#define LIBRARY_JIT "libkcc-native.so"
#define LIBRARY_COMPILER_SYMBOL "kcc_compiler"

// The folder of the library that holds this code, or in a program the lib folder beside its own.
const char *library_folder(void);

// A zeroed one is not loaded yet.
typedef struct LibraryTable {
    _Atomic(const void *) table;
    char error[PATH_MAX]; // of the first attempt that failed
} LibraryTable;

// Returns the library's table, or NULL. Memory may have been short, so the next call then tries again.
const void *library_load(LibraryTable *loaded, const char *name, const char *symbol);
