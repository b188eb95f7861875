// Shared by the tests and typed.kc.
#pragma once

#include <kcc/types.h>

struct Range {
    char tag;
    double ends[2];
};

typedef struct Shape {
    struct Range range;
    float2 at;
    union {
        int sides;
        short radius;
    };
} Shape;
