// The footprint, reuse and coalescing of a block's loads, in kernels for which they are easy to work out.
#include "frontend/frontend.h"
#include "ir/analysis/accesses.h"
#include "tests/ir/fixture.h"

typedef struct Expected {
    double footprint, reuse; // the footprint is in elements of four bytes
    bool is_coalesced;
} Expected;

// `body` reads `a` in one group, and has a block of 16 by 8.
static void group_expect(const char *body, Expected expected) {
    Arena arena = {0};
    Sources sources = {.arena = &arena};
    Diagnostics diagnostics = {.sources = &sources, .text.arena = &arena};
    const char *text = test_format("[kernel] void k(const float *a, const unsigned char *b, float *out) {\n"
                                   "    long x = globalIdx.x, y = globalIdx.y; float sum = 0;\n%s\n"
                                   "    out[y * 1024 + x] = sum;\n}\n",
                                   body);
    FrontendOptions source = {.source = {.path = "k.kc", .text = text, .length = strlen(text)}};
    IrModule *module = frontend_compile(&arena, &source, &diagnostics).module;
    cr_assert_not_null(module, "%s", diagnostics.text.data);
    cr_assert_null(ir_prepare(module, &(IrPassOptions){.optimize = true}));
    IrFunction *kernel = module->functions.items[0];
    memcpy(kernel->block_size, (uint32_t[]){16, 8, 1}, sizeof kernel->block_size);
    memcpy(kernel->grid_size, (uint32_t[]){64, 128, 1}, sizeof kernel->grid_size);
    Accesses accesses = accesses_find(&arena, kernel, NULL);
    AccessGroups groups = access_groups_find(&accesses);
    int found = 0;
    vec_each (at, &groups) {
        const AccessGroup *group = *at;
        if (group->members.items->origin != kernel->parameters.items[0]) continue;
        found++;
        cr_expect_eq(group->footprint, 4 * expected.footprint, "%s: %g", body, group->footprint / 4);
        cr_expect_float_eq(group->traffic / group->footprint, expected.reuse, 1e-9, "%s", body);
        cr_expect_eq(access_group_is_coalesced(group), expected.is_coalesced, "%s", body);
    }
    cr_expect_eq(found, 1, "%s: %d groups", body, found);
    arena_free(&arena);
}

Test(footprints, of_streams) {
    group_expect("sum = a[y * 1024 + x];", (Expected){128, 1, true});
    group_expect("sum = a[y * 1024 + 1023 - x];", (Expected){128, 1, true});
    group_expect("sum = a[x * 1024 + y];", (Expected){128, 1, false});
    group_expect("sum = a[y * 2048 + 2 * x];", (Expected){128, 1, false});
    group_expect("const float *p = a + 3 * (y * 1024 + x); sum = p[0] + p[1] + p[2];",
                 (Expected){384, 1, true});
}

Test(footprints, of_what_threads_share) {
    group_expect("sum = a[5];", (Expected){1, 128, true});
    group_expect("for (int k = 0; k < 64; k++) sum += a[y * 64 + k];", (Expected){8 * 64, 16, true});
    group_expect("for (int k = 0; k < 64; k++) sum += a[k * 1024 + x];", (Expected){16 * 64, 8, true});
    group_expect("const float *p = a + x; for (int k = 0; k < 64; k++, p += 1024) sum += *p;",
                 (Expected){16 * 64, 8, true});
}

Test(footprints, of_windows_have_a_halo) {
    group_expect("for (int i = 0; i < 5; i++) for (int j = 0; j < 3; j++) sum += a[(y + i) * 1024 + x + j];",
                 (Expected){12 * 18, 15.0 * 128 / (12 * 18), true});
    group_expect("const float *p = a + y * 1024 + x; sum = p[-1025] + p[-1] + p[1] + p[1025];",
                 (Expected){10 * 18 - 4, 4.0 * 128 / (10 * 18 - 4), true});
}

Test(footprints, of_gathers_are_bounded_by_the_index) {
    group_expect("for (int k = 0; k < 64; k++) sum += a[b[(k * 1024 + y) * 1024 + x]];",
                 (Expected){256, 32, false});
    group_expect("sum = a[((const int *)b)[x]];", (Expected){16, 8, false});
}
