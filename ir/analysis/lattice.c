// Short steps leave no gap of a granule, so they stretch the accesses into runs of bytes. Each longer step
// then adds a copy of the runs, less what that copy shares with the one before: the rows of a stencil.
#include "ir/analysis/lattice.h"

#include <math.h>

typedef struct Dimension Dimension;

// A cursor over the runs that the accesses make if each is `reach` bytes long.
typedef struct Runs {
    const Offsets *offsets;
    double reach, granule;
    uint32_t next;
    double start, end;
} Runs;

static bool runs_advance(Runs *runs) {
    const Offsets *offsets = runs->offsets;
    if (runs->next == offsets->count) return false;
    runs->start = offsets->items[runs->next];
    do runs->end = offsets->items[runs->next++] + runs->reach;
    while (runs->next < offsets->count && offsets->items[runs->next] < runs->end + runs->granule);
    return true;
}

static double runs_mean_length(Runs runs) {
    double bytes = 0;
    uint32_t count = 0;
    for (; runs_advance(&runs); count++) bytes += runs.end - runs.start;
    return bytes / count;
}

// The share of the runs' bytes that they still cover when they are moved by `step`.
static double runs_overlap(Runs runs, double step) {
    Runs moved = runs;
    double bytes = 0, common = 0;
    for (bool has_moved = runs_advance(&moved); runs_advance(&runs);) {
        bytes += runs.end - runs.start;
        for (; has_moved; has_moved = runs_advance(&moved)) {
            common += fmax(0, fmin(runs.end, moved.end + step) - fmax(runs.start, moved.start + step));
            if (moved.end + step > runs.end) break;
        }
    }
    return common / bytes;
}

// A run that is less aligned than a granule may start anywhere in one, so this is a mean.
static double runs_granules(Runs runs, double alignment) {
    double bytes = 0;
    while (runs_advance(&runs))
        bytes += (ceil(runs.end / alignment) - floor(runs.start / alignment) - 1) * alignment + runs.granule;
    return bytes / runs.granule;
}

void lattice_repeat(Lattice *lattice, double step, double count) {
    if (step == 0 || count <= 1) return;
    if (lattice->count == LATTICE_MOST_DIMENSIONS) {
        lattice->copies *= count;
        return;
    }
    Dimension *at = lattice->dimensions + lattice->count++;
    for (; at > lattice->dimensions && at[-1].step > fabs(step); at--) *at = at[-1];
    *at = (Dimension){fabs(step), count};
}

double lattice_granules(const Lattice *lattice, uint32_t granule) {
    const Dimension *next = lattice->dimensions, *end = next + lattice->count;
    Runs runs = {.offsets = &lattice->offsets, .reach = lattice->size, .granule = granule};
    for (; next < end && next->step < runs_mean_length(runs) + granule; next++)
        runs.reach += next->step * (next->count - 1);
    double copies = lattice->copies;
    uint32_t alignment = alignment_after(granule, lattice->alignment);
    while (next < end) {
        // Dimensions whose points coincide are one, as those of `y` and `k` are in `a[y + k][x]`.
        Dimension own = *next++;
        for (; next < end && next->step <= own.step * own.count && fmod(next->step, own.step) == 0; next++)
            own.count += next->step / own.step * (next->count - 1);
        copies *= own.count - runs_overlap(runs, own.step) * (own.count - 1);
        alignment = alignment_after(alignment, own.step);
    }
    return copies * runs_granules(runs, alignment);
}
