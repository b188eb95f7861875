// How a value finds its bin in a histogram. The host fills this in.
#pragma once

#include <stdint.h>

typedef struct Bins {
    int count;
    struct {
        double lower, upper, scale;
    } real;
    // An offset from `lower`, up to `last`, is multiplied by count / (last + 1). That ratio's fraction is
    // rounded up to 128 bits, high word first, which makes the product's whole part exact.
    struct {
        uint64_t lower, last, fraction[2];
        unsigned whole;
    } integer;
} Bins;
