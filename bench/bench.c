// Devices, paths, clocks and statistics for the sections.
#include "bench/bench.h"

#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/file.h"
#include "support/system.h"

kcc_device *bench_device(Bench *bench) {
    if (!bench->tuned) {
        double start = bench_seconds();
        CHECK(kcc_device_open(NULL, &bench->tuned));
        bench->opening_seconds = bench_seconds() - start;
        const kcc_device_info *info = kcc_device_describe(bench->tuned);
        printf("kcc %s on %s (%s)\n", kcc_version(), info->name, info->id);
    }
    return bench->tuned;
}

kcc_device *bench_new_device(Bench *bench, bool tunes) {
    const char *id = kcc_device_describe(bench_device(bench))->id, *setting = getenv("KCC_TUNE");
    setting = arena_format(&bench->arena, "%s", setting ? setting : "auto");
    if (!tunes) setenv("KCC_TUNE", "off", true);
    kcc_device *device;
    CHECK(kcc_device_open(id, &device));
    setenv("KCC_TUNE", setting, true);
    return device;
}

kcc_device *bench_untuned_device(Bench *bench) {
    if (!bench->untuned) bench->untuned = bench_new_device(bench, false);
    return bench->untuned;
}

const char *bench_path(Bench *bench, const char *format, ...) {
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program)) err(1, "/proc/self/exe");
    va_list arguments;
    va_start(arguments, format);
    const char *path = arena_vformat(&bench->arena, format, arguments);
    va_end(arguments);
    return arena_format(&bench->arena, "%s/%s", dirname(dirname(program)), path);
}

Text bench_read(Bench *bench, const char *path) {
    Text text = {.arena = &bench->arena};
    if (!file_read(AT_FDCWD, path, &text)) err(1, "%s", path);
    return text;
}

kcc_kernel *bench_kernel(kcc_device *device, const char *path, const char *name) {
    kcc_module *module;
    kcc_kernel *kernel;
    CHECK(kcc_module_load(device, path, NULL, &module));
    CHECK(kcc_module_kernel(module, name, &kernel));
    return kernel;
}

bool bench_lists(const char *list, const char *name) {
    if (!list) return true;
    for (;;) {
        size_t length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0) return true;
        if (!list[length]) return false;
        list += length + 1;
    }
}

double bench_seconds(void) { return 1e-9 * (double)system_nanoseconds(); }

static int double_compare(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_median(double *values, size_t count) {
    qsort(values, count, sizeof *values, double_compare);
    return values[count / 2];
}

void mean_add(Mean *mean, double ratio) {
    if (!isfinite(ratio)) return;
    mean->logarithms += log(ratio);
    mean->count++;
}

double mean_value(Mean mean) { return mean.count ? exp(mean.logarithms / mean.count) : NAN; }

void bench_cell(int width, int decimals, double value, const char *unit) {
    if (isfinite(value))
        printf(" %*.*f%s", width - (int)strlen(unit), decimals, value, unit);
    else
        printf(" %*s", width, "-");
}
