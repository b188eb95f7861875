// A smaller size takes the start of each tensor's memory, packed, as a program that reuses its buffers does.
#include "bench/program.h"

#include "bench/driver.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { CHANGING_SIZES = 1000 };

// Inputs may be indices. Those of the smallest problem are valid in all the larger ones.
static Problem problem_span(const Plain *plain, int64_t least, int64_t most) {
    Problem smallest = plain->pose(least), largest = plain->pose(most);
    for (int i = 0; i < MAX_OPERANDS; i++) largest.operands[i].spread = smallest.operands[i].spread;
    return largest;
}

Program program_create(Bench *bench, const Plain *plain, int64_t size, bool changes) {
    int64_t range = changes ? size / 4 : 0;
    Program program = {.plain = plain,
                       .workload = workload_create(bench, problem_span(plain, size - range, size)),
                       .size_count = changes ? CHANGING_SIZES : 1};
    program.sizes = arena_array(&bench->arena, int64_t, program.size_count);
    unsigned short seed[3] = {1, 2, plain - plains};
    for (int i = 0; i < program.size_count; i++) program.sizes[i] = size - nrand48(seed) % (range + 1);
    return program;
}

void program_free(Program *program) { workload_free(&program->workload); }

// How many of its sizes a program gets to.
static int program_sizes_used(const Program *program) {
    bool is_short = program->launches && program->launches < program->size_count;
    return is_short ? program->launches : program->size_count;
}

static int size_compare(const void *left, const void *right) {
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

double program_sample(const Program *program, const Contender *contender, int count) {
    Arena *arena = &program->workload.bench->arena;
    int used = program_sizes_used(program);
    int64_t *sorted = arena_copy(arena, program->sizes, used * sizeof *sorted);
    qsort(sorted, used, sizeof *sorted, size_compare);

    Program sample = {program->plain, program->workload, .size_count = count < used ? count : used};
    sample.launches = count - count % sample.size_count;
    sample.sizes = arena_array(arena, int64_t, sample.size_count);
    for (int i = 0; i < sample.size_count; i++)
        sample.sizes[i] = sorted[(2 * i + 1) * used / (2 * sample.size_count)];
    Run run = run_prepare(&sample, *contender);
    double seconds = run_time(&run);
    run_free(&run);
    return seconds / sample.launches;
}

// The first launch may load the kernel. Short launches are then repeated, so that the wait is little of their
// time.
double program_pilot(const Program *program, const Contender *contender) {
    double first = program_sample(program, contender, 1), enough = 2e-3;
    double each = fmin(first, program_sample(program, contender, 1));
    return each > enough ? each : program_sample(program, contender, (int)ceil(enough / each));
}

static kcc_tensor *tensor_view(const kcc_tensor *flat, kcc_shape shape) {
    int64_t count = 1;
    for (int i = 0; i < shape.rank; i++) count *= shape.extents[i];
    KCC_SCOPED(tensor) start = NULL;
    kcc_tensor *view;
    CHECK(kcc_tensor_slice(flat, 0, 0, count, &start));
    CHECK(kcc_tensor_reshape(start, shape, &view));
    return view;
}

static kcc_tensor *tensor_clone(const kcc_tensor *tensor) {
    kcc_tensor *clone;
    CHECK(kcc_tensor_create(kcc_tensor_device(tensor), kcc_tensor_type(tensor), kcc_tensor_shape(tensor),
                            &clone));
    CHECK(kcc_tensor_copy(clone, tensor));
    CHECK(kcc_sync(kcc_tensor_device(tensor)));
    return clone;
}

Run run_prepare(const Program *program, Contender contender) {
    int used = program_sizes_used(program);
    Run run = {program, contender, used, .views = calloc(used, sizeof *run.views),
               .calls = calloc(used, sizeof *run.calls)};
    if (!run.views || !run.calls) err(1, "calloc");
    Tensors flat = {0};
    for (int i = 0; i < MAX_OPERANDS; i++) {
        const kcc_tensor *whole = program->workload.tuned.of[i];
        if (whole) flat.of[i] = tensor_flatten(contender.device, whole, kcc_tensor_type(whole));
        if (whole && program->is_alone) run.copies.of[i] = tensor_clone(flat.of[i]);
    }
    const Tensors *memory = program->is_alone ? &run.copies : &flat;
    for (int size = 0; size < used; size++) {
        Problem problem = program->plain->pose(program->sizes[size]);
        for (int i = 0; i < MAX_OPERANDS; i++)
            if (flat.of[i]) run.views[size].of[i] = tensor_view(memory->of[i], problem.operands[i].shape);
        call_prepare(&run.calls[size], &problem, &run.views[size], contender.dialect);
    }
    tensors_free(&flat);
    return run;
}

void run_free(Run *run) {
    for (int i = 0; i < MAX_OPERANDS; i++) {
        if (!run->copies.of[i]) continue;
        KCC_SCOPED(tensor)
        flat = tensor_flatten(run->contender.device, run->program->workload.tuned.of[i],
                              kcc_tensor_type(run->copies.of[i]));
        CHECK(kcc_tensor_copy(flat, run->copies.of[i]));
    }
    tensors_free(&run->copies);
    for (int size = 0; size < run->size_count; size++) tensors_free(&run->views[size]);
    free(run->views);
    free(run->calls);
}

void run_launch(const Run *run, int launch) {
    call_launch(&run->calls[launch % run->size_count], &run->contender);
}

static double thread_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// The thread's own clock stops while anything else has its core, as real work would.
static void host_compute(double seconds) {
    double end = thread_seconds() + seconds;
    while (thread_seconds() < end) continue;
}

double run_time(const Run *run) {
    bool hides_context = run->program->is_alone && kcc_device_describe(run->contender.device)->is_gpu;
    CUcontext context = NULL;
    if (hides_context) {
        DRIVER(cuCtxGetCurrent, &context);
        DRIVER(cuCtxSetCurrent, NULL);
    }
    double start = bench_seconds();
    for (int i = 0; i < run->program->launches; i++) {
        run_launch(run, i);
        if (run->program->waits) CHECK(kcc_sync(run->contender.device));
    }
    if (run->program->host_seconds > 0) host_compute(run->program->host_seconds);
    CHECK(kcc_sync(run->contender.device));
    double seconds = bench_seconds() - start;
    if (hides_context) DRIVER(cuCtxSetCurrent, context);
    return seconds;
}
