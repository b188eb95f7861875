#include "tests/misuse/calls.h"

#include "given.h"

#include <ctype.h>
#include <dlpack/dlpack.h>
#include <kcc/algorithms.h>
#include <stdlib.h>

enum { LENGTH = 4, BYTES = LENGTH * sizeof(float) };

static void nothing_do(void *native, void *context) { (void)native, (void)context; }
static void nothing_destroy(void *data) { (void)data; }

static kcc_status nothing_create(kcc_stream *stream, void **data) {
    *data = stream;
    return KCC_OK;
}

static kcc_tensor *tensor_create(kcc_device *device, kcc_type type, kcc_shape shape) {
    kcc_tensor *tensor = NULL;
    assert_ok(kcc_tensor_create(device, type, shape, &tensor));
    return tensor;
}

static void tensors_create(Given *given) {
    given->vector = tensor_create(given->device, KCC_F32, KCC_SHAPE(LENGTH));
    given->second_vector = tensor_create(given->device, KCC_F32, KCC_SHAPE(LENGTH));
    given->third_vector = tensor_create(given->device, KCC_F32, KCC_SHAPE(LENGTH));
    given->scalar = tensor_create(given->device, KCC_F32, KCC_SHAPE(1));
    given->count = tensor_create(given->device, KCC_I64, KCC_SHAPE(1));
    given->matrix = tensor_create(given->device, KCC_F32, KCC_SHAPE(2, 2));
    given->second_matrix = tensor_create(given->device, KCC_F32, KCC_SHAPE(2, 2));
}

Given given_create(kcc_device *device) {
    static const kcc_attachment kind = {nothing_create, nothing_destroy};
    static Arena arena;
    Given given = {.device = device,
                   .source = "[kernel] void empty(void) {}",
                   .source_path = test_data("tests/misuse/given.kc"),
                   .array_path = test_scratch("array.npy"),
                   .kernel_name = "copy",
                   .variable_name = "variable",
                   .expression = "1",
                   .plan = "specialized",
                   .identity = "0",
                   .bundle = &kcc_kernels_given,
                   .kind = &kind,
                   .function = nothing_do,
                   .host = arena_allocate(&arena, 1, BYTES),
                   .result = arena_new(&arena, kcc_shape)};
    tensors_create(&given);
    kcc_argument arguments[] = {KCC_ARGUMENT(given.vector), KCC_ARGUMENT(given.second_vector)};
    given.arguments = arena_copy(&arena, arguments, sizeof arguments);
    assert_ok(kcc_module_load(device, given.source_path, NULL, &given.module));
    given.kernel = test_kernel(given.module, given.kernel_name);
    assert_ok(kcc_launch_with(given.kernel, ONE_THREAD, given.arguments, 2));
    assert_ok(kcc_tensor_save(given.vector, given.array_path));
    assert_ok(kcc_queue_create(device, KCC_QUEUE_HOST, BYTES, 1, &given.queue));
    assert_ok(kcc_stream_create(device, &given.stream));
    assert_ok(kcc_graph_begin(given.stream));
    assert_ok(kcc_graph_end(given.stream, &given.graph));
    assert_ok(kcc_event_create(device, &given.event));
    assert_ok(kcc_event_create(device, &given.later_event));
    assert_ok(kcc_event_record(given.event, NULL));
    assert_ok(kcc_event_record(given.later_event, NULL));
    return given;
}

typedef struct Round {
    const char *mention;
    Judge *judge;
    int count;
} Round;

static bool round_wants(Round *round, const char *call) {
    for (const char *at = call; (at = strstr(at, round->mention)); at++) {
        char next = at[strlen(round->mention)];
        if (!isalpha((unsigned char)next) && next != '_') return ++round->count;
    }
    return false;
}

#define CALL(...) (round_wants(round, #__VA_ARGS__) ? round->judge(#__VA_ARGS__, __VA_ARGS__) : (void)0)

static void devices_call(Given given, Round *round) {
    CALL(kcc_device_memory(given.device, &(size_t){0}, NULL));
    CALL(kcc_device_trim(given.device));
    CALL(kcc_device_enable_peer(given.device, given.device));
    CALL(kcc_sync(given.device));
}

