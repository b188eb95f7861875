// The host's time for a launch that uses each feature, compiled at run time and through its typed launcher.
// The peer is always the bare launch of a kernel with three pointers.
#include <math.h>

#include "bench/workload.h"
#include "features.h"

enum { BATCH = 400, ROUNDS = 41, LENGTH = 256 };

// FEATURE(kernel, its arguments...)
#define EACH_FEATURE(FEATURE)                                                                                \
    FEATURE(pointers, data->in, data->out, LENGTH)                                                           \
    FEATURE(tensors, data->in, data->out)                                                                    \
    FEATURE(ranks, data->box, data->box, data->box, data->box, data->out)                                    \
    FEATURE(generic, data->in, data->out)                                                                    \
    FEATURE(specialized, data->in, data->out, 3)                                                             \
    FEATURE(structs, data->in, data->out, STRUCT(data->line))                                                \
    FEATURE(shared, data->in, data->out)

typedef struct Data {
    kcc_config config;
    kcc_tensor *in, *out, *box;
    Line line;
} Data;

#define STRUCT KCC_VALUE
#define FEATURE(name, ...)                                                                                   \
    static kcc_status name##_compiled(kcc_kernel *kernel, const Data *data) {                                \
        return kcc_launch(kernel, data->config, __VA_ARGS__);                                                \
    }
EACH_FEATURE(FEATURE)
#undef FEATURE
#undef STRUCT

#define STRUCT(value) value
#define FEATURE(name, ...)                                                                                   \
    static kcc_status name##_typed(kcc_kernel *kernel, const Data *data) {                                   \
        (void)kernel;                                                                                        \
        return features_##name(data->config, __VA_ARGS__);                                                   \
    }
EACH_FEATURE(FEATURE)
#undef FEATURE

typedef kcc_status Launcher(kcc_kernel *kernel, const Data *data);

static const struct {
    const char *name;
    Launcher *launchers[2];
} features[] = {
#define FEATURE(name, ...) {#name, {name##_compiled, name##_typed}},
    EACH_FEATURE(FEATURE)
#undef FEATURE
};

static double batch_seconds(Launcher *launcher, kcc_kernel *kernel, const Data *data) {
    double start = bench_seconds();
    for (int i = 0; i < BATCH; i++) CHECK(launcher(kernel, data));
    return bench_seconds() - start;
}

static void feature_print(size_t index, const Data *data, Workload *workload, const Contender *peer) {
    Bench *bench = workload->bench;
    kcc_kernel *kernel =
        bench_kernel(bench->tuned, bench_path(bench, "data/bench/features.kc"), features[index].name);
    double seconds[3][ROUNDS], medians[3];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < 3; i++) {
            seconds[i][round] = i ? batch_seconds(features[index].launchers[i - 1], kernel, data)
                                : peer->peer.function ? workload_launch(workload, peer, BATCH)
                                                      : NAN;
            CHECK(kcc_sync(bench->tuned));
        }
    }
    printf("%-14s", features[index].name);
    for (int i = 0; i < 3; i++)
        bench_cell(10, 2, medians[i] = 1e6 * bench_median(seconds[i], ROUNDS) / BATCH, "");
    for (int i = 1; i < 3; i++) bench_cell(10, 2, medians[i] / medians[0], "x");
    putchar('\n');
}

void section_features(Bench *bench) {
    Workload workload = workload_create(bench, plains->pose(LENGTH));
    Contender peer = {.peer = peer_load(bench, "plain", plains->name), .device = bench->tuned};
    Data data = {.config = {.threads = {LENGTH}}, .line = {2, 1}};
    CHECK(kcc_tensor_create(bench->tuned, KCC_F32, KCC_SHAPE(LENGTH), &data.in));
    CHECK(kcc_tensor_create(bench->tuned, KCC_F32, KCC_SHAPE(LENGTH), &data.out));
    CHECK(kcc_tensor_create(bench->tuned, KCC_F32, KCC_SHAPE(2, 2, 2, LENGTH / 8), &data.box));
    printf("%-14s %10s %10s %10s %10s %10s\n", "", "driver us", "JIT us", "typed us", "JIT", "typed");
    for (size_t i = 0; i < COUNT_OF(features); i++) feature_print(i, &data, &workload, &peer);
    workload_free(&workload);
}
