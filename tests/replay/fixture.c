#include "tests/replay/fixture.h"

NextTrial next_trial;
const char *trial_refusal;
Replay *trial_replay;
ReplayResult trial_result;

// NOLINTBEGIN(*-reserved-identifier, cert-dcl*): the linker's name
kcc_status __wrap_tuner_launch(kcc_kernel *kernel, Launch *launch) {
    // NOLINTEND(*-reserved-identifier, cert-dcl*)
    (void)kernel;
    Reach reach;
    reach_take(&reach, launch, launch->image);
    trial_refusal =
        reach.refusal ? reach.refusal : replay_prepare(launch->stream, &reach, next_trial.is_rehearsal);
    if (trial_refusal) return launch_submit(launch, &launch->dispatch);
    char slots[FUNCTION_MAX_SLOT_BYTES];
    memcpy(slots, launch->slots, launch->dispatch.function->slot_bytes);
    for (uint32_t i = 0; i < launch->image->parameters.count; i++)
        if (strcmp(launch->image->parameters.items[i].name, "flaw") == 0)
            memcpy(slots + launch->image->slots.items[i].offset, &next_trial.flaw, sizeof(int));
    ReplayRequest request = {&reach,
                             {launch->dispatch, .slots = slots},
                             {launch->dispatch, .slots = launch->slots},
                             next_trial.challenger_starts,
                             next_trial.is_rehearsal};
    return replay_start(launch, &request, &trial_replay);
}

kcc_kernel *trial_kernel(const char *source) {
    if (test_device()->is_instrumented) cr_skip_test("the check device runs no trials");
    kcc_module *module;
    assert_ok(kcc_module_compile(test_device(), source, NULL, &module));
    return test_kernel(module, kcc_module_kernel_name(module, 0));
}

kcc_tensor *trial_tensor(kcc_type type, int64_t count) {
    kcc_tensor *tensor;
    assert_ok(kcc_tensor_create(test_device(), type, KCC_SHAPE(count), &tensor));
    return tensor;
}

kcc_tensor *trial_slice(const kcc_tensor *tensor, int64_t begin, int64_t end) {
    kcc_tensor *view;
    assert_ok(kcc_tensor_slice(tensor, 0, begin, end, &view));
    return view;
}

ReplayResult trial_await(void) {
    cr_assert_null(trial_refusal, "%s", trial_refusal);
    cr_assert_not_null(trial_replay);
    trial_result = replay_poll(trial_replay, true);
    replay_free(trial_replay);
    trial_replay = NULL;
    return trial_result;
}
