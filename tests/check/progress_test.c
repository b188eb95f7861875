// Blocks that wait for each other get as far as on a GPU, on both devices, and `check` reports a deadlock.
#include "tests/check/fixture.h"

#include <pthread.h>
#include <unistd.h>

TestSuite(progress, .fini = check_close);

enum { CELLS = 256, PAST_THE_GRACE_SECONDS = 4 };

// The body starts on line 2.
static kcc_kernel *body_compile(kcc_device *device, const char *body) {
    kcc_module *module;
    const char *source = test_format("[kernel] void k(int *a) { volatile int *v = a; int t = threadIdx.x, "
                                     "b = blockIdx.x, last = gridDim.x - 1;\n%s\n}",
                                     body);
    assert_ok(kcc_module_compile(device, source, &(kcc_options){.name = "k.kc"}, &module));
    return test_kernel(module, "k");
}

static kcc_status body_run(kcc_device *device, const char *body, int64_t blocks, int64_t threads,
                           int *first) {
    KCC_SCOPED(tensor) a = NULL;
    int cells[CELLS] = {0};
    assert_ok(kcc_tensor_create(device, KCC_I32, KCC_SHAPE(CELLS), &a));
    assert_ok(kcc_launch(body_compile(device, body), KCC_CONFIG(.grid = {blocks}, .block = {threads}), a));
    kcc_status status = kcc_tensor_read(a, cells, sizeof cells);
    *first = cells[0];
    return status;
}

static void later_blocks_expect(kcc_device *device) {
    static const struct {
        const char *body;
        int blocks, threads, first;
    } cases[] = {
        {"if (b == last) v[1] = 7; if (b == 0) { while (!v[1]) continue; a[0] = v[1]; }", 5000, 1, 7},
        // A chain from the last block down, with plain data behind a flag.
        {"if (t) return; while (b < last && atomic_load(a + 1, memory_order_acquire) != last - b) "
         "sleep_ns(9); a[0] += b; atomic_store(a + 1, last - b + 1, memory_order_release);",
         100, 4, 4950},
        // A barrier of the program's own, three times over.
        {"for (int round = 1; round <= 3; round++) { sync_threads();"
         "if (!t) { atomic_add(a, 1); while (v[0] < round * gridDim.x) continue; } sync_threads(); }",
         70, 33, 210},
        // The wait writes global memory in each iteration, so it looks like work.
        {"if (b == last) atomic_add(a, 3); else while (!v[0]) atomic_add(a + 1, 1);", 6, 1, 3},
        // The whole block waits, at a barrier and in votes.
        {"[shared] int seen; if (!t) atomic_add(a, 1);"
         "do { sync_threads(); if (!t) seen = v[0]; sync_threads(); } while (seen <= last);",
         40, 8, 40},
        {"if (!t) atomic_add(a, 1); while (warp_any(~0u, v[0] <= last)) continue;", 40, 32, 40},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int first;
        assert_ok(body_run(device, cases[i].body, cases[i].blocks, cases[i].threads, &first));
        cr_expect_eq(first, cases[i].first, "%d from %s", first, cases[i].body);
    }
}

Test(progress, later_blocks_start_on_check) { later_blocks_expect(check_device()); }

Test(progress, cpu_ends_too) {
    kcc_device *cpu;
    assert_ok(kcc_device_open("cpu", &cpu));
    later_blocks_expect(cpu);
    int first;
    assert_ok(body_run(cpu, "for (int i = 0; i < b; i++) if (t % 3) sync_grid(); atomic_add(a, 1);", 5, 40,
                       &first));
    cr_expect_eq(first, 200);
    assert_ok(kcc_device_close(cpu));
}

