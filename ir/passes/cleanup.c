// The short runs of passes that tidy up after another.
#include "ir/passes/pass.h"

enum { CLEAN_ROUNDS = 8, RANGE_ROUNDS = 4 };

void passes_clean(Pass *pass) {
    for (int round = 0; round < CLEAN_ROUNDS; round++) {
        bool decided = RUN(pass, simplify);
        RUN(pass, dead_code);
        if (!RUN(pass, simplify_cfg) && !decided) break;
    }
}

void passes_simplify_ranges(Pass *pass) {
    passes_clean(pass);
    for (int round = 0; round < RANGE_ROUNDS; round++) {
        RUN(pass, header_licm);
        RUN(pass, small_values);
        if (!RUN(pass, propagate_ranges)) break;
        passes_clean(pass);
    }
}

void passes_after_promotion(Pass *pass) {
    RUN(pass, sroa);
    passes_simplify_ranges(pass);
}

void passes_after_unrolling(Pass *pass) {
    passes_simplify_ranges(pass);
    if (RUN(pass, sroa)) passes_simplify_ranges(pass); // a local array's indices may now be constants
}

void passes_transform_loops(Pass *pass) {
    if (RUN(pass, split_loops)) passes_simplify_ranges(pass);
    if (RUN(pass, split_ragged)) passes_simplify_ranges(pass);
    REPEAT(pass, hoist_checks, 4) passes_simplify_ranges(pass);
    REPEAT(pass, promote_scalars, 3) passes_after_promotion(pass);
    REPEAT(pass, unroll_fully, 4) passes_after_unrolling(pass);
    if (RUN(pass, stage_loops)) passes_simplify_ranges(pass);
    bool has_searches = RUN(pass, unroll_searches);
    if (!RUN(pass, unroll_partly) && !has_searches) return;
    passes_simplify_ranges(pass);
    REPEAT(pass, unroll_fully, 4) passes_after_unrolling(pass);
}
