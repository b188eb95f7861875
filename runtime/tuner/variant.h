// One variant of an instance: where its code comes from, whether it is trusted, and how it runs a launch. Its
// manifest is read and its code loaded only when they are needed. All of this allocates in arenas.
#pragma once

#include "image/arrangement.h"
#include "runtime/tuner/replay/replay.h"
#include "runtime/tuner/signature.h"

typedef enum Trust { TRUST_UNCHECKED, TRUST_CHECKED, TRUST_DROPPED } Trust;

typedef struct Variant {
    CacheKey key;         // of its build in the cache, or of its embedded image; zero if it has neither
    const Preset *preset; // or NULL
    ImageFacts example;   // that it was built from; an embedded candidate has none
    ImagePlan plan;
    uint32_t number, count; // as ImageVariant.candidate and candidate_count
    float predicted;        // its ratio to the general variant, as last measured or else as modelled
    int registers;

    Trust trust;
    bool has_failed;       // in a way that need not recur in another process
    bool is_lost;          // and has left no code for one
    char reason[200];      // why it has failed or was dropped
    struct Variant *rival; // the leader that it has differed from
    uint64_t classes;      // a bit for each size class in which it is a candidate
    uint64_t recorded;     // and for each that it has been recorded for

    Build build;
    const ImageKernel *image; // NULL until it is read
    Unit *unit;               // NULL unless it is loaded
    const Function *function; // in the unit's arena, since queued commands point to it
} Variant;

static inline bool variant_is_out(const Variant *variant) {
    return variant->has_failed || variant->trust == TRUST_DROPPED;
}

// Whether a tuning record has chosen it.
static inline bool variant_is_choice(const Variant *variant) {
    return variant->preset && !variant->preset->is_candidate;
}

// The request for a variant of the instance, which is named as in CompilerVariant. With no `facts`, what all
// such requests have in common.
CompilerRequest variant_request(Arena *arena, const Instance *instance, const ImageFacts *facts,
                                const ImagePlan *plan, uint32_t candidate);

// Facts from which the compiler would build it again. `launch` is one that it admits.
ImageFacts variant_example(Arena *arena, const Variant *variant, const ImageFacts *launch);

// A plan from a record may be none that the compiler ranks. It then counts as one more candidate, the last.
static inline int variant_candidate_count(const Variant *variant) {
    return (int)variant->count + (variant->image && variant->number == variant->count);
}

// In seconds. The device is idle while code is loaded, and PTX must be compiled first.
static inline float variant_load_price(const Variant *variant) {
    return variant->preset && variant->preset->is_ptx ? 0.1F : 0.3e-3F;
}

// Takes it out for the reason in kcc_last_error: for good, or else in this process. Allocates nothing.
void variant_drop(const Instance *instance, Variant *variant, bool is_for_good);

// Takes over a build, on failure too.
kcc_status variant_adopt(const Instance *instance, Variant *variant, Build *build);

// Gets its build. One whose build cannot be had is dropped.
bool variant_read(const Instance *instance, Variant *variant);

// Loads a variant that has been read. The unit points into its build, which it keeps if it is `given`.
kcc_status variant_load(const Instance *instance, Variant *variant, bool is_given);

// Waits for the variant's launches and unloads it, unless a graph still holds it.
void variant_unload(Variant *variant);

// Whether they differ at most in `any_size`.
bool plans_are_alike(const ImagePlan *plan, const ImagePlan *other);

// How a variant runs the launches of one signature. With no variant, it stands for the general one.
typedef struct Fit {
    Variant *variant;
    Arrangement arrangement;
    bool knows_shared;
    uint32_t sized_shared;
} Fit;

// False only if it surely does not admit the launch. Reads nothing.
bool variant_may_admit(const Variant *variant, const ImageFacts *launch);

// Whether the launch meets all that the variant assumes. Reads it if need be.
bool variant_admits(const Instance *instance, Variant *variant, const ImageFacts *launch, Fit *fit);

// Fails if the device cannot run a variant in place of the general one. Not all shows before it is loaded.
kcc_status fit_check(const Instance *instance, const Fit *fit, const Geometry *geometry);

// A launch of this geometry as the hardware sees it.
Dispatch fit_dispatch(const Instance *instance, const Fit *fit, const Geometry *geometry);

// Readies a launch for a variant that is loaded, and adds its derived arguments to the launch's slots.
kcc_status fit_apply(Fit *fit, Launch *launch, Contender *contender);
