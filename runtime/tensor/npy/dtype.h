// The layout of an array's element, as NumPy describes one. A kernel's types are put in the same terms.
#pragma once

#include "runtime/core/error.h"
#include "support/reader.h"
#include "support/vec.h"

typedef enum DtypeKind {
    DTYPE_NUMBER,
    DTYPE_COMPLEX,
    DTYPE_RECORD,
    DTYPE_BYTES, // a string of them, which fits an array of char
    DTYPE_OTHER, // such as a date: kcc can only leave it as it is
} DtypeKind;

typedef struct Dtype {
    DtypeKind kind;
    const char *name;   // of a field
    size_t offset;      // in its record
    size_t size, count; // of one item, and how many a field has
    kcc_type scalar;    // of a number, or of a complex number's parts
    bool is_big_endian;
    const char *code;         // as a file spells it: "<f8"
    Vec(struct Dtype) fields; // by offset, and without padding
} Dtype;

Dtype dtype_of_scalar(kcc_type scalar);
Dtype dtype_of_complex(kcc_type scalar);

// A record of x, y and so on.
Dtype dtype_of_vector(Arena *arena, kcc_type scalar, size_t lanes);

// Copies the names. Fails unless the parameter's fields are all that its struct holds.
kcc_status dtype_of_struct(Arena *arena, const kcc_parameter *parameter, Dtype *dtype);

// Reads the value of a header's 'descr'.
Dtype dtype_read(Reader *reader);

// Writes one. Fails if NumPy lacks a type.
kcc_status dtype_write(Text *text, const Dtype *dtype);

// As NumPy's users say it: "float64", "complex64".
const char *dtype_name(Arena *arena, const Dtype *dtype);

// Reads a Python string, whose escapes are left as they are.
const char *python_string(Reader *reader);

// Whether a Python tuple, list or dictionary goes on. A comma may end it.
bool python_continues(Reader *reader, const char *closer, bool is_first);

int64_t python_extent(Reader *reader);
