// The spy reaches into the device to swap its backend, and to turn off what depends on real time.
#include "tests/tuner/spy.h"

#include "runtime/tuner/per_device.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_EVENTS = 4096, MOST_VARIANTS = 1024 };

Spy spy;

static const Backend *real;
static Backend spying;
static pthread_t opener;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *variant_codes[MOST_VARIANTS];
static struct Stamp {
    void *event;
    double time;
} stamps[MOST_EVENTS];

static struct Stamp *stamp_find(void *event) {
    struct Stamp *stamp = stamps;
    while (stamp < stamps + MOST_EVENTS - 1 && stamp->event && stamp->event != event) stamp++;
    return stamp;
}

int rank_of(int candidate) { return candidate < 0 ? candidate : (int)candidate_rank((uint32_t)candidate); }

// An exact candidate that leaves an integer unfolded gains a little less.
static double assumptions_ratio(const ImageVariant *variant) {
    if (variant->plan.any_size) return 1;
    return variant->domain ? (1 + 3 * spy.exact_ratio) / 4 : spy.exact_ratio;
}

typedef enum Fate { FATE_RUNS, FATE_FAILS, FATE_SKIPPED } Fate;

static Fate launch_note(const ImageKernel *image) {
    const ImageVariant *variant = image->variant;
    if (strcmp(image->name, "compare") == 0) {
        spy.comparisons++;
        return FATE_RUNS;
    }
    uint32_t rank = variant ? candidate_rank(variant->candidate) : 0;
    if (variant ? spy.refused >> rank & 1 : spy.refuses_general) return FATE_FAILS;
    spy.last = variant ? (int)variant->candidate : KCC_GENERAL;
    spy.clock += spy.general_time * (variant ? spy.ratios[rank] * assumptions_ratio(variant) : 1);
    spy.all_launches++;
    if (!variant) return FATE_RUNS;
    spy.launches[rank]++;
    spy.variant_launches++;
    return spy.wrong >> rank & 1 ? FATE_SKIPPED : FATE_RUNS;
}

static kcc_status spy_submit(kcc_device *device, void *stream, const Command *command) {
    pthread_mutex_lock(&lock);
    Fate fate = command->kind == COMMAND_LAUNCH ? launch_note(command->dispatch->function->image) : FATE_RUNS;
    spy.waits += command->kind == COMMAND_WAIT && command->native != device->ordered_event;
    if (command->kind == COMMAND_GRAPH) spy.clock += spy.graph_time;
    if (command->kind == COMMAND_RECORD && command->native != device->ordered_event) {
        if (spy.refuses_records) fate = FATE_FAILS;
        *stamp_find(command->native) = (struct Stamp){command->native, spy.clock};
        spy.timings++;
    }
    pthread_mutex_unlock(&lock);
    if (fate == FATE_RUNS) return real->stream_submit(device, stream, command);
    return fate == FATE_FAILS ? KCC_ERROR_DEVICE : KCC_OK;
}

// However slowly the test runs, the feeder must not run out of patience and empty the backlog.
static void feeder_detain(const Backlog *backlog) {
    if (pthread_equal(pthread_self(), opener)) return;
    while (spy.is_stalled && backlog->fed < backlog->added && !backlog->waiters) usleep(100);
}

static kcc_status spy_query(kcc_device *device, void *event, bool wait, bool *done) {
    feeder_detain(&device->backlog);
    if (device->backlog.waiters && device->backlog.awaited) {
        spy.is_stalled = false;
        if (atomic_exchange(&spy.loses_device, false)) {
            strcpy(device->loss, "the spy has lost the device");
            device->is_lost = true;
        }
    }
    if (wait || !spy.is_stalled) return real->event_query(device, event, wait, done);
    *done = false;
    return KCC_OK;
}

static kcc_status spy_elapsed(kcc_device *device, void *start, void *stop, double *milliseconds) {
    kcc_status status = real->event_elapsed(device, start, stop, milliseconds);
    pthread_mutex_lock(&lock);
    *milliseconds = 1e3 * (stamp_find(stop)->time - stamp_find(start)->time);
    pthread_mutex_unlock(&lock);
    return status;
}

static kcc_status spy_graph_create(kcc_device *device, const Command *const *commands, size_t count,
                                   void **graph) {
    for (size_t i = 0; i < count; i++)
        if (commands[i]->kind == COMMAND_LAUNCH) launch_note(commands[i]->dispatch->function->image);
    return real->graph_create(device, commands, count, graph);
}

static kcc_status spy_load(kcc_device *device, const void *image, size_t size, void **code) {
    if (spy.lingers && !pthread_equal(pthread_self(), opener)) {
        spy.lingering++;
        usleep(100000);
        spy.lingering--;
    }
    pthread_mutex_lock(&lock);
    bool is_refused = spy.refused_loads > 0;
    spy.refused_loads -= is_refused;
    spy.loads += !is_refused;
    spy.stray_loads += !pthread_equal(pthread_self(), opener);
    pthread_mutex_unlock(&lock);
    return is_refused ? KCC_ERROR_UNAVAILABLE : real->code_load(device, image, size, code);
}

