// The standard library beside its peers. A time is that of one call among many in a row on one stream, the
// host's work included. The two sides take turns, and their outputs are compared.
#include <dlfcn.h>
#include <kcc/algorithms.h>
#include <math.h>

#include "bench/bench.h"
#include "bench/peers/peers.h"

enum { ROUNDS = 5, BATCH_MICROSECONDS = 4000, LONGEST_BATCH = 500, SCRATCH_SLACK = 1 << 24 };

typedef struct Size {
    const char *group;
    int count, columns, depth;
} Size;

typedef enum Form { TO_ONE, TO_BINS, TO_SAME, TO_SAME_AND_COUNT, PAIRS, TRANSPOSE, PRODUCT } Form;

typedef struct Operands {
    kcc_tensor *in, *second_in, *out, *second_out;
} Operands;

typedef struct Algorithm {
    const char *name;
    kcc_status (*run)(const Operands *operands);
    kcc_type type;
    Form form;
    double tolerance; // as a share of the largest output
} Algorithm;

static kcc_status run_sum(const Operands *on) { return kcc_reduce(KCC_SUM, on->out, on->in, NULL); }
static kcc_status run_scan(const Operands *on) { return kcc_scan(KCC_SUM, on->out, on->in, NULL); }
static kcc_status run_histogram(const Operands *on) { return kcc_histogram(on->out, on->in, 0, 1, NULL); }
static kcc_status run_bytes(const Operands *on) { return kcc_histogram(on->out, on->in, 0, PEER_BINS, NULL); }
static kcc_status run_sort(const Operands *on) { return kcc_sort(KCC_ASCENDING, on->out, on->in, NULL); }
static kcc_status run_transpose(const Operands *on) { return kcc_transpose(on->out, on->in, NULL); }
static kcc_status run_matmul(const Operands *on) { return kcc_matmul(on->out, on->in, on->second_in, NULL); }

static kcc_status run_select(const Operands *on) {
    return kcc_select("x < 0.5F", on->out, on->second_out, KCC_INPUTS("x", on->in), NULL);
}

static kcc_status run_pairs(const Operands *on) {
    return kcc_sort_pairs(KCC_ASCENDING, on->second_out, on->out, on->in, on->second_in, NULL);
}

static const Algorithm algorithms[] = {
    {"sum", run_sum, KCC_F32, TO_ONE, 1e-5},
    {"scan", run_scan, KCC_F32, TO_SAME, 1e-4},
    {"select", run_select, KCC_F32, TO_SAME_AND_COUNT, 0},
    {"histogram", run_histogram, KCC_F32, TO_BINS, 0},
    {"histogram_bytes", run_bytes, KCC_U8, TO_BINS, 0},
    {"sort", run_sort, KCC_U32, TO_SAME, 0},
    {"sort_floats", run_sort, KCC_F32, TO_SAME, 0},
    {"sort_pairs", run_pairs, KCC_U32, PAIRS, 0},
    {"transpose", run_transpose, KCC_F32, TRANSPOSE, INFINITY}, // its peer only copies
    {"matmul", run_matmul, KCC_F32, PRODUCT, 1e-4},
    {"matmul_bfloat16", run_matmul, KCC_BF16, PRODUCT, 1e-2},
};

static const Size line_sizes[] = {{"tiny", 1 << 10, 1, 1},
                                  {"small", 1 << 20, 1, 1},
                                  {"ragged", 10000019, 1, 1},
                                  {"round", 1 << 27, 1, 1},
                                  {0}};
static const Size transpose_sizes[] = {{"tiny", 32, 32, 1},
                                       {"small", 1024, 1024, 1},
                                       {"ragged", 10007, 9001, 1},
                                       {"round", 8192, 16384, 1},
                                       {0}};
static const Size product_sizes[] = {{"tiny", 256, 256, 256},     {"ragged", 1000, 1000, 1000},
                                     {"small", 65536, 64, 256},   {"small", 64, 64, 65536},
                                     {"round", 4096, 4096, 4096}, {0}};

// One algorithm at one size.
typedef struct Match {
    kcc_device *device;
    const Algorithm *algorithm;
    Operands own, peer;
    kcc_tensor *scratch;
    PeerFunction *peer_function; // or NULL
    PeerCall peer_call;
} Match;

static kcc_tensor *tensor_zeroed(const Match *match, kcc_type type, kcc_shape shape) {
    kcc_tensor *tensor;
    CHECK(kcc_tensor_create(match->device, type, shape, &tensor));
    return tensor;
}

// Factors are centred on zero, as a model's weights are.
static kcc_tensor *tensor_random(const Match *match, kcc_shape shape, uint64_t seed) {
    kcc_tensor *tensor = tensor_zeroed(match, match->algorithm->type, shape);
    CHECK((match->algorithm->form == PRODUCT ? kcc_fill_normal : kcc_fill_uniform)(tensor, seed, NULL));
    return tensor;
}

static void outputs_create(const Match *match, Size size, Operands *operands) {
    const kcc_shape shapes[] = {[TO_ONE] = KCC_SHAPE(1),
                                [TO_BINS] = KCC_SHAPE(PEER_BINS),
                                [TO_SAME... PAIRS] = KCC_SHAPE(size.count),
                                [TRANSPOSE] = KCC_SHAPE(size.columns, size.count),
                                [PRODUCT] = KCC_SHAPE(size.count, size.columns)};
    Form form = match->algorithm->form;
    operands->out = tensor_zeroed(match, form == TO_BINS ? KCC_I32 : match->algorithm->type, shapes[form]);
    if (form == TO_SAME_AND_COUNT) operands->second_out = tensor_zeroed(match, KCC_I64, KCC_SHAPE(1));
    if (form == PAIRS) operands->second_out = tensor_zeroed(match, match->algorithm->type, shapes[form]);
}

