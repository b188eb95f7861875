// The front end alone, from text to IR, on one core. The source is some of the plain kernels, repeated
// under new names, so that it is ordinary code at any size. Linear growth shows as equal rows.
#include <string.h>
#include <time.h>

#include "bench/bench.h"
#include "frontend/frontend.h"
#include "support/file.h"

enum { RUNS = 5, FEWEST_LINES = 1000, MOST_LINES = 100000 };

// Each of these files defines only its kernel.
static const char *const kernels[] = {"add",       "box_filter", "convolution",  "grayscale", "histogram",
                                      "jacobi",    "matmul",     "matmul_tiled", "matvec",    "nbody",
                                      "reduce",    "softmax",    "spmv",         "stencil3d", "syrk",
                                      "transpose", "vecmat"};

typedef struct Source {
    Text text;
    size_t lines, copies;
} Source;

// Appends a file, with a number after its kernel's name.
static void copy_add(Source *source, const char *text, const char *kernel) {
    const char *name = strstr(text, arena_format(source->text.arena, " %s(", kernel));
    if (!name) errx(1, "no kernel %s in its file", kernel);
    const char *rest = name + 1 + strlen(kernel);
    text_format(&source->text, "%.*s_%zu%s", (int)(rest - text), text, source->copies++, rest);
    for (; *text; text++) source->lines += *text == '\n';
}

static void source_grow(Bench *bench, Source *source, const char *ending, size_t lines) {
    while (source->lines < lines) {
        for (size_t i = 0; i < COUNT_OF(kernels); i++) {
            const char *path = bench_path(bench, "data/bench/kernels/%s.%s", kernels[i], ending);
            Text file = {.arena = &bench->arena};
            if (!file_read(AT_FDCWD, path, &file)) err(1, "%s", path);
            copy_add(source, text_string(&file), kernels[i]);
        }
    }
}

// Returns seconds of processor time, and sets `bytes` to the memory that was taken.
static double source_compile(const Source *source, bool cuda, size_t *bytes) {
    Arena arena = {0};
    Sources sources = {.arena = &arena};
    Diagnostics diagnostics = {&sources, .text = {.arena = &arena}};
    FrontendOptions options = {
        .source = {.text = source->text.data, .length = source->text.length, .cuda = cuda, .arch = 90}};
    clock_t start = clock();
    if (!frontend_compile(&arena, &options, &diagnostics).module)
        errx(1, "%s", text_string(&diagnostics.text));
    *bytes = arena.reserved;
    arena_free(&arena);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static void rows_print(Bench *bench, const char *ending) {
    Source source = {.text = {.arena = &bench->arena}};
    size_t most = bench->sizes && bench_lists(bench->sizes, "tiny") ? FEWEST_LINES : MOST_LINES;
    for (size_t lines = FEWEST_LINES; lines <= most; lines *= 10) {
        source_grow(bench, &source, ending, lines);
        double times[RUNS], count = (double)source.lines;
        size_t bytes;
        for (int i = 0; i < RUNS; i++) times[i] = source_compile(&source, !strcmp(ending, "cu"), &bytes);
        double seconds = bench_median(times, RUNS);
        printf(".%-5s %9zu %9.1f %12.0f %13.0f\n", ending, source.lines, 1e3 * seconds, count / seconds,
               (double)bytes / count);
    }
}

void section_frontend(Bench *bench) {
    printf("%-6s %9s %9s %12s %13s\n", "source", "lines", "ms", "lines/s", "bytes a line");
    rows_print(bench, "kc");
    rows_print(bench, "cu");
}