static kcc_status spy_function(kcc_device *device, void *code, Function *function) {
    pthread_mutex_lock(&lock);
    if (function->image->variant && spy.variants < MOST_VARIANTS) variant_codes[spy.variants++] = code;
    pthread_mutex_unlock(&lock);
    return real->code_function(device, code, function);
}

static void spy_unload(kcc_device *device, void *code) {
    pthread_mutex_lock(&lock);
    for (int i = 0; i < spy.variants; i++)
        if (variant_codes[i] == code) variant_codes[i--] = variant_codes[--spy.variants];
    spy.unloads++;
    pthread_mutex_unlock(&lock);
    real->code_unload(device, code);
}

static void device_open(const char *mode) {
    spy_close();
    setenv("KCC_CACHE_DIR", test_scratch("cache"), true);
    setenv("KCC_TUNE", mode, true);
    spy = (Spy){.general_time = 1e-2, .exact_ratio = 1, .last = KCC_GENERAL};
    for (int i = 0; i < MOST_RANKS; i++) spy.ratios[i] = 1;
    assert_ok(kcc_device_open(NULL, &spy.device));
    spy.device->tuning->guessers.limit = 0; // a guess would come in at no certain time
    opener = pthread_self();
    real = spy.device->backend;
    spying = *real;
    spying.stream_submit = spy_submit;
    spying.event_query = spy_query;
    spying.event_elapsed = spy_elapsed;
    spying.graph_create = spy_graph_create;
    spying.code_load = spy_load;
    spying.code_function = spy_function;
    spying.code_unload = spy_unload;
    spy.device->backend = &spying;
}

void spy_open(const char *mode) {
    device_open(mode);
    spy.device->backlog.owner = NO_THREAD;
}

void spy_open_deferring(void) { device_open("auto"); }

void spy_close(void) {
    assert_ok(kcc_device_close(spy.device));
    spy.device = NULL;
    cr_assert_eq(spy.loads, spy.unloads);
}

kcc_module *spy_module(const char *source) {
    kcc_module *module;
    kcc_options options = {.name = strstr(source, "__global__") ? "source.cu" : NULL};
    assert_ok(kcc_module_compile(spy.device, source, &options, &module));
    return module;
}

kcc_kernel *spy_kernel(const char *source) {
    kcc_module *module = spy_module(source);
    return test_kernel(module, kcc_module_kernel_name(module, 0));
}

kcc_tensor *spy_tensor(kcc_shape shape) {
    kcc_tensor *tensor;
    assert_ok(kcc_tensor_create(spy.device, KCC_I32, shape, &tensor));
    return tensor;
}

kcc_kernel *spy_planned(const char *source, const char *signature, const char *plan) {
    kcc_module *module = spy_module(source);
    test_plan_add(module, signature, plan);
    return test_kernel(module, kcc_module_kernel_name(module, 0));
}

bool pin_next(kcc_kernel *kernel, int *candidate) {
    if (*candidate >= 0) cr_assert_eq(spy.last, *candidate);
    ++*candidate;
    if (*candidate > 0 && *candidate == tuning_of(kernel).candidates) return false;
    assert_ok(kcc_tuning_pin(kernel, *candidate));
    return true;
}

kcc_tuning tuning_awaited(kcc_kernel *kernel) {
    kcc_tuning tuning;
    assert_ok(kcc_tuning_wait(kernel, &tuning));
    return tuning;
}

kcc_tuning tuning_of(kcc_kernel *kernel) {
    kcc_tuning tuning;
    assert_ok(kcc_tuning_describe(kernel, &tuning));
    return tuning;
}

const char *explanation_of(kcc_kernel *kernel) {
    char *text;
    assert_ok(kcc_tuning_explain(kernel, &text));
    const char *kept = test_format("%s", text);
    free(text);
    return kept;
}

Ramp ramp_create(void) {
    kcc_module *module = spy_module("[kernel] void ramp(int a[N], int k) {\n"
                                    "    long i = globalIdx.x;\n"
                                    "    if (i < N) a[i] += i * k;\n"
                                    "}\n");
    return (Ramp){module, test_kernel(module, "ramp"), spy_tensor(KCC_SHAPE(RAMP_LENGTH)), 0};
}

void ramp_launch(Ramp *ramp, int k, kcc_stream *stream) {
    assert_ok(kcc_launch(ramp->kernel, KCC_CONFIG(.threads = {RAMP_LENGTH}, .stream = stream), ramp->a, k));
    ramp->total += k;
}

void ramp_settle(Ramp *ramp, int k) {
    settle(ramp->kernel, KCC_CONFIG(.threads = {RAMP_LENGTH}), ramp->a, (ramp->total += k, k));
}

void ramp_run_until(Ramp *ramp, int rank) {
    for (int run = 0; run < 3; run = rank_of(spy.last) == rank ? run + 1 : 0) {
        ramp_launch(ramp, 1, NULL);
        assert_ok(kcc_sync(spy.device));
    }
}

void ramp_check(const Ramp *ramp) {
    int a[RAMP_LENGTH];
    assert_ok(kcc_tensor_read(ramp->a, a, sizeof a));
    for (int i = 0; i < RAMP_LENGTH; i++) cr_assert_eq(a[i], i * ramp->total, "a[%d] is %d", i, a[i]);
}
