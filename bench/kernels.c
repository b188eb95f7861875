// Kernel speed. Every contender starts from the same outputs and makes the same number of launches, so the
// result of each timed run can be checked: against nvcc's within rounding, and prebuilt and tuned against
// untuned bit for bit. All candidates are set compiling before anything is timed, which keeps every core busy
// at once.
#include <math.h>

#include "bench/process.h"
#include "bench/tuning.h"

typedef enum Column { NVCC, RESTRICT, CU_OFF, KC_OFF, KC_BUILT, CU_TUNED, KC_TUNED, COLUMN_COUNT } Column;

static const char *const column_names[] = {"nvcc",      "restrict",  ".cu off",  ".kc off",
                                           ".kc cubin", ".cu tuned", ".kc tuned"};

typedef struct Entry {
    const Plain *plain;
    Contender contenders[COLUMN_COUNT];
    double milliseconds[COLUMN_COUNT];
} Entry;

typedef struct Meet {
    Bench *bench;
    Entry *entries;
    size_t count;
} Meet;

static bool plain_wanted(Bench *bench, const Plain *plain) {
    for (Size size = 0; size < SIZE_COUNT; size++) {
        if (workload_wanted(bench, plain, size)) return true;
    }
    return false;
}

static Workload meet_workload(const Meet *meet, const Entry *entry, Size size) {
    return workload_create(meet->bench, entry->plain->pose(entry->plain->sizes[size]));
}

static void meet_enter(Meet *meet, const Plain *plain) {
    Entry *entry = &meet->entries[meet->count++];
    entry->plain = plain;
    for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++)
        entry->contenders[CU_TUNED + dialect] =
            contender_compile(meet->bench, meet->bench->tuned, plain, dialect);
    for (Size size = 0; size < SIZE_COUNT; size++) {
        if (!workload_wanted(meet->bench, plain, size)) continue;
        Workload workload = meet_workload(meet, entry, size);
        tuning_start(&workload, &entry->contenders[CU_TUNED]);
        tuning_start(&workload, &entry->contenders[KC_TUNED]);
        workload_free(&workload);
    }
}

static Meet meet_begin(Bench *bench) {
    Meet meet = {.bench = bench};
    bench_untuned_device(bench);
    meet.entries = arena_array(&bench->arena, Entry, plains_count());
    for (const Plain *plain = plains; plain->name; plain++) {
        if (plain_wanted(bench, plain)) meet_enter(&meet, plain);
    }
    if (!meet.count) errx(2, "--kernels and --sizes choose nothing");
    return meet;
}

// All the kernels in one file, as the kcc command builds it. NULL where the device is no GPU.
static kcc_module *module_prebuild(Bench *bench) {
    const kcc_device_info *info = kcc_device_describe(bench->untuned);
    if (!info->is_gpu) return NULL;
    const char *cubin = arena_format(&bench->arena, "%s/joined.cubin", bench->scratch);
    process_run((const char *[]){bench_path(bench, "bin/bench_measure"), bench_path(bench, "bin/kcc"),
                                 sources_join(bench, plains_count(), DIALECT_KC),
                                 arena_format(&bench->arena, "--arch=sm_%d", info->arch), "-o", cubin, NULL});
    kcc_module *module;
    CHECK(kcc_module_load(bench->untuned, cubin, NULL, &module));
    return module;
}

static void entry_add_rivals(Entry *entry, Bench *bench, kcc_module *prebuilt) {
    const char *name = entry->plain->name;
    entry->contenders[NVCC] = (Contender){.peer = peer_load(bench, "plain", name), .device = bench->untuned};
    entry->contenders[RESTRICT] =
        (Contender){.peer = peer_load(bench, "restrict", name), .device = bench->untuned};
    for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++)
        entry->contenders[CU_OFF + dialect] = contender_compile(bench, bench->untuned, entry->plain, dialect);
    entry->contenders[KC_BUILT] = (Contender){.device = bench->untuned, .dialect = DIALECT_KC};
    if (prebuilt) CHECK(kcc_module_kernel(prebuilt, name, &entry->contenders[KC_BUILT].kernel));
}

// One kernel at one size.
typedef struct Heat {
    Workload workload;
    int launches; // in each timed run
    int runs;
    Tensors reference, untuned[DIALECT_COUNT];
} Heat;

// Short kernels are launched many times a run, to outlast the clock's grain; long ones get few runs.
static Heat heat_begin(Workload workload, const Contender *first) {
    Heat heat = {.workload = workload};
    double pilot = workload_time(&heat.workload, first, 1);
    if (pilot < 5) pilot = workload_time(&heat.workload, first, 2);
    heat.launches = (int)fmin(ceil(1 / pilot), 200);
    heat.runs = pilot < 5 ? 5 : 3;

    workload_reset(&heat.workload);
    workload_time(&heat.workload, first, heat.launches);
    heat.reference = workload_snapshot(&heat.workload);
    workload_reset(&heat.workload);
    if (workload_matches(&heat.workload, &heat.reference, MATCH_CLOSELY))
        errx(1, "the check cannot tell a kernel's output from no output");
    return heat;
}

static void heat_end(Heat *heat) {
    tensors_free(&heat->reference);
    for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++) tensors_free(&heat->untuned[dialect]);
    workload_free(&heat->workload);
}

