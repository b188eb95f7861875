// The wording of a report, and correct kernels that a careless checker would report.
#include "tests/check/fixture.h"

TestSuite(reports, .fini = check_close);

static const char *body_run(const char *body) {
    kcc_module *module;
    const char *source = test_format("[kernel] void k(const int in[N], int out[N], int n) {\n"
                                     "int t = threadIdx.x, i = globalIdx.x;\n%s\n}\n",
                                     body);
    assert_ok(kcc_module_compile(check_device(), source, &(kcc_options){.name = "k.kc"}, &module));
    return case_run(module, "k");
}

Test(reports, a_race_names_both_sides_once) {
    const char *report = body_run("if (blockIdx.x == 0) out[t] = 1;\n"
                                  "else n = out[t];");
    assert_contains(report, "k.kc:4:");
    assert_contains(report,
                    ": data race in kernel 'k': thread (0, 0, 0) of block (1, 0, 0) reads global memory, and "
                    "thread (0, 0, 0) of block (0, 0, 0) wrote it at k.kc:3:");
    assert_contains(report, " (64 times)");
    cr_assert_null(strchr(report, '\n'), "%s", report);
}

Test(reports, each_violation_gets_a_line_and_the_device_goes_on) {
    const char *report = body_run("int a = n / (i - 5);\n"
                                  "int b = 1 << i;\n"
                                  "out[i + 1] = a ^ b;");
    assert_contains(report,
                    "division by zero in kernel 'k': thread (5, 0, 0) of block (0, 0, 0) computes 128 / 0");
    assert_contains(report, "bad shift");
    assert_contains(report, "index 128 is out of bounds");
    cr_assert_str_empty(body_run("out[i] = in[i];"));
}

Test(reports, an_uninitialized_value_is_traced_from_its_read_to_its_use) {
    const char *report = body_run("int x, y = x + 1;\n"
                                  "if (y > 3) out[i] = 1;");
    assert_contains(report, "k.kc:3:");
    assert_contains(report, "reads a local variable that it never wrote, and uses it at k.kc:4:");
}

// The kernel checks a small array by itself, and leaves a large one to the checker.
Test(reports, local_arrays_of_any_size_are_checked) {
    for (int length = 8; length <= 800; length *= 100) {
        const char *start =
            test_format("int a[%d], *p = a; for (int k = 0; k < n / 32; k++) p[k] = k;", length);
        assert_contains(body_run(test_format("%s out[i] = p[t %% 4 - 1];", start)),
                        test_format("reads 4 bytes at offset -4 of an object of %d bytes", 4 * length));
        assert_contains(body_run(test_format("%s *(int *)((char *)p + t %% 2) = 1;", start)),
                        "misaligned access");
        assert_contains(body_run(test_format("%s out[i] = p[t %% 5];", start)),
                        "thread (4, 0, 0) of block (0, 0, 0) reads a local");
        cr_expect_str_empty(body_run(test_format("%s p[6] = p[5]; out[i] = p[t %% 4];", start)));
    }
}

Test(reports, a_long_report_is_cut) {
    const char *body = "";
    for (int i = 0; i < 40; i++) body = test_format("%s out[i] ^= n / i;\n", body);
    assert_contains(body_run(body), "\nand there are more");
}

Test(reports, a_thread_that_faults_causes_no_further_reports) {
    const char *report = body_run("[shared] int tile[64];\n"
                                  "const int *data = in;\n"
                                  "tile[t] = data[i + 1];\n"
                                  "sync_threads();\n"
                                  "out[i] = tile[63 - t];");
    assert_contains(report, "out-of-bounds access");
    cr_assert_null(strchr(report, '\n'), "%s", report);
}

