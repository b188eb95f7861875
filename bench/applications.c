// The programs of applications/, each run as a whole process: on nvcc's kernels, with KCC_TUNE=off, and twice
// with default settings. Only the last run finds anything in its cache.
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/process.h"

static const char *const applications[] = {"transformer", "solver", "pictures"};

typedef enum Column { NVCC, OFF, FIRST, SECOND, COLUMN_COUNT } Column;

enum { MOST_PHASES = 4 };

// What a run printed. The last phase is the whole process.
typedef struct Report {
    struct Phase {
        const char *name;
        double milliseconds;
    } phases[MOST_PHASES + 1];
    int phase_count;
    double checksum;
} Report;

static Report report_read(Bench *bench, const char *output) {
    static const char time_label[] = "time of ", checksum_label[] = "checksum: ";
    const char *checksum = strstr(output, checksum_label);
    if (!checksum) errx(1, "no checksum in: %s", output);
    Report report = {.checksum = strtod(checksum + strlen(checksum_label), NULL)};
    while (report.phase_count < MOST_PHASES && (output = strstr(output, time_label))) {
        output += strlen(time_label);
        size_t length = strcspn(output, ":");
        report.phases[report.phase_count++] =
            (struct Phase){arena_string(&bench->arena, output, length), strtod(output + length + 1, NULL)};
    }
    return report;
}

static const char *fatbin_path(Bench *bench, const char *name) {
    return bench_path(bench, "share/bench/%s.fatbin", name);
}

static Report application_run(Bench *bench, const char *name, Column column, bool is_tiny) {
    Command command = {{"env"}};
    const char **word = command.words + 1;
    if (column == OFF) *word++ = "KCC_TUNE=off";
    if (column == NVCC) {
        *word++ =
            arena_format(&bench->arena, "LD_PRELOAD=%s", bench_path(bench, "lib/libbench_nvcc_launches.so"));
        *word++ = arena_format(&bench->arena, "BENCH_FATBIN=%s", fatbin_path(bench, name));
    }
    *word++ = bench_path(bench, "bin/bench_%s", name);
    if (is_tiny) *word++ = "tiny";
    if (column != SECOND) CHECK(kcc_cache_clear());

    char output[1024];
    double start = bench_seconds();
    process_read(command.words, output, sizeof output);
    double milliseconds = 1e3 * (bench_seconds() - start);
    Report report = report_read(bench, output);
    report.phases[report.phase_count++] = (struct Phase){"process", milliseconds};
    return report;
}

// kcc's runs give the same bits. nvcc fuses other products.
static bool checksums_agree(const Report *reports, bool has_nvcc) {
    double expected = reports[OFF].checksum;
    return reports[FIRST].checksum == expected && reports[SECOND].checksum == expected &&
           (!has_nvcc || fabs(reports[NVCC].checksum - expected) <= 1e-4 * fabs(expected));
}

static void rows_print(Bench *bench, const char *name, bool is_gpu, bool is_tiny) {
    bool has_nvcc = is_gpu && access(fatbin_path(bench, name), R_OK) == 0;
    Report reports[COLUMN_COUNT];
    for (Column column = has_nvcc ? NVCC : OFF; column < COLUMN_COUNT; column++)
        reports[column] = application_run(bench, name, column, is_tiny);
    bool agree = checksums_agree(reports, has_nvcc);
    bench->wrong |= !agree;

    for (int i = 0; i < reports[OFF].phase_count; i++) {
        double times[COLUMN_COUNT];
        printf("%-12s %-10s", name, reports[OFF].phases[i].name);
        for (Column column = 0; column < COLUMN_COUNT; column++) {
            times[column] = column != NVCC || has_nvcc ? reports[column].phases[i].milliseconds : NAN;
            bench_cell(9, 1, times[column], "");
        }
        for (Column baseline = NVCC; baseline <= OFF; baseline++)
            for (Column column = FIRST; column <= SECOND; column++)
                bench_cell(9, 2, times[baseline] / times[column], "x");
        puts(agree ? "" : "  WRONG");
    }
}

void section_applications(Bench *bench) {
    bool is_gpu = kcc_device_describe(bench_device(bench))->is_gpu;
    bool is_tiny = bench->sizes ? bench_lists(bench->sizes, "tiny") : !is_gpu;
    // This brings the compiler's libraries into memory, which the first timed run would otherwise pay for.
    application_run(bench, applications[0], OFF, true);
    printf("%-23s %39s %19s %19s\n", "", "milliseconds", "gain over nvcc", "gain over off");
    printf("%-23s %9s %9s %9s %9s %9s %9s %9s %9s\n", "", "nvcc", "off", "first", "second", "first", "second",
           "first", "second");
    for (size_t i = 0; i < COUNT_OF(applications); i++)
        if (bench_lists(bench->programs, applications[i]))
            rows_print(bench, applications[i], is_gpu, is_tiny);
}
