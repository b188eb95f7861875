// Types that the tests and their kernels share.
#pragma once

typedef struct Padded {
    char tag;
    double weight;
    short count;
} Padded;
