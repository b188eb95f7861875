// A trial does the program no harm: its effects happen once, its faults are its own, and it gives up its
// memory.
#include "tests/replay/fixture.h"

#include "runtime/module/bundle.h"

#include <stdlib.h>

TestSuite(safety, .timeout = 120);

static const char step_source[] = "[kernel] void step(int a[], int at, int flaw) { a[at + flaw]++; }";

static int first_of(const kcc_tensor *tensor) {
    int held;
    assert_ok(kcc_tensor_read(trial_slice(tensor, 0, 1), &held, sizeof held));
    return held;
}

Test(safety, a_challengers_fault_is_a_difference_that_the_program_never_sees) {
    kcc_kernel *step = trial_kernel(step_source);
    kcc_tensor *a = trial_tensor(KCC_I32, 4);
    for (int round = 0; round < 20; round++) trials_expect(VERDICT_DIFFERED, 9, step, THREADS(1), a, 0, 0);
    assert_contains(trial_result.reason, "index 9 is out of bounds");
    cr_assert_not(kcc_device_faults(test_device()).is_waiting);
    assert_ok(kcc_sync(test_device()));
    trials_expect(VERDICT_AGREED, 0, step, THREADS(1), a, 0, 0);
    cr_assert_eq(first_of(a), 42);
}

Test(safety, the_incumbents_fault_is_reported_unless_it_was_rehearsing) {
    kcc_kernel *step = trial_kernel(step_source);
    kcc_tensor *a = trial_tensor(KCC_I32, 4);
    trials_expect(VERDICT_VOID, 0, step, THREADS(1), a, 7, 0);
    assert_fails(kcc_sync(test_device()), "index 7 is out of bounds");
    next_trial.is_rehearsal = true;
    trials_expect(VERDICT_VOID, 0, step, THREADS(1), a, 8, 0);
    assert_ok(kcc_sync(test_device()));
}

Test(safety, many_trials_may_be_under_way_and_outlive_their_tensors) {
    enum { MOST = 64 };
    kcc_kernel *step = trial_kernel(step_source);
    Replay *replays[MOST];
    for (int i = 0; i < MOST; i++) {
        kcc_tensor *a = trial_tensor(KCC_I32, 2 + 10000 * i);
        next_trial = (NextTrial){i % 3 == 0, i % 2, i % 5 == 0};
        assert_ok(kcc_launch(step, THREADS(1), a, 0, 0));
        cr_assert_not_null(replays[i] = trial_replay, "%s", trial_refusal);
        kcc_tensor_free(a);
    }
    assert_ok(kcc_launch(step, THREADS(1), trial_tensor(KCC_I32, 1), 0, 0));
    assert_contains(trial_refusal, "too many trials");
    for (int i = 0; i < MOST; i++) {
        cr_assert_eq(replay_poll(replays[i], true).verdict, i % 3 ? VERDICT_AGREED : VERDICT_DIFFERED);
        replay_free(replays[i]);
    }
}