static void match_prepare(Match *match, Size size) {
    Form form = match->algorithm->form;
    Operands *own = &match->own;
    kcc_shape shape = form < TRANSPOSE ? KCC_SHAPE(size.count)
                                       : KCC_SHAPE(size.count, form == PRODUCT ? size.depth : size.columns);
    own->in = tensor_random(match, shape, 1);
    if (form == PAIRS) own->second_in = tensor_random(match, shape, 2);
    if (form == PRODUCT) own->second_in = tensor_random(match, KCC_SHAPE(size.depth, size.columns), 2);
    outputs_create(match, size, own);
    if (!match->peer_function) return;
    outputs_create(match, size, &match->peer);
    match->scratch = tensor_zeroed(match, KCC_U8, KCC_SHAPE(3 * kcc_tensor_bytes(own->in) + SCRATCH_SLACK));
    match->peer_call = (PeerCall){kcc_tensor_data(match->peer.out),
                                  kcc_tensor_data(match->peer.second_out),
                                  kcc_tensor_data(own->in),
                                  kcc_tensor_data(own->second_in),
                                  size.count,
                                  size.columns,
                                  size.depth,
                                  kcc_tensor_data(match->scratch),
                                  kcc_tensor_bytes(match->scratch)};
}

static void match_free(Match *match) {
    kcc_tensor *tensors[] = {match->own.in,   match->own.second_in,   match->own.out, match->own.second_out,
                             match->peer.out, match->peer.second_out, match->scratch};
    for (size_t i = 0; i < COUNT_OF(tensors); i++) kcc_tensor_free(tensors[i]);
}

static double batch_microseconds(const Match *match, bool is_peer, int calls) {
    CHECK(kcc_sync(match->device));
    double start = bench_seconds();
    for (int i = 0; i < calls; i++) {
        if (!is_peer)
            CHECK(match->algorithm->run(&match->own));
        else if (match->peer_function(&match->peer_call) != 0)
            errx(1, "the peer of %s failed", match->algorithm->name);
    }
    CHECK(kcc_sync(match->device));
    return 1e6 * (bench_seconds() - start) / calls;
}

// `medians` gets kcc's time, then the peer's.
static void match_time(const Match *match, double medians[2]) {
    int sides = match->peer_function ? 2 : 1;
    double times[2][ROUNDS];
    for (int side = 0; side < sides; side++) batch_microseconds(match, side, 1);
    int calls = (int)fmin(BATCH_MICROSECONDS / batch_microseconds(match, false, 2) + 4, LONGEST_BATCH);
    for (int round = 0; round < ROUNDS; round++)
        for (int side = 0; side < sides; side++) times[side][round] = batch_microseconds(match, side, calls);
    for (int side = 0; side < 2; side++)
        medians[side] = side < sides ? bench_median(times[side], ROUNDS) : NAN;
}

static double largest(const Match *match, const char *expression) {
    KCC_SCOPED(tensor) result = tensor_zeroed(match, KCC_F64, KCC_SHAPE(1));
    double value;
    CHECK(kcc_map_reduce(expression, KCC_MAX, result,
                         KCC_INPUTS("own, peer", match->own.out, match->peer.out), NULL));
    CHECK(kcc_tensor_read(result, &value, sizeof value));
    return value;
}

static bool match_agrees(const Match *match) {
    return largest(match, "fabs((double)own - peer)") <=
           match->algorithm->tolerance * largest(match, "fabs((double)peer)");
}

static void match_run(Bench *bench, void *peers, const Algorithm *algorithm, Size size) {
    Match match = {.device = bench_untuned_device(bench), .algorithm = algorithm};
    if (peers) match.peer_function = dlsym(peers, arena_format(&bench->arena, "peer_%s", algorithm->name));
    double times[2];
    match_prepare(&match, size);
    match_time(&match, times);
    bool is_wrong = match.peer_function && !match_agrees(&match);
    bench->wrong |= is_wrong;
    match_free(&match);

    const char *format = algorithm->form == PRODUCT     ? "%dx%dx%d"
                         : algorithm->form == TRANSPOSE ? "%dx%d"
                                                        : "%d";
    printf("%-16s %16s", algorithm->name,
           arena_format(&bench->arena, format, size.count, size.columns, size.depth));
    bench_cell(10, 1, times[0], "");
    bench_cell(10, 1, times[1], "");
    bench_cell(9, 2, times[1] / times[0], "x");
    puts(is_wrong ? "  WRONG" : "");
}

void section_algorithms(Bench *bench) {
    bool on_gpu = kcc_device_describe(bench_untuned_device(bench))->is_gpu;
    void *peers = on_gpu ? dlopen(bench_path(bench, "share/bench/peers.so"), RTLD_NOW) : NULL;
    if (on_gpu && !peers) printf("No peers: build the target bench_peers (%s).\n", dlerror());
    const char *groups = bench->sizes ? bench->sizes : on_gpu ? NULL : "tiny";
    printf("%-16s %16s %10s %10s %9s\n", "", "size", "kcc us", "peer us", "speed");
    for (const Algorithm *algorithm = algorithms; algorithm < algorithms + COUNT_OF(algorithms);
         algorithm++) {
        const Size *size = algorithm->form == PRODUCT     ? product_sizes
                           : algorithm->form == TRANSPOSE ? transpose_sizes
                                                          : line_sizes;
        for (; size->group && bench_lists(bench->kernels, algorithm->name); size++)
            if (bench_lists(groups, size->group)) match_run(bench, peers, algorithm, *size);
    }
}
