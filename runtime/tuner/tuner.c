// Chooses the variant for each launch.
#include "runtime/tuner/tuner.h"

#include "runtime/tuner/pin.h"

#include <stdio.h>
#include <stdlib.h>

struct Tuner {
    pthread_mutex_t lock;
    Pin pin;
    uint8_t roles[];
};

kcc_status tuner_create(Instance *instance) {
    const ImageKernel *image = instance->function.image;
    Tuner *tuner = instance->tuner = calloc(1, sizeof *tuner + image->slots.count);
    if (!tuner) return fail_memory();
    tuner->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    roles_assign(image, tuner->roles);
    return KCC_OK;
}

void tuner_free(Tuner *tuner) {
    pin_clear(&tuner->pin);
    free(tuner);
}

kcc_status tuner_launch(kcc_kernel *kernel, Launch *launch) {
    int pin = kernel->pin;
    kernel->latest = launch->instance;
    if (pin < 0) return launch_submit(launch, &launch->dispatch);
    Tuner *tuner = launch->instance->tuner;
    int64_t words[FUNCTION_MAX_SLOTS];
    Fingerprint print = {.count = launch->image->slots.count, .roles = tuner->roles, .words = words};
    fingerprint_take(&print, launch);
    pthread_mutex_lock(&tuner->lock);
    kcc_status status = pin_update(&tuner->pin, launch->instance, &print, (uint32_t)pin);
    if (status == KCC_OK) status = variant_submit(tuner->pin.variant, launch);
    pthread_mutex_unlock(&tuner->lock);
    return status;
}

kcc_status kcc_tuning_pin(kcc_kernel *kernel, int candidate) {
    REQUIRE(kernel);
    if (candidate < KCC_UNPINNED) return fail(KCC_ERROR_ARGUMENT, "there is no candidate %d", candidate);
    kernel->pin = candidate;
    return KCC_OK;
}

kcc_status kcc_tuning_describe(kcc_kernel *kernel, kcc_tuning *tuning) {
    REQUIRE(kernel);
    REQUIRE(tuning);
    *tuning = (kcc_tuning){.settled = true, .chosen = KCC_GENERAL};
    Instance *instance = kernel->latest;
    if (kernel->pin < 0 || !instance || !instance->tuner->pin.variant.unit) return KCC_OK;
    const ImageVariant *variant = instance->tuner->pin.variant.function->image->variant;
    tuning->candidates = (int)variant->candidate_count;
    tuning->chosen = (int)variant->candidate;
    return KCC_OK;
}

kcc_status kcc_tuning_explain(kcc_kernel *kernel, char **text) {
    REQUIRE_RESULT(text);
    REQUIRE(kernel);
    Instance *instance = kernel->latest;
    if (!instance) return fail(KCC_ERROR_ARGUMENT, "'%s' has not been launched", kernel->image->name);
    const Function *function = kernel->pin >= 0 && instance->tuner->pin.variant.unit
                                   ? instance->tuner->pin.variant.function
                                   : &instance->function;
    const ImageVariant *variant = function->image->variant;
    return asprintf(text, "variant: %s\n%s", variant ? variant->title : "general",
                    function->image->explanation) < 0
               ? fail_memory()
               : KCC_OK;
}