// a[1] counts the blocks that have started and not ended, and a[0] keeps its peak.
Test(progress, work_and_locks_start_no_further_blocks) {
    static const char *const bodies[] = {"while (atomic_add(a + 2, 1) < 100000) continue;",
                                         "for (int i = 0; i < 99; i++) { while (atomic_exchange(a + 2, 1)) "
                                         "continue; v[3]++; atomic_exchange(a + 2, 0); }"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        int peak;
        const char *body = test_format("if (!t) atomic_max(a, atomic_add(a + 1, 1) + 1);"
                                       "%s sync_threads(); if (!t) atomic_add(a + 1, -1);",
                                       bodies[i]);
        assert_ok(body_run(check_device(), body, 8, 8, &peak));
        cr_expect_eq(peak, 1, "%d blocks at once in %s", peak, bodies[i]);
    }
}

Test(progress, a_wait_on_plain_memory_is_a_race) {
    int first;
    assert_fails(body_run(check_device(), "if (b) a[0] = 1; else while (!a[0]) continue;", 2, 1, &first),
                 "data race");
}

Test(progress, a_deadlock_names_each_loop) {
    int first;
    assert_fails(
        body_run(
            check_device(),
            "if (b == 0) while (!v[1]) continue;\n"
            "if (b == 1) for (int spins = 0; atomic_add(a + 2, 0) == 0;) if (++spins > 9) sleep_ns(spins);\n"
            "if (b == 2) for (int i = 0; !sync_threads_or(v[i]); i = (i + 1) % 5) continue;\n"
            "if (b == 3) while (atomic_exchange(a + 9, 1)) atomic_add(a + 10, 1);",
            5, 2, &first),
        "deadlock in kernel 'k': thread (0, 0, 0) of block (0, 0, 0) waits in this loop");
    for (int line = 2; line <= 5; line++) assert_contains(kcc_last_error(), test_format("k.kc:%d:", line));
    assert_ok(body_run(check_device(), "a[0] = 1;", 1, 1, &first));
}

// One thread reads nothing new, for longer than a deadlock is given.
Test(progress, work_is_no_deadlock) {
    int first;
    assert_ok(body_run(check_device(),
                       test_format("if (b == 0) { while (!v[0]) continue; return; }"
                                   "for (unsigned long start = clock_ns(); !v[0];) "
                                   "if (clock_ns() - start > %d000000000) v[0] = 1;",
                                   PAST_THE_GRACE_SECONDS),
                       2, 1, &first));
}

// The program is not waiting for the device meanwhile, so it may yet end the wait.
Test(progress, a_later_launch_may_end_the_wait) {
    KCC_SCOPED(tensor) flag = NULL;
    KCC_SCOPED(stream) stream = NULL;
    assert_ok(kcc_tensor_create(check_device(), KCC_I32, KCC_SHAPE(1), &flag));
    assert_ok(kcc_stream_create(check_device(), &stream));
    assert_ok(kcc_sync(check_device()));
    kcc_argument address = KCC_POINTER(kcc_tensor_data(flag));
    assert_ok(kcc_launch(body_compile(check_device(), "while (!v[0]) continue;"),
                         KCC_CONFIG(.threads = {1}, .stream = stream), address));
    sleep(PAST_THE_GRACE_SECONDS);
    assert_ok(kcc_launch(body_compile(check_device(), "v[0] = 1;"), KCC_CONFIG(.threads = {1}), address));
    assert_ok(kcc_stream_sync(stream));
}

static void *flag_raise_late(void *flag) {
    sleep(PAST_THE_GRACE_SECONDS);
    __atomic_store_n((int *)flag, 1, __ATOMIC_RELAXED);
    return NULL;
}

Test(progress, waiting_for_the_host_is_no_deadlock) {
    KCC_SCOPED(tensor) flag = NULL;
    assert_ok(kcc_tensor_create_in(check_device(), KCC_MEMORY_PINNED, KCC_I32, KCC_SHAPE(1), &flag));
    assert_ok(kcc_launch(body_compile(check_device(), "while (!v[0]) continue;"), KCC_CONFIG(.threads = {1}),
                         flag));
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, flag_raise_late, kcc_tensor_data(flag)), 0);
    assert_ok(kcc_sync(check_device()));
    pthread_join(thread, NULL);
}