// The median time, or NAN if an output was wrong.
static double heat_run(Heat *heat, const Contender *contender, Column column) {
    double times[5];
    Tensors *untuned = &heat->untuned[contender->dialect];
    bool right = true;
    for (int i = 0; i < heat->runs; i++) {
        workload_reset(&heat->workload);
        times[i] = workload_time(&heat->workload, contender, heat->launches);
        right &= workload_matches(&heat->workload, &heat->reference, MATCH_CLOSELY);
        if (column > KC_OFF) right &= workload_matches(&heat->workload, untuned, MATCH_BITS);
    }
    if (column == CU_OFF || column == KC_OFF) *untuned = workload_snapshot(&heat->workload);
    return right ? bench_median(times, heat->runs) : NAN;
}

static bool entry_has(const Entry *entry, Column column) {
    return entry->contenders[column].kernel || entry->contenders[column].peer.function;
}

// What the others are compared with: nvcc, where there is one.
static Column entry_baseline(const Entry *entry) { return entry_has(entry, NVCC) ? NVCC : CU_OFF; }

static double entry_gain(const Entry *entry, Column column) {
    return entry->milliseconds[entry_baseline(entry)] / entry->milliseconds[column];
}

static void entry_run(const Meet *meet, Entry *entry, Size size) {
    Column baseline = entry_baseline(entry);
    Heat heat = heat_begin(meet_workload(meet, entry, size), &entry->contenders[baseline]);
    tuning_settle(&heat.workload, &entry->contenders[CU_TUNED]);
    tuning_settle(&heat.workload, &entry->contenders[KC_TUNED]);
    for (Column column = 0; column < COLUMN_COUNT; column++)
        entry->milliseconds[column] =
            entry_has(entry, column) ? heat_run(&heat, &entry->contenders[column], column) : NAN;
    heat_end(&heat);

    printf("%-13s %10lld", entry->plain->name, (long long)entry->plain->sizes[size]);
    bench_cell(9, 4, entry->milliseconds[baseline], "");
    for (Column column = RESTRICT; column < COLUMN_COUNT; column++)
        bench_cell(9, 2, entry_gain(entry, column), "x");
    bench_cell(11, 2, entry->milliseconds[RESTRICT] / entry->milliseconds[KC_TUNED], "x");
    for (Column column = baseline; column < COLUMN_COUNT; column++) {
        if (!entry_has(entry, column) || !isnan(entry->milliseconds[column])) continue;
        printf("  WRONG: %s", column_names[column]);
        meet->bench->wrong = true;
    }
    putchar('\n');
}

// `groups` has a bit for each Group that the mean covers.
static void means_print(const Meet *meet, const char *title, unsigned groups) {
    Mean gains[COLUMN_COUNT] = {0};
    for (const Entry *entry = meet->entries; entry < meet->entries + meet->count; entry++) {
        if (!(groups >> entry->plain->group & 1)) continue;
        for (Column column = 0; column < COLUMN_COUNT; column++)
            mean_add(&gains[column], entry_gain(entry, column));
    }
    if (!gains[KC_TUNED].count) return;
    printf("%-34s",
           arena_format(&meet->bench->arena, "geometric mean, %s (%d)", title, gains[KC_TUNED].count));
    for (Column column = RESTRICT; column < COLUMN_COUNT; column++)
        bench_cell(9, 2, mean_value(gains[column]), "x");
    bench_cell(11, 2, mean_value(gains[KC_TUNED]) / mean_value(gains[RESTRICT]), "x");
    putchar('\n');
}

static void table_print(const Meet *meet, Size size) {
    const char *baseline = entry_baseline(meet->entries) == NVCC ? "nvcc ms" : ".cu ms";
    printf("\n%-13s %10s %9s", size_names[size], "n", baseline);
    for (Column column = RESTRICT; column < COLUMN_COUNT; column++) printf(" %9s", column_names[column]);
    printf(" %11s\n", "on restrict");
    for (size_t i = 0; i < meet->count; i++) entry_run(meet, &meet->entries[i], size);
    means_print(meet, "the ten", 1U << GROUP_TEN);
    means_print(meet, "indirect", 1U << GROUP_INDIRECT);
    means_print(meet, "unseen", 1U << GROUP_UNSEEN);
    means_print(meet, "all", ~0U);
}

void section_kernels(Bench *bench) {
    Meet meet = meet_begin(bench);
    kcc_module *prebuilt = module_prebuild(bench);
    for (size_t i = 0; i < meet.count; i++) entry_add_rivals(&meet.entries[i], bench, prebuilt);
    puts("Speed as a multiple of the first column's. The last column is tuned .kc over nvcc with "
         "__restrict__.");
    for (Size size = 0; size < SIZE_COUNT; size++) {
        if (workload_wanted(bench, meet.entries->plain, size)) table_print(&meet, size);
    }
}

void section_candidates(Bench *bench) {
    Meet meet = meet_begin(bench);
    for (Entry *entry = meet.entries; entry < meet.entries + meet.count; entry++) {
        for (Size size = 0; size < SIZE_COUNT; size++) {
            if (!workload_wanted(bench, entry->plain, size)) continue;
            Workload workload = meet_workload(&meet, entry, size);
            for (Column column = CU_TUNED; column <= KC_TUNED; column++) {
                printf("\n-- %s%.3s, %s\n", entry->plain->name, column_names[column], size_names[size]);
                tuning_settle(&workload, &entry->contenders[column]);
                tuning_explain(&entry->contenders[column]);
            }
            workload_free(&workload);
        }
    }
}
