// The manifest's text form, and the rules that one must keep to be read.
#include "image/manifest.h"
#include "tests/harness/harness.h"

static Arena arena;

static void arena_release(void) { arena_free(&arena); }

TestSuite(manifest, .fini = arena_release);

static const char *manifest_print(const ImageManifest *manifest) {
    Text text = {.arena = &arena};
    manifest_write(&text, manifest);
    return text.data;
}

static const char *manifest_of(ImageKernel *kernel) {
    ImageVariable variable = {.name = "v",
                              .type = {IMAGE_I8, 1, 1, .alignment = 1},
                              .rank = 2,
                              .extents = {3, 1L << 40},
                              .size = 3L << 40};
    ImageSite site = {.kind = IMAGE_SITE_ASSERT, .file = "\xc3\xa9.kc", .text = "a == \"b\"\n"};
    return manifest_print(&(ImageManifest){{kernel, 1, 1}, {&site, 1, 1}, {&variable, 1, 1}});
}

Test(manifest, reads_back) {
    ImageField field = {.name = "dt", .offset = 4, .count = 1, .type = {IMAGE_F32, 1, 4, .alignment = 4}};
    ImageParameter parameter = {.name = "p", .type = {IMAGE_STRUCT, 1, 8, 4, .fields = {&field, 1, 1}}};
    ImageExpression expressions[] = {{.kind = IMAGE_LITERAL, .bits = 64, .value = INT64_MIN},
                                     {.kind = IMAGE_OPERATION, .op = INTEGER_MUL, .bits = 32}};
    ImageVariant variant = {
        .candidate = 2, .candidate_count = 3, .grid = {7, 1, 1}, .block = {1, 1, 1}, .plan.tile = {4, 1}};
    ImageKernel kernel = {.name = "k",
                          .symbol = "k",
                          .slots = {&(ImageSlot){.size = 8}, 1, 1},
                          .parameters = {&parameter, 1, 1},
                          .expressions = {expressions, 2, 2},
                          .variant = &variant};
    const char *text = manifest_of(&kernel), *cursor = text;
    for (const char *at = text; *at; at++) cr_assert(*at == '\n' || (*at >= ' ' && *at <= '~'));
    ImageManifest read;
    cr_assert_null(manifest_read(&arena, &cursor, &read));
    cr_assert_str_eq(manifest_print(&read), text);
    cr_assert_str_eq(read.kernels.items->parameters.items->type.fields.items->name, "dt");
    cr_assert_eq(read.kernels.items->expressions.items->value, INT64_MIN);
    cr_assert_eq(read.kernels.items->variant->grid[0], 7);
    cr_assert(plan_equals(&read.kernels.items->variant->plan, &variant.plan));
    cr_assert_str_eq(read.sites.items->text, "a == \"b\"\n");
    cr_assert_eq(read.variables.items->extents[1], 1L << 40);
}

// k(float a[N], int n), with a variable int v[2].
static const char sound[] = "kcc-manifest 2 1\n"
                            "kernel \"k\" \"\" \"k\" 0 0 2\n"
                            "parameter \"a\" 2 1 0 1 0 0 \"N\" 11 1 4 4 \"float\" 0\n"
                            "parameter \"n\" 0 0 0 0 5 1 4 4 \"int\" 0 3\n"
                            "slot 0 0 0 0 8 0 0\n"
                            "slot 0 1 0 8 4 0 0\n"
                            "slot 1 0 0 16 8 0 0 2\n"
                            "expression 1 32 1\n"
                            "expression 4 64 23 0 0 0\n"
                            "launch 0 0 0 0 0 0 1 0 0 0 0 0 0 \"\" 0 \"k\" 0 0 1\n"
                            "variable \"v\" \"\" \"\" 0 1 8 1 2 5 1 4 4 \"int\" 0\n"
                            "end\n";

static const char *read_error(const char *text) { return manifest_read(&arena, &text, &(ImageManifest){0}); }

Test(manifest, guards_stay_within_the_arguments) {
    ImageParameter parameter = {.name = "p", .type = {IMAGE_STRUCT, 1, 8, .alignment = 4}};
    ImageExpression expressions[] = {{IMAGE_LITERAL, .bits = 64}, {IMAGE_FIELD, .bits = 32, .value = 4}};
    ImageKernel kernel = {
        .name = "k",
        .symbol = "k",
        .slots = {&(ImageSlot){.size = 8}, 1, 1},
        .parameters = {&parameter, 1, 1},
        .guards = {.axes = {{IMAGE_BOUNDED, .threads = 1}}, .expressions = {expressions, 2, 2}}};
    cr_assert_null(read_error(manifest_of(&kernel)));
    expressions[1].value = 5;
    assert_contains(read_error(manifest_of(&kernel)), "guards");
    expressions[1] = (ImageExpression){IMAGE_GRID_DIM, .bits = 32};
    assert_contains(read_error(manifest_of(&kernel)), "guards");
    kernel.guards.expressions.count = 1;
    assert_contains(read_error(manifest_of(&kernel)), "guards");
}

Test(manifest, the_block_that_a_launch_is_arranged_in_fits_a_device) {
    ImageDomain domain = {0};
    ImageVariant variant = {
        .plan = {.tile = {2, 2}, .block = {32, 32}}, .candidate_count = 1, .domain = &domain};
    ImageKernel kernel = {.name = "k", .symbol = "k", .variant = &variant};
    cr_assert_null(read_error(manifest_of(&kernel)));
    variant.plan.block[0]++;
    assert_contains(read_error(manifest_of(&kernel)), "variant");
}

Test(manifest, broken_rules_are_refused) {
    static const char *const cases[][3] = {
        {"manifest 2", "manifest 1", "has version 1,"},
        {"manifest 2", "manifest 999", "version 999"},
        {"\"\" \"k\"", "\"\" \"\"", "names"},
        {"\"a\" 2", "\"a\" 1", "parameters"},      // a pointer with a rank
        {"11 1 4 4", "11 1 4 3", "parameters"},    // the alignment
        {"0 5 1 4 4", "0 7 1 4 4", "parameters"},  // a long of four bytes
        {"0 5 1 4 4", "0 15 1 4 4", "parameters"}, // a type parameter, outside a template
        {"slot 0 1 0 8 4", "slot 0 1 0 8 1", "slots"},
        {"slot 0 1 0 8", "slot 0 1 0 4", "slots"},
        {"slot 0 1", "slot 0 2", "expected an integer"},
        {"slot 1 0 0", "slot 1 1 0", "slots"},
        {"slot 1 0 0", "slot 1 0 1", "slots"},
        {"0 8 0 0\nslot 0 1", "0 8 0 9\nslot 0 1", "slots"}, // limits on a pointer
        {"1 32 1", "1 32 0", "expressions"},
        {"1 32 1", "1 32 3", "expected an integer"},
        {"23 0", "23 1", "expected an integer"},
        {"launch 0 0 0 0 0 0 1", "launch 0 0 0 0 0 0 2", "expressions"},
        {"launch 0 0 0", "launch 32 33 1", "block size"},
        {"\"\" 0 \"k", "\"\" 1 variant \"specialized\" 0 1 0 1 1 1 1 1 \"k", "variant"},
        {"8 1 2 5", "8 1 3 5", "extents"},
    };
    cr_assert_null(read_error(sound));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *at = strstr(sound, cases[i][0]);
        const char *error = read_error(
            test_format("%.*s%s%s", (int)(at - sound), sound, cases[i][1], at + strlen(cases[i][0])));
        cr_assert(error, "accepted: %s", cases[i][1]);
        assert_contains(error, cases[i][2]);
    }
}
