// What language.kc includes.
#pragma once

#define JOIN(a, b) a##b
#define SQUARE(x) ((x) * (x))

typedef struct Point {
    float x, y;
} Point;