static void tensors_call(Given given, Round *round) {
    CALL(kcc_tensor_create(given.device, KCC_F32, KCC_SHAPE(1), given.result));
    CALL(kcc_tensor_create_in(given.device, KCC_MEMORY_PINNED, KCC_F32, KCC_SHAPE(1), given.result));
    CALL(kcc_tensor_upload(given.device, KCC_F32, KCC_SHAPE(LENGTH), given.host, given.result));
    CALL(kcc_tensor_read(given.vector, given.host, BYTES));
    CALL(kcc_tensor_write(given.vector, given.host, BYTES));
    CALL(kcc_tensor_copy(given.vector, given.second_vector));
    CALL(kcc_tensor_fill(given.vector, 1));
    CALL(kcc_tensor_read_async(given.vector, given.host, BYTES, given.stream_or_null));
    CALL(kcc_tensor_write_async(given.vector, given.host, BYTES, given.stream_or_null));
    CALL(kcc_tensor_copy_async(given.vector, given.second_vector, given.stream_or_null));
    CALL(kcc_tensor_fill_async(given.vector, 1, given.stream_or_null));
    CALL(kcc_tensor_slice(given.vector, 0, 0, 1, given.result));
    CALL(kcc_tensor_row(given.matrix, 0, given.result));
    CALL(kcc_tensor_reshape(given.vector, KCC_SHAPE(2, 2), given.result));
    CALL(kcc_tensor_load(given.device, given.array_path, given.result));
    CALL(kcc_tensor_load_as(given.device, given.array_path, KCC_F64, given.result));
    CALL(kcc_tensor_load_for(given.device, given.array_path, &(kcc_parameter){0}, given.result));
    CALL(kcc_tensor_save(given.vector, given.array_path));
    CALL(kcc_files_save(&(kcc_file){.path = given.array_path, .tensor = given.vector}, 1));
    CALL(kcc_tensor_wrap(given.device, KCC_F32, KCC_SHAPE(0), NULL, NULL, given.result));
}

static kcc_status dlpack_exchange(kcc_device *device, const kcc_tensor *tensor, kcc_tensor **imported) {
    DLManagedTensor *managed = NULL;
    KCC_TRY(kcc_tensor_to_dlpack(tensor, &managed));
    kcc_status status = kcc_tensor_from_dlpack(device, managed, imported);
    if (status != KCC_OK) managed->deleter(managed);
    return status;
}

static void kernels_call(Given given, Round *round) {
    kcc_type type;
    CALL(kcc_module_compile(given.device, given.source, NULL, given.result));
    CALL(kcc_module_load(given.device, given.source_path, NULL, given.result));
    CALL(kcc_module_kernel(given.module, given.kernel_name, given.result));
    CALL(kcc_module_variable(given.module, given.variable_name, given.result));
    CALL(kcc_kernel_infer(given.kernel, given.arguments, 2, NULL, 0, &type, given.result));
    CALL(kcc_kernel_resident_blocks(given.kernel, ONE_THREAD, given.arguments, 2, given.result));
    CALL(kcc_launch_with(given.kernel, ONE_THREAD, given.arguments, 2));
    CALL(kcc_launch(given.kernel, KCC_CONFIG(.threads = {1}, .stream = given.stream_or_null), given.vector,
                    given.second_vector));
    CALL(kcc_bundle_launch(given.bundle, 0, ONE_THREAD, given.arguments, 2));
    CALL(kcc_bundle_kernel(given.bundle, given.device, given.kernel_name, given.result));
    CALL(kcc_bundle_variable(given.bundle, given.device, given.variable_name, given.result));
    CALL(kcc_tuning_describe(given.kernel, given.result));
    CALL(kcc_device_tune(given.device, KCC_TUNE_OFF));
    CALL(kcc_tuning_start(given.kernel));
    CALL(kcc_tuning_wait(given.kernel, NULL));
    CALL(kcc_tuning_pin_plan(given.kernel, given.plan));
    CALL(kcc_tuning_pin(given.kernel, KCC_UNPINNED));
}

static kcc_status tuning_explain(kcc_kernel *kernel, char **text) {
    KCC_TRY(kcc_tuning_explain(kernel, text));
    free(*text);
    return KCC_OK;
}

