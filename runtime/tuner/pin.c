// A pinned launch hides nothing: whatever is wrong with its candidate is the launch's error.
#include "runtime/tuner/pin.h"

#include "runtime/tuner/facts.h"

typedef struct Pinning {
    Pin *pin;
    const Instance *instance;
    const LaunchSignature *launched;
    const ImagePlan *plan;
} Pinning;

static kcc_status pin_build(void *context) {
    const Pinning *pinning = context;
    const Instance *instance = pinning->instance;
    Pin *pin = pinning->pin;
    Variant *variant = &pin->variant;
    pin->signature = signature_copy(&pin->arena, pinning->launched);
    pin->slots = arena_array(&pin->arena, ImageSlotFact, pin->signature.count);
    pin->facts = signature_facts(&pin->signature, instance->unit->object.device, pin->slots);
    variant->example = facts_copy(&pin->arena, &pin->facts);
    CompilerRequest request =
        variant_request(&pin->arena, instance, &variant->example, pinning->plan, pin->candidate);
    kcc_status status = build_obtain(&request, instance->unit->module->uses_cache, &variant->build);
    const char *title = pin->candidate == PINNED_PLAN
                            ? "the pinned plan"
                            : arena_format(&pin->arena, "candidate %u", pin->candidate);
    if (status == KCC_ERROR_COMPILE) return fail(status, "%s cannot be built:\n%s", title, kcc_last_error());
    TRY(status);
    TRY(variant_adopt(instance, variant, &variant->build));
    if (!variant_admits(instance, variant, &variant->example, &pin->fit))
        return fail(KCC_ERROR_UNAVAILABLE, "%s cannot run this launch", title);
    TRY(variant_load(instance, variant, true)); // a graph may hold the unit for longer than the pin does
    return fit_check(instance, &pin->fit, &pin->signature.geometry);
}

bool pin_serves(Pin *pin, const Instance *instance, const LaunchSignature *launched, const ImagePlan *plan,
                uint32_t candidate) {
    if (!pin->fit.variant || pin->candidate != candidate ||
        (candidate == PINNED_PLAN && !plan_equals(&pin->plan, plan)))
        return false;
    if (signature_equals(&pin->signature, launched)) return true;
    signature_assign(&pin->signature, launched);
    pin->facts = signature_facts(launched, instance->unit->object.device, pin->slots);
    return pin->variant.plan.any_size && variant_admits(instance, &pin->variant, &pin->facts, &pin->fit) &&
           fit_check(instance, &pin->fit, &launched->geometry) == KCC_OK;
}

kcc_status pin_update(Pin *pin, const Instance *instance, const LaunchSignature *launched,
                      const ImagePlan *plan, uint32_t candidate) {
    pin_clear(pin);
    if (!instance->unit->build.ir)
        return fail(KCC_ERROR_UNAVAILABLE,
                    "'%s' has no candidates: its module was loaded without source or IR",
                    instance->function.image->name);
    pin->candidate = candidate;
    if (plan) pin->plan = *plan;
    kcc_status status = error_guard(pin_build, &(Pinning){pin, instance, launched, plan});
    if (status != KCC_OK) pin_clear(pin);
    return status;
}

void pin_clear(Pin *pin) {
    variant_unload(&pin->variant);
    arena_free(&pin->variant.build.arena);
    arena_free(&pin->arena);
    *pin = (Pin){0};
}
