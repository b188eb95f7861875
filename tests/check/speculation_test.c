// A large launch first runs speculatively on all cores. It must report and compute what a serial run does.
#include "tests/check/fixture.h"

TestSuite(speculation, .fini = check_close);

enum { THREADS = 1 << 16 };

// Every thread first adds one to its own element, which a second run would show.
static kcc_status body_run(const char *body, int values[THREADS]) {
    kcc_module *module;
    KCC_SCOPED(tensor) a = NULL;
    const char *source = test_format("[global] int total; [kernel] void k(int a[N]) { int i = globalIdx.x;\n"
                                     "assert(++a[i] == 1);\n%s }",
                                     body);
    assert_ok(kcc_module_compile(check_device(), source, &(kcc_options){.name = "k.kc"}, &module));
    assert_ok(kcc_tensor_create(check_device(), KCC_I32, KCC_SHAPE(THREADS), &a));
    assert_ok(kcc_launch(test_kernel(module, "k"), KCC_CONFIG(.threads = {THREADS}), a));
    return kcc_tensor_read(a, values, THREADS * sizeof *values);
}

Test(speculation, correct_kernels_run_once) {
    static const struct {
        const char *body;
        int last;
    } cases[] = {
        {"[shared] int s[256]; s[i % 256] = i; sync_threads(); a[i] += s[255 - i % 256];", THREADS - 255},
        {"if (i == N - 1) a[i] += ++total;", 2},
        {"if (i > N / 2) a[i] += atomic_add(&total, 1);", THREADS / 2 - 1},
        {"int own[4] = {0}, *volatile p = own; p[i % 4] = 5; a[i] += own[3];", 6},
    };
    static int values[THREADS];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(body_run(cases[i].body, values));
        cr_expect_eq(values[THREADS - 1], cases[i].last, "%d from %s", values[THREADS - 1], cases[i].body);
    }
}

Test(speculation, a_violation_is_reported_as_in_a_serial_run) {
    static const char *const cases[][2] = {
        {"if (i == N - 1) a[i] = a[3];", "thread (255, 0, 0) of block (255, 0, 0) reads global memory, and "
                                         "thread (3, 0, 0) of block (0, 0, 0) wrote it at k.kc:2:"},
        {"if (i == 2047) ((char *)a)[4 * 2304 + 1] = 0;", "thread (0, 0, 0) of block (9, 0, 0) reads global"},
        {"if (i >= 2047) a[i] /= i % 2 - 1;",
         "thread (255, 0, 0) of block (7, 0, 0) computes 1 / 0 in 32 bits (31745 times)"},
        {"if (i >= 2047) a[i + N] = 0;", "thread (255, 0, 0) of block (7, 0, 0), globalIdx"},
    };
    static int values[THREADS];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_fails(body_run(cases[i][0], values), cases[i][1]);
        cr_expect_null(strstr(kcc_last_error(), "assertion"), "%s", kcc_last_error());
    }
}