static kcc_status tuning_code(kcc_kernel *kernel, char **text) {
    KCC_TRY(kcc_tuning_code(kernel, KCC_CODE_IR, text));
    free(*text);
    return KCC_OK;
}

static kcc_status graph_record(kcc_stream *stream, kcc_graph **graph) {
    kcc_status begun = kcc_graph_begin(stream), ended = kcc_graph_end(stream, graph);
    if (begun == KCC_OK && ended != KCC_OK) assert_ok(kcc_graph_end(stream, &(kcc_graph *){NULL}));
    return begun == KCC_OK ? ended : begun;
}

static void streams_call(Given given, Round *round) {
    CALL(kcc_stream_create(given.device, given.result));
    CALL(kcc_stream_sync(given.stream));
    CALL(kcc_stream_attachment(given.stream, given.kind, given.result));
    CALL(kcc_stream_call(given.stream, given.function, NULL, &given.vector, 1));
    CALL(kcc_stream_wait(NULL, given.event));
    CALL(kcc_event_create(given.device, given.result));
    CALL(kcc_event_sync(given.event));
    CALL(kcc_event_done(given.event, given.result));
    CALL(kcc_event_elapsed(given.event, given.later_event, given.result));
    CALL(kcc_event_record(given.event, given.stream_or_null));
    CALL(graph_record(given.stream, given.result));
    CALL(kcc_graph_launch(given.graph, given.stream_or_null));
    CALL(kcc_queue_create(given.device, KCC_QUEUE_HOST, 1, 1, given.result));
    CALL(kcc_queue_push(given.queue, given.host, BYTES, 0));
    CALL(kcc_queue_pop(given.queue, given.host, BYTES, 0));
    CALL(kcc_queue_stop(given.queue));
}

#define INPUTS(tensor) KCC_INPUTS("x", tensor)

static void algorithms_call(Given given, Round *round) {
    CALL(kcc_map(given.expression, given.vector, INPUTS(given.second_vector), given.stream_or_null));
    CALL(kcc_select(given.expression, given.vector, given.count, INPUTS(given.second_vector),
                    given.stream_or_null));
    CALL(kcc_reduce(KCC_SUM, given.scalar, given.vector, given.stream_or_null));
    CALL(kcc_map_reduce(given.expression, KCC_SUM, given.scalar, INPUTS(given.vector), given.stream_or_null));
    CALL(kcc_map_fold("x", given.expression, given.identity, given.scalar, INPUTS(given.vector),
                      given.stream_or_null));
    CALL(kcc_argmin(given.count, given.vector, given.stream_or_null));
    CALL(kcc_argmax(given.count, given.vector, given.stream_or_null));
    CALL(kcc_scan(KCC_SUM, given.vector, given.second_vector, given.stream_or_null));
    CALL(kcc_scan_exclusive(KCC_SUM, given.vector, given.second_vector, given.stream_or_null));
    CALL(kcc_histogram(given.count, given.vector, 0, 1, given.stream_or_null));
    CALL(kcc_sort(KCC_ASCENDING, given.vector, given.second_vector, given.stream_or_null));
    CALL(kcc_sort_pairs(KCC_ASCENDING, given.vector, given.third_vector, given.second_vector,
                        given.third_vector, given.stream_or_null));
    CALL(kcc_transpose(given.matrix, given.second_matrix, given.stream_or_null));
    CALL(kcc_matmul(given.matrix, given.second_matrix, given.second_matrix, given.stream_or_null));
    CALL(kcc_fill_uniform(given.vector, 1, given.stream_or_null));
    CALL(kcc_fill_normal(given.vector, 1, given.stream_or_null));
    CALL(kcc_stream_release_scratch(given.stream));
}

int calls_make(Given given, const char *mention, Judge *judge) {
    Round *round = &(Round){mention, judge, 0};
    devices_call(given, round);
    tensors_call(given, round);
    kernels_call(given, round);
    CALL(tuning_explain(given.kernel, given.result));
    CALL(tuning_code(given.kernel, given.result));
    CALL(dlpack_exchange(given.device, given.vector, given.result));
    streams_call(given, round);
    algorithms_call(given, round);
    return round->count;
}
