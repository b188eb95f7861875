// How a compile's processor time and memory grow with its source. Each compile is a process of its own, and
// what the smallest source of its shape costs is taken off. Linear growth shows as ten times the cost in each
// next column.
#include <math.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/process.h"
#include "compiler/compiler.h"
#include "tests/harness/pattern.h"

enum { ARCH = 90, PROCESSORS = 132, BLOCKS = 4096, BLOCK_SIZE = 256, MOST_SECONDS = 60 };

typedef struct Shape {
    const char *name;
    size_t copies;
    const char *pattern;
} Shape;

static const Shape shapes[] = {
#define SHAPE(name, copies, pattern) {name, copies, pattern},
#include "bench/shapes.def"
#undef SHAPE
};

typedef struct Stage {
    const char *name, *title;
    uint32_t target;
    CompilerEmit emit;
    bool is_variant;
    size_t largest; // of the multiples of a shape's copies
} Stage;

static const Stage stages[] = {
    {"nvvm", "kcc's share: source to NVVM IR", ARCH, COMPILER_EMIT_NVVM, false, 100},
    {"variant", "source to the first candidate's NVVM IR", ARCH, COMPILER_EMIT_NVVM, true, 100},
    {"ptx", "source to PTX", ARCH, COMPILER_EMIT_PTX, false, 10},
    {"cpu", "source to cpu code", COMPILER_CPU, COMPILER_EMIT_BINARY, false, 10},
};

// Returns whether it compiled. The variant is for the slots of PATTERN_KERNEL.
static bool source_compile(const Stage *stage, const Shape *shape, size_t copies) {
    static const ImageSlotFact slots[] = {{.alignment = 16, .region = 1},
                                          {.alignment = 16, .region = 2},
                                          {0},
                                          {.known = true, .value = (int64_t)BLOCKS * BLOCK_SIZE}};
    static const CompilerVariant variant = {
        "k", .facts = {{BLOCKS, 1, 1}, {BLOCK_SIZE, 1, 1}, PROCESSORS, COUNT_OF(slots), .slots = slots}};
    Arena arena = {0};
    Text source = {.arena = &arena};
    pattern_expand(&source, shape->pattern, copies);
    CompilerRequest request = {.text = source.data,
                               .target = stage->target,
                               .emit = stage->emit,
                               .launches = IMAGE_SMALL_LAUNCHES,
                               .variant = stage->is_variant ? &variant : NULL};
    CompilerResult result;
    const char *error;
    const Compiler *compiler = compiler_open(&error);
    bool compiled = compiler && compiler->compile(&request, &result) == COMPILER_OK;
    if (!compiled) warnx("%s", compiler ? result.diagnostics : error);
    return compiled;
}

// Not finite if it ran out of time.
static Cost compile_measure(const Stage *stage, const Shape *shape, size_t copies) {
    pid_t child = fork();
    if (child < 0) err(1, "fork");
    if (!child) {
        setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_SECONDS, MOST_SECONDS});
        _exit(!source_compile(stage, shape, copies));
    }
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0) err(1, "wait4");
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) return (Cost){NAN, NAN};
    if (status) errx(1, "%zu copies of %s did not compile", copies, shape->name);
    struct timeval time;
    timeradd(&usage.ru_utime, &usage.ru_stime, &time);
    return (Cost){1e3 * (double)time.tv_sec + 1e-3 * (double)time.tv_usec, (double)usage.ru_maxrss / 1024};
}

static void row_print(const Stage *stage, const Shape *shape, size_t largest) {
    Cost least = compile_measure(stage, shape, 1);
    printf("%-11s %7zu", shape->name, shape->copies);
    for (size_t multiple = 1; multiple <= largest; multiple *= 10) {
        Cost cost = compile_measure(stage, shape, multiple * shape->copies);
        bench_cell(9, 1, cost.milliseconds - least.milliseconds, "");
        bench_cell(7, 1, cost.megabytes - least.megabytes, "");
    }
    printf("\n");
}

// --kernels chooses shapes, and --sizes stages. `tiny` is all stages at the smallest size.
void section_scaling(Bench *bench) {
    bool is_tiny = bench->sizes && bench_lists(bench->sizes, "tiny"), names_stages = false;
    for (size_t i = 0; i < COUNT_OF(stages); i++) names_stages |= bench_lists(bench->sizes, stages[i].name);
    for (const Stage *stage = stages; stage < stages + COUNT_OF(stages); stage++) {
        if (names_stages && !bench_lists(bench->sizes, stage->name)) continue;
        size_t largest = is_tiny ? 1 : stage->largest;
        printf("%s\n%-11s %7s", stage->title, "shape", "copies");
        for (size_t multiple = 1; multiple <= largest; multiple *= 10)
            printf(" %5zux ms %7s", multiple, "MB");
        printf("\n");
        for (const Shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++)
            if (bench_lists(bench->kernels, shape->name)) row_print(stage, shape, largest);
    }
}
