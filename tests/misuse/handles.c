// Every call with a NULL, with another device's handle, during a recording and after a fork.
#include "tests/misuse/calls.h"

#include <criterion/redirect.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void output_catch(void) {
    setenv("KCC_TUNE", "off", true);
    unsetenv("KCC_LOG");
    cr_redirect_stdout();
    cr_redirect_stderr();
}

TestSuite(handles, .init = output_catch, .timeout = 240);

static void assert_silent(void) {
    (void)fflush(NULL);
    cr_assert_stdout_eq_str("");
    cr_assert_stderr_eq_str("");
}

static void judge_refusal(const char *call, kcc_status status, const char *part) {
    cr_assert_eq(status, KCC_ERROR_ARGUMENT, "%s gave %s", call, kcc_status_name(status));
    cr_assert(strstr(kcc_last_error(), part), "%s said: %s", call, kcc_last_error());
}

static void judge_sound(const char *call, kcc_status status) {
    cr_assert_eq(status, KCC_OK, "%s: %s", call, kcc_last_error());
}

static void judge_null(const char *call, kcc_status status) { judge_refusal(call, status, "NULL"); }

// Copies cross devices.
static void judge_foreign(const char *call, kcc_status status) {
    if (strstr(call, "kcc_tensor_copy"))
        judge_sound(call, status);
    else
        judge_refusal(call, status, " device");
}

static void judge_recording(const char *call, kcc_status status) {
    if (status != KCC_OK) judge_refusal(call, status, "recording");
}

