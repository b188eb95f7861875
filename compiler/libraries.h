// kcc's own libraries that load late. They lie in one folder.
#pragma once

#include <limits.h>
#include <stdbool.h>

#define LIBRARY_COMPILER "libkcc-compiler.so"
#define LIBRARY_NATIVE "libkcc-native.so"
#define LIBRARY_COMPILER_SYMBOL "kcc_compiler"

// The folder of the library that holds this code, or in a program the lib folder beside its own.
const char *library_folder(void);

// One attempt to load a table from a library, and its outcome.
typedef struct LibraryTable {
    const void *table;
    char error[PATH_MAX];
} LibraryTable;

void library_load(LibraryTable *loaded, const char *name, const char *symbol);
