// Plain C that both the kernel and the host include.
#pragma once

#include <math.h>

typedef struct View {
    double x, y, width; // the centre of the picture in the complex plane, and how much of it shows
    int limit;          // of steps
} View;

// How many steps the point under a pixel takes to escape. Explicit fma calls round alike everywhere.
static inline int escape_steps(View view, long column, long row, long columns, long rows) {
    double scale = view.width / (double)columns;
    double cx = fma((double)(2 * column - columns), scale / 2, view.x);
    double cy = fma((double)(rows - 2 * row), scale / 2, view.y);
    double x = 0, y = 0;
    int steps = 0;
    for (; steps < view.limit && fma(x, x, y * y) <= 4; steps++) {
        double next_x = fma(x, x, fma(-y, y, cx));
        y = fma(2 * x, y, cy);
        x = next_x;
    }
    return steps;
}
