// The functions that compiled kernels call and libm lacks.
#pragma once

typedef struct LibraryFunction {
    const char *name;
    void (*address)(void);
} LibraryFunction;

#define LIBRARY_FUNCTION(name, function) {name, (void (*)(void))(function)}

// Each ends with an empty row.
extern const LibraryFunction library_math[], library_print[], library_threads[];