#define SPOIL(name, value, judge)                                                                            \
    do {                                                                                                     \
        Given spoiled = given;                                                                               \
        spoiled.name = value;                                                                                \
        cr_assert_gt(calls_make(spoiled, "given." #name, judge), 0, #name);                                  \
    } while (0)

static void nulls_try(Given given) {
#define SPOIL_WITH_NULL(T, name) SPOIL(name, NULL, judge_null);
    GIVEN_HANDLES(SPOIL_WITH_NULL)
    GIVEN_POINTERS(SPOIL_WITH_NULL)
}

// These are only ever given beside another handle.
static void foreigners_try(Given given) {
    KCC_SCOPED(device) elsewhere = NULL;
    assert_ok(kcc_device_open("cpu", &elsewhere));
    Given foreign = given_create(elsewhere);
    SPOIL(second_vector, foreign.second_vector, judge_foreign);
    SPOIL(third_vector, foreign.third_vector, judge_foreign);
    SPOIL(scalar, foreign.scalar, judge_foreign);
    SPOIL(count, foreign.count, judge_foreign);
    SPOIL(second_matrix, foreign.second_matrix, judge_foreign);
    SPOIL(later_event, foreign.later_event, judge_foreign);
    SPOIL(stream_or_null, foreign.stream, judge_foreign);
}

// One test, so that the algorithms compile once. The sound calls come last, to show that nothing was harmed.
Test(handles, each_is_checked_by_every_call) {
    Given given = given_create(test_device());
    nulls_try(given);
    foreigners_try(given);
    calls_make(given, "given", judge_sound);

    given = given_create(test_device());
    kcc_graph *graph = NULL;
    assert_ok(kcc_graph_begin(kcc_device_stream(given.device)));
    calls_make(given, "given", judge_recording);
    assert_ok(kcc_graph_end(kcc_device_stream(given.device), &graph));
    assert_ok(kcc_graph_launch(graph, NULL));
    assert_ok(kcc_sync(given.device));
    assert_silent();
}

static Given inherited;
static bool all_are_refused = true;

// The test framework is the parent's, so the child only says what it saw.
static void judge_forked(const char *call, kcc_status status) {
    if (status == KCC_ERROR_DEVICE && strstr(kcc_last_error(), "fork")) return;
    (void)fprintf(stderr, "%s gave %s: %s\n", call, kcc_status_name(status), kcc_last_error());
    all_are_refused = false;
}

static bool inheritance_use(void) {
    alarm(60); // nothing else would end a child that hangs
    calls_make(inherited, "given", judge_forked);
    kcc_device *own = NULL;
    kcc_tensor *tensor = NULL;
    if (kcc_device_open("cpu", &own) || kcc_tensor_create(own, KCC_F32, KCC_SHAPE(4), &tensor)) return false;
    judge_forked("a copy", kcc_tensor_copy(tensor, inherited.vector));
    judge_forked("a copy on a stream", kcc_tensor_copy_async(tensor, tensor, inherited.stream));
    kcc_tensor_free(inherited.vector);
    kcc_module_free(inherited.module);
    kcc_graph_free(inherited.graph);
    kcc_event_free(inherited.event);
    kcc_queue_free(inherited.queue);
    kcc_stream_free(inherited.stream);
    judge_forked("closing", kcc_device_close(inherited.device));
    return all_are_refused && kcc_device_close(own) == KCC_OK;
}

// A kernel is running meanwhile, on a thread that the child lacks.
Test(inheritance, a_forked_child_is_refused_by_every_call, .timeout = 240) {
    inherited = given_create(test_device());
    kcc_tensor *gate = gate_close(inherited.stream);
    int child = child_start(inheritance_use);
    gate_open(gate);
    child_await(child);
    assert_ok(kcc_sync(inherited.device));
}

Test(handles, calls_that_return_no_status_take_null) {
    kcc_tensor_free(NULL);
    kcc_module_free(NULL);
    kcc_stream_free(NULL);
    kcc_event_free(NULL);
    kcc_graph_free(NULL);
    kcc_queue_free(NULL);
    kcc_comm_free(NULL);
    assert_ok(kcc_device_close(NULL));
    cr_assert(!kcc_device_describe(NULL) && !kcc_device_stream(NULL) && !kcc_device_faults(NULL).reported);
    cr_assert(!kcc_stream_device(NULL) && !kcc_stream_native(NULL) && !kcc_stream_is_recording(NULL));
    cr_assert(!kcc_tensor_device(NULL) && !kcc_tensor_type(NULL) && !kcc_tensor_shape(NULL).rank);
    cr_assert(!kcc_tensor_stride(NULL, 0) && !kcc_tensor_bytes(NULL) && !kcc_tensor_is_contiguous(NULL));
    cr_assert(!kcc_tensor_data(NULL) && !kcc_tensor_address(NULL));
    cr_assert(!kcc_module_kernel_name(NULL, 0) && !*kcc_module_warnings(NULL) && !kcc_kernel_signature(NULL));
    cr_assert(!kcc_argument_queue(NULL).as.tensor && !kcc_type_struct(NULL, 1, 1));
    kcc_tensor *tensor = zeros(KCC_U8, KCC_SHAPE(1));
    cr_assert(!kcc_tensor_is_reachable(NULL, test_device()) && !kcc_tensor_is_reachable(tensor, NULL));
    cr_assert(!kcc_tensors_overlap(tensor, NULL) && !kcc_tensors_overlap(NULL, tensor));
    assert_silent();
}

// The rest: those with no handle, and those that no call can be sound for on every device.
Test(handles, the_other_calls_refuse_null) {
    kcc_device *device = test_device();
    kcc_tensor *tensor = zeros(KCC_F32, KCC_SHAPE(1));
    void *result = &(void *){NULL};
    kcc_comm_id id = {0};
#define REFUSED(call) judge_null(#call, call)
    REFUSED(kcc_device_list(NULL, 0, NULL));
    REFUSED(kcc_device_list(NULL, 1, result));
    REFUSED(kcc_device_open("cpu", NULL));
    REFUSED(kcc_device_enable_peer(device, NULL));
    REFUSED(kcc_cache_describe(NULL));
    REFUSED(kcc_module_load_image(NULL, "", 0, result));
    REFUSED(kcc_module_load_image(device, NULL, 0, result));
    REFUSED(kcc_module_load_image(device, "", 0, NULL));
    REFUSED(kcc_stream_wrap(NULL, NULL, result));
    REFUSED(kcc_stream_wrap(device, NULL, NULL));
    REFUSED(kcc_stream_attachment(kcc_device_stream(device), &(kcc_attachment){0}, result));
    REFUSED(kcc_tensor_to_dlpack(tensor, NULL));
    REFUSED(kcc_tensor_from_dlpack(device, NULL, result));
    REFUSED(kcc_comm_id_create(NULL));
    REFUSED(kcc_comm_join(NULL, &id, 0, 1, result));
    REFUSED(kcc_comm_join(device, NULL, 0, 1, result));
    REFUSED(kcc_comm_join(device, &id, 0, 1, NULL));
    REFUSED(kcc_comm_all_reduce(NULL, tensor, tensor, KCC_SUM, NULL));
    REFUSED(kcc_comm_broadcast(NULL, tensor, 0, NULL));
    REFUSED(kcc_comm_all_gather(NULL, tensor, tensor, NULL));
    REFUSED(kcc_comm_send(NULL, tensor, 0, NULL));
    REFUSED(kcc_comm_receive(NULL, tensor, 0, NULL));
    REFUSED(kcc_comm_exchange(NULL, tensor, 0, tensor, 0, NULL));
    assert_silent();
}