Test(safety, what_cannot_be_repeated_on_a_copy_is_refused) {
    static const char *const cases[][2] = {
        {"printf(\"\"); ++*a;", "prints"},
        {"static int calls; *a = ++calls;", "writes a variable"},
        {"while (atomic_load(a) == 5) {} ++*a;", "may wait"},
        {"*a = clock() >= 0;", "clock"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kcc_tensor *a = trial_tensor(KCC_I32, 1);
        assert_ok(kcc_launch(trial_kernel(test_format("[kernel] void k(int *a) { %s }", cases[i][0])),
                             THREADS(1), a));
        assert_contains(trial_refusal, cases[i][1]);
        cr_assert_eq(first_of(a), 1);
    }
    kcc_kernel *copy =
        trial_kernel("[kernel] void copy(int *to, int *from, int flaw) { if (to) *to = *from; }");
    kcc_tensor *plain = trial_tensor(KCC_I32, 1), *pinned;
    assert_ok(kcc_tensor_create_in(test_device(), KCC_MEMORY_PINNED, KCC_I32, KCC_SHAPE(1), &pinned));
    void *bare = (void *)kcc_tensor_address(trial_tensor(KCC_I32, 1)); // NOLINT(*-int-to-ptr)
    assert_ok(kcc_launch(copy, THREADS(1), pinned, plain, 0));
    assert_contains(trial_refusal, "pinned");
    assert_ok(kcc_launch(copy, THREADS(1), KCC_POINTER(bare), plain, 0));
    assert_contains(trial_refusal, "KCC_POINTER");
    trials_expect(VERDICT_AGREED, 0, copy, THREADS(1), plain, pinned, 0);
    trials_expect(VERDICT_AGREED, 0, copy, THREADS(1), plain, KCC_POINTER(bare), 0);
    trials_expect(VERDICT_AGREED, 0, copy, THREADS(1), NULL, plain, 0);
}

// A device with little memory, which counts its scratch blocks.
static const Backend *real;
static size_t free_bytes, scratch_blocks;

static kcc_status scant_left(kcc_device *device, size_t *bytes) {
    (void)device;
    *bytes = free_bytes;
    return KCC_OK;
}

static kcc_status scant_allocate(kcc_device *device, kcc_memory memory, size_t size, bool zeroed,
                                 void **address) {
    if (scratch_blocks && size >= free_bytes) return KCC_ERROR_MEMORY;
    return real->memory_allocate(device, memory, size, zeroed, address);
}

static kcc_status scant_block_allocate(kcc_device *device, MemoryBlock *block) {
    scratch_blocks++;
    return real->block_allocate(device, block);
}

static void scant_block_free(kcc_device *device, const MemoryBlock *block) {
    scratch_blocks--;
    real->block_free(device, block);
}

Test(safety, scratch_memory_is_bounded_reused_and_given_up) {
    enum { MEBIBYTE = 1 << 20 };
    kcc_kernel *step = trial_kernel(step_source);
    static Backend scant;
    scant = *(real = test_device()->backend);
    scant.memory_left = scant_left;
    scant.memory_allocate = scant_allocate;
    scant.block_allocate = scant_block_allocate;
    scant.block_free = scant_block_free;
    test_device()->backend = &scant;
    free_bytes = (size_t)16 * MEBIBYTE;
    kcc_tensor *small = trial_tensor(KCC_I32, MEBIBYTE),
               *large = trial_tensor(KCC_I32, (int64_t)2 * MEBIBYTE);
    assert_ok(kcc_launch(step, THREADS(1), large, 0, 0));
    assert_contains(trial_refusal, "no room");
    cr_assert_eq(first_of(large), 1);
    trials_expect(VERDICT_AGREED, 0, step, THREADS(1), small, 0, 0);
    cr_assert_eq(scratch_blocks, 1);

    assert_ok(kcc_launch(step, THREADS(1), small, 0, 0));
    trial_tensor(KCC_U8, (int64_t)free_bytes);
    cr_assert_eq(scratch_blocks, 0);
    cr_assert_eq(trial_await().verdict, VERDICT_AGREED);

    trials_expect(VERDICT_AGREED, 0, step, THREADS(1), small, 0, 0);
    assert_ok(kcc_device_trim(test_device()));
    cr_assert_eq(scratch_blocks, 0);
    trials_expect(VERDICT_AGREED, 0, step, THREADS(1), small, 0, 0);
    replay_retire(test_device());
    cr_assert_eq(scratch_blocks, 0);
    cr_assert_eq(first_of(small), 7);
}

Test(safety, nothing_waits_for_a_kernel_that_waits_for_the_host) {
    kcc_kernel *step = trial_kernel(step_source),
               *linger = trial_kernel("[kernel] void linger(volatile int *flag) { while (!*flag) {} }");
    kcc_tensor *a = trial_tensor(KCC_I32, 1), *flag;
    kcc_stream *aside;
    assert_ok(kcc_stream_create(test_device(), &aside));
    assert_ok(kcc_tensor_create_in(test_device(), KCC_MEMORY_PINNED, KCC_I32, KCC_SHAPE(1), &flag));
    trials_expect(VERDICT_AGREED, 0, step, THREADS(1), a, 0, 0);
    assert_ok(kcc_launch(linger, KCC_CONFIG(.threads = {1}, .stream = aside), flag));
    assert_ok(kcc_launch(step, THREADS(1), a, 0, 0));
    assert_contains(trial_refusal, "may be waiting for the host");
    replay_retire(test_device());
    atomic_store((atomic_int *)kcc_tensor_address(flag), 1); // NOLINT(*-int-to-ptr)
    assert_ok(kcc_sync(test_device()));
    cr_assert_eq(first_of(a), 3);
}

extern const kcc_bundle compare_bundle;

Test(safety, the_compare_kernel_needs_no_compiler_on_any_gpu) {
    for (const char *arch = TEST_ARCHITECTURES; (arch = strchr(arch, '_')); arch++)
        cr_assert_not_null(bundle_choose(&compare_bundle, KCC_IMAGE_CUBIN, (int)strtol(arch + 1, NULL, 10)),
                           "sm%s", arch);
    cr_assert_not_null(bundle_choose(&compare_bundle, KCC_IMAGE_PTX, 990));
}