Test(reports, correct_kernels_get_no_report) {
    static const char *const bodies[] = {
        // An early return before a barrier, and before a shuffle.
        "[shared] int tile[64]; if (t >= 40) return; tile[t] = t; sync_threads(); out[i] = tile[39 - t];",
        "if (t >= 40) return; out[i] = warp_shuffle_down(~0u, t, 1);",
        // Neighbouring bytes, and a struct with padding and a member that is never set.
        "((char *)out)[i] = 1;",
        "struct { char c; int set, unset; } a, b[2]; a.c = 1; a.set = t; b[t % 2] = a; out[i] = b[t % "
        "2].set;",
        "struct Pair { int set, unset; } a; a.set = t; if (i < 64) ((struct Pair *)out)[i] = a;",
        // Unwritten values that are copied, computed with or masked out, and never used.
        "struct { int a[99]; } a, b; b = a; int x, y = x, z = n / y + (1 << y); out[i] = n ? 1 : z + b.a[t];",
        "int x; if (t % 2) x = t; if ((t % 2) & (x > 9)) out[i] = 1;",
        "volatile int x; union { long whole; int halves[2]; } u; u.whole = x; if (!n) out[i] = u.halves[1];",
        "[shared] int cell[64]; atomic_exchange(cell + t, 1); out[i] = cell[t];",
        "int a[70] = {0}, b[2][3]; b[t % 2][2] = a[t]; out[i] = b[t % 2][2];",
        // A warp runs in step through volatile global memory.
        "volatile int *v = out; v[i] = 1; for (int d = 1; d < 32; d *= 2) if (t % 32 >= d) v[i] += v[i - d];"
        "assert(v[i] == t % 32 + 1);",
        // A pointer that leaves its array and comes back, and one that ends there.
        "const int *from_one = in - 1, *end = in + N; out[i] = from_one[i + 1] + end[-1 - i];",
        // Unsigned arithmetic wraps, and a narrow sum is made in an int.
        "unsigned u = 0u - i; short s = 32767; s += t; out[i] = u * u + s;",
        // Order passes from lane to lane through two warp barriers.
        "[shared] int cell[2]; int lane = t % 32; if (lane == 0) cell[t / 32] = t;"
        "if (lane < 2) sync_warp(3); if (lane == 1 || lane == 2) sync_warp(6); if (lane == 2) out[i] = "
        "cell[t / 32];",
        // The last block sums, and resets the counter with a plain store.
        "if (t) return; out[1 + blockIdx.x] = i; atomic_fence(memory_order_seq_cst);"
        "if (atomic_add(out, 1) == 1) out[3] = out[1] + out[2], out[0] = 0;",
        // A lock within the block.
        "[shared] int lock, sum; if (!t) lock = sum = 0; sync_threads();"
        "while (atomic_exchange(&lock, 1, memory_order_acquire, memory_scope_block)) continue;"
        "sum += t; atomic_store(&lock, 0, memory_order_release, memory_scope_block); sync_threads(); out[i] "
        "= sum;",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        const char *report = body_run(bodies[i]);
        cr_expect_str_empty(report, "%s\n%s", bodies[i], report);
    }
}

Test(reports, a_tensor_given_twice_is_checked_as_one) {
    kcc_module *module;
    kcc_tensor *data;
    assert_ok(kcc_module_compile(
        check_device(), "[kernel] void k(const int a[], int b[]) { b[globalIdx.x] = a[globalIdx.x ^ 1]; }",
        NULL, &module));
    assert_ok(kcc_tensor_create(check_device(), KCC_I32, KCC_SHAPE(256), &data));
    assert_ok(kcc_launch(test_kernel(module, "k"), KCC_CONFIG(.threads = {256}), data, data));
    assert_fails(kcc_sync(check_device()), "data race");
}

Test(reports, a_pointer_in_a_struct_is_held_to_its_tensor) {
    kcc_module *module;
    kcc_tensor *data;
    assert_ok(kcc_module_compile(
        check_device(),
        "struct View { int *data; }; [kernel] void k(struct View v) { v.data[globalIdx.x] = 1; }", NULL,
        &module));
    assert_ok(kcc_tensor_create(check_device(), KCC_I32, KCC_SHAPE(255), &data));
    struct {
        void *data;
    } view = {kcc_tensor_data(data)};
    assert_ok(kcc_launch(test_kernel(module, "k"), KCC_CONFIG(.threads = {256}), KCC_VALUE(view)));
    assert_fails(kcc_sync(check_device()), "writes 4 bytes at offset 1020 of an object of 1020 bytes");
}

Test(reports, stores_with_a_cache_operator_race) {
    static const char *const stores[] = {"__stwb", "__stcg", "__stcs", "__stwt"};
    for (size_t i = 0; i < COUNT_OF(stores); i++) {
        kcc_module *module;
        const char *source = test_format(
            "__global__ void k(const int *in, int *out, int n) { %s(out, __ldcg(out) + 1); }", stores[i]);
        assert_ok(kcc_module_compile(check_device(), source, &(kcc_options){.name = "k.cu"}, &module));
        assert_contains(case_run(module, "k"), "data race");
    }
}
