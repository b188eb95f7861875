// A pinned launch hides nothing: whatever is wrong with its candidate is the launch's error.
#include "runtime/tuner/pin.h"

typedef struct Pinning {
    Pin *pin;
    const Instance *instance;
    const LaunchSignature *launched;
    const ImagePlan *plan;
    Build build;
} Pinning;

static kcc_status pin_build(void *context) {
    Pinning *pinning = context;
    Pin *pin = pinning->pin;
    const LaunchSignature *launched = pinning->launched;
    pin->signature.roles = arena_array(&pin->arena, uint8_t, launched->count);
    pin->signature.words = arena_array(&pin->arena, int64_t, launched->count);
    signature_copy(&pin->signature, launched, launched->roles);
    CompilerRequest request =
        variant_request(&pin->arena, pinning->instance, launched, pinning->plan, pin->candidate);
    TRY(build_obtain(&request, pinning->instance->unit->module->uses_cache, &pinning->build));
    return variant_load(pinning->instance, &launched->geometry, &pinning->build, &pin->variant);
}

bool pin_holds(const Pin *pin, const LaunchSignature *launched, uint32_t candidate) {
    return pin->variant.unit && pin->candidate == candidate && signature_admits(&pin->signature, launched);
}

kcc_status pin_update(Pin *pin, const Instance *instance, const LaunchSignature *launched,
                      const ImagePlan *plan, uint32_t candidate) {
    pin_clear(pin);
    if (!instance->unit->build.ir)
        return fail(KCC_ERROR_UNAVAILABLE,
                    "'%s' has no candidates: its module was loaded without source or IR",
                    instance->function.image->name);
    pin->candidate = candidate;
    Pinning pinning = {pin, instance, launched, plan, .build = {.ir = NULL}};
    kcc_status status = error_guard(pin_build, &pinning);
    arena_free(&pinning.build.arena);
    return status;
}

void pin_clear(Pin *pin) {
    variant_release(&pin->variant);
    arena_free(&pin->arena);
}
