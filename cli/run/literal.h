// Values written on the command line. A mistake ends the program with the kernel's signature.
#pragma once

#include "cli/run/array.h"

typedef struct Literal {
    Arena *arena;
    const kcc_signature *signature; // or NULL
    const char *name, *text;
    const kcc_parameter *parameter; // describes a struct's or a vector's fields
} Literal;

// `4`, `-1e3`, `true`, `{.dt=0.01, .origin={1, 2}}`
kcc_argument literal_value(Literal literal, kcc_type type);

// `[[1, 2], [3, 4]]`, of numbers or of structs
Array literal_array(Literal literal, kcc_type type);

// `512x512`, or `512,512`: at most `limit` whole numbers
kcc_shape literal_extents(Literal literal, int limit);
