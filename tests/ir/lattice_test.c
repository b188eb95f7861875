// The estimates of ir/analysis/lattice.h, against a count of every byte.
#include "ir/analysis/lattice.h"
#include "tests/harness/harness.h"

enum { SIZE = 4, ALIGNMENT = 128, ROW = 1024, MOST_BYTES = 64 * ROW };

typedef struct Pattern {
    uint32_t count;
    double offsets[9];
    uint32_t steps[2], counts[2];
} Pattern;

static double granules_count(const Pattern *pattern, uint32_t granule) {
    static bool is_touched[MOST_BYTES];
    memset(is_touched, 0, sizeof is_touched);
    uint32_t count = 0;
    for (uint32_t member = 0; member < pattern->count; member++)
        for (uint32_t point = 0; point < pattern->counts[0] * pattern->counts[1]; point++) {
            uint32_t start = (uint32_t)pattern->offsets[member] +
                             point % pattern->counts[0] * pattern->steps[0] +
                             point / pattern->counts[0] * pattern->steps[1];
            for (uint32_t byte = start; byte < start + SIZE; byte++) {
                count += !is_touched[byte / granule];
                is_touched[byte / granule] = true;
            }
        }
    return count;
}

Test(lattice, counts_the_granules_of_regular_patterns_exactly) {
    Pattern patterns[] = {
        {1, {0}, {4, ROW}, {32, 4}},                              // rows
        {1, {28}, {4, ROW}, {32, 4}},                             // that start within a sector
        {1, {0}, {ROW, 4}, {32, 2}},                              // columns
        {1, {0}, {0, 4}, {32, 8}},                                // what a row shares
        {1, {0}, {ROW, ROW}, {8, 5}},                             // a[y + k]
        {3, {0, 4, 8}, {24, 0}, {32, 1}},                         // half of each struct
        {6, {0, 4, 8, ROW, ROW + 4, ROW + 8}, {4, ROW}, {16, 8}}, // a window
        {4, {0, ROW, 2 * ROW, 3 * ROW}, {4, 4 * ROW}, {8, 4}},    // an unrolled loop
    };
    for (Pattern *pattern = patterns; pattern < patterns + COUNT_OF(patterns); pattern++) {
        Lattice lattice = {{pattern->offsets, pattern->count, pattern->count}, SIZE, ALIGNMENT, .copies = 1};
        for (int i = 0; i < 2; i++) lattice_repeat(&lattice, pattern->steps[i], pattern->counts[i]);
        for (uint32_t granule = 1; granule <= ALIGNMENT; granule *= 2)
            cr_expect_float_eq(lattice_granules(&lattice, granule), granules_count(pattern, granule), 1e-9,
                               "pattern %td has %g granules of %u, not %g", pattern - patterns,
                               granules_count(pattern, granule), granule,
                               lattice_granules(&lattice, granule));
    }
}

Test(lattice, takes_the_mean_over_unknown_alignments) {
    Lattice lattice = {{(double[]){0}, 1, 1}, SIZE, .alignment = SIZE, .copies = 1};
    lattice_repeat(&lattice, SIZE, 8);
    cr_expect_float_eq(lattice_granules(&lattice, 32), (1 + 7 * 2) / 8.0, 1e-9);
}
